// The way that a warp takes through the machine code, from one operation of the PTX to the next.
// Predicates are not known, so it is the shortest, which leaves out the slow part of a division.
// But a way that the simulator would have told of was not taken.
#include "sim/speed/listing.h"

// Of a way, in instructions. Each unlikely passage on it counts as this many.
#define UNLIKELY ((uint64_t)1 << 32)

typedef struct {
    uint64_t length; // up to the top of the passage; 0 if no way leads there
    uint32_t before; // NOWHERE for the passage that the way starts from
    bool goes_back, is_fresh, is_goal;
} Way;

static const Way FIRST_WAY = {1, NOWHERE, .is_fresh = true};

typedef struct {
    const Listing *listing;
    Way *ways;
    uint32_t count;
    bool has_gone_back;
} Search;

static const MachineInstruction *last_of(const Listing *listing, uint32_t passage)
{
    return &listing->instructions[listing->passages.at[passage + 1].first_instruction - 1];
}

static void reach(Search *search, uint32_t from, uint32_t to, Way way)
{
    if (to >= search->count || (search->ways[to].length && search->ways[to].length <= way.length))
        return;
    way.goes_back |= to <= from;
    way.is_goal = search->ways[to].is_goal;
    search->ways[to] = way;
    search->has_gone_back |= to <= from;
}

// A call leads both into its function and past it.
static void go_on(Search *search, uint32_t from, Way way)
{
    const Listing *listing = search->listing;
    const MachineInstruction *last = last_of(listing, from);
    if (last->kind < MACHINE_BRANCH || last->kind == MACHINE_CALL || last->is_guarded)
        reach(search, from, from + 1, way);
    if (last->kind == MACHINE_BRANCH || last->kind == MACHINE_CALL)
        reach(search, from, listing_passage_at(listing, last->target), way);
    way.length += UNLIKELY;
    for (uint32_t call = 0; last->kind == MACHINE_RETURN && call < search->count; call++)
        if (last_of(listing, call)->kind == MACHINE_CALL)
            reach(search, from, call + 1, way);
}

static Search search_in(Pool *pool, const Listing *listing)
{
    uint32_t count = (uint32_t)listing->passages.count - 1;
    return (Search){listing, pool_alloc(pool, count * sizeof(Way)), count};
}

static void find_ways(Search *search)
{
    do {
        search->has_gone_back = false;
        for (uint32_t at = 0; at < search->count; at++) {
            const Passage *passage = &search->listing->passages.at[at];
            Way way = search->ways[at];
            if (!way.is_fresh)
                continue;
            search->ways[at].is_fresh = false;
            way.length += passage[1].first_instruction - passage->first_instruction +
                          (passage->is_told || way.is_goal ? UNLIKELY : 0);
            way.before = at;
            go_on(search, at, way);
        }
    } while (search->has_gone_back);
}

// The way through the function that a passage calls, if the route goes on right after the call.
static void add_function(Pool *scratch, const Listing *listing, uint32_t caller, uint32_t next,
                         Route *route)
{
    const MachineInstruction *call = last_of(listing, caller);
    if (call->kind != MACHINE_CALL || call->is_guarded || next != caller + 1)
        return;
    Search search = search_in(scratch, listing);
    reach(&search, caller, listing_passage_at(listing, call->target), FIRST_WAY);
    find_ways(&search);
    uint32_t end = NOWHERE;
    for (uint32_t at = 0; at < search.count; at++)
        if (last_of(listing, at)->kind == MACHINE_RETURN && search.ways[at].length &&
            (end == NOWHERE || search.ways[at].length < search.ways[end].length))
            end = at;
    for (; end != NOWHERE; end = search.ways[end].before)
        LIST_PUSH(listing->pool, &route->between, end);
}

// An unrolled loop has shorter copies for its last rounds. Most rounds are in the longest.
static bool is_better(const Search *search, const Slot *slot, const Slot *best)
{
    uint64_t mine = search->ways[slot->passage].length - 1,
             theirs = search->ways[best->passage].length - 1;
    if (mine / UNLIKELY != theirs / UNLIKELY)
        return mine < theirs;
    return slot->copies != best->copies ? slot->copies > best->copies : mine < theirs;
}

// The assembler may have moved arithmetic or a load out of its loop. It does not run again then.
static bool has_been_moved_up(const Listing *listing, uint32_t op, Way way, bool lies_behind)
{
    MarkKind kind = listing->marks[op].kind;
    if (kind == MARK_EXACT && listing->program->ops.at[op].kind != OP_LOAD)
        return false;
    if (!way.length)
        return lies_behind;
    return way.goes_back && (kind == MARK_ARITHMETIC || way.length >= UNLIKELY);
}

static Route find_route(const Listing *listing, uint32_t from, uint32_t op)
{
    Pool scratch = {0};
    Search search = search_in(&scratch, listing);
    const Slot *slots = listing->slots.at;
    Route route = {from, listing->marks[op].first_slot};
    for (uint32_t slot = route.slot; slot != NOWHERE; slot = slots[slot].next)
        search.ways[slots[slot].passage].is_goal = true;
    go_on(&search, from, FIRST_WAY);
    find_ways(&search);
    for (uint32_t slot = route.slot; slot != NOWHERE; slot = slots[slot].next)
        if (is_better(&search, &slots[slot], &slots[route.slot]))
            route.slot = slot;
    uint32_t at = slots[route.slot].passage;
    if (has_been_moved_up(listing, op, search.ways[at], at <= from))
        route.slot = NOWHERE;
    for (bool more = search.ways[at].length; more; at = search.ways[at].before) {
        uint32_t before = search.ways[at].before;
        more = before != NOWHERE;
        add_function(&scratch, listing, more ? before : from, at, &route);
        if (more)
            LIST_PUSH(listing->pool, &route.between, before);
    }
    pool_free(&scratch);
    return route;
}

const Route *listing_route(Listing *listing, uint32_t from, uint32_t op)
{
    Mark *mark = &listing->marks[op];
    for (size_t i = 0; i < mark->routes.count; i++)
        if (mark->routes.at[i].from == from)
            return &mark->routes.at[i];
    Route route = find_route(listing, from, op);
    LIST_PUSH(listing->pool, &mark->routes, route);
    return &mark->routes.at[mark->routes.count - 1];
}
