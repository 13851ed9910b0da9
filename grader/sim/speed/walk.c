// A warp's clock, on its way through the machine code. It issues in order, and waits for the
// scoreboards that each instruction names. listing.h says how it keeps in step with the simulator.
#include "sim/speed/run.h"

// Of a card's `branch_latency`: the stalls of the comparison and of the branch itself.
enum { DECIDING_CYCLES = 19 };

static void wait_until(Run *run, WarpClock *warp, double time, uint32_t op)
{
    if (time <= warp->now)
        return;
    run->tallies[op].waited += time - warp->now;
    warp->reader.waited_at = warp->reader.fetched;
    if (warp->loads_far && time >= warp->first_loaded) {
        run->trips++;
        warp->trips++;
        warp->loads_far = 0;
    }
    warp->now = time;
}

// Up to the beat `end`. Only `share` of the instructions run, if a loop ends in an unrolled
// passage.
static inline void issue(Run *run, WarpClock *warp, uint32_t end, double share)
{
    const Beat *beats = run->listing->beats.at;
    for (const Beat *beat = beats + warp->beat; beat < beats + end; beat++) {
        warp->steps++;
        for (unsigned left = beat->awaits; left; left &= left - 1) {
            Board *board = &warp->boards[__builtin_ctz(left)];
            wait_until(run, warp, board->ready, board->op);
            board->awaited = warp->steps;
        }
        for (uint32_t slot = beat->first_slot; slot < beat[1].first_slot; slot++)
            warp->passed[slot] = (Passing){warp->now, warp->steps};
        if (beat->board < SCOREBOARDS)
            board_raise(&warp->boards[beat->board], warp->now + share * beat->latency, beat->op);
        warp->now += share * beat->stall;
        stage_of(run, warp->trips)->cycles += share * beat->cycles;
    }
    warp->beat = end;
}

void run_finish_passage(Run *run, WarpClock *warp)
{
    const Passage *passage = &run->listing->passages.at[warp->passage];
    double share =
        warp->rounds && warp->rounds < passage->rounds ? (double)warp->rounds / passage->rounds : 1;
    run->passes[warp->passage] += share;
    issue(run, warp, passage[1].first_beat, share);
}

static void enter(Run *run, WarpClock *warp, uint32_t from, uint32_t passage)
{
    if (passage != from + 1)
        warp->now += later(run->rates->branch_latency - DECIDING_CYCLES, 0);
    warp->passage = passage;
    warp->beat = run->listing->passages.at[passage].first_beat;
    warp->rounds = 0;
}

// The operation's next slot in this passage, or one that the clock has passed already because the
// assembler moved it up. One that was passed in an earlier round of a loop had its predicate off.
static uint32_t slot_at_hand(const Run *run, const WarpClock *warp, uint32_t op)
{
    const Slot *slots = run->listing->slots.at;
    if (warp->fork != warp->passage) // the clock came here with other lanes
        return NOWHERE;
    uint64_t unrolled_since =
        run->facts[op].loop == warp->loop ? warp->loop_began : warp->round_began;
    for (uint32_t at = run->listing->marks[op].first_slot; at != NOWHERE; at = slots[at].next)
        if ((slots[at].passage == warp->passage && slots[at].beat >= warp->beat) ||
            warp->passed[at].step > (slots[at].copies > 1 ? unrolled_since : warp->round_began))
            return at;
    return NOWHERE;
}

// Takes the clock to the passage of the slot that it returns, unless that is NOWHERE.
static uint32_t follow_route(Run *run, WarpClock *warp, uint32_t op)
{
    uint32_t from = warp->fork;
    const Route *route = listing_route(run->listing, from, op);
    if (route->slot == NOWHERE)
        return NOWHERE;
    if (from != warp->passage)
        warp->round_began = warp->loop_began = warp->steps;
    run_finish_passage(run, warp);
    for (size_t i = route->between.count; i-- > 0; from = warp->passage) {
        enter(run, warp, from, route->between.at[i]);
        run_finish_passage(run, warp);
    }
    enter(run, warp, from, run->listing->slots.at[route->slot].passage);
    return route->slot;
}

// Returns the operation's slot, or NULL if the clock stays where it is.
static const Slot *reach(Run *run, WarpClock *warp, uint32_t op)
{
    uint32_t at = slot_at_hand(run, warp, op);
    if (at == NOWHERE && (at = follow_route(run, warp, op)) == NOWHERE)
        return NULL;
    const Slot *slot = &run->listing->slots.at[at];
    if (slot->passage == warp->passage) {
        if (slot->beat >= warp->beat)
            issue(run, warp, slot->beat + 1, 1);
        warp->rounds = slot->copy >= warp->rounds ? slot->copy + 1 : warp->rounds;
    }
    warp->fork = warp->passage;
    warp->passing = warp->passed[at];
    warp->passed[at].step = 0;
    return slot;
}

// The parts of a warp that has come apart take turns, and each goes on from where it left off.
static void follow_lanes(WarpClock *warp, uint32_t lanes)
{
    FOR_EACH_LANE (lane, warp->lanes & ~lanes)
        warp->forks[lane] = warp->fork;
    if (!(warp->lanes & lanes))
        warp->fork = warp->forks[__builtin_ctz(lanes)];
    warp->lanes = lanes;
}

void run_walk(Run *run, WarpClock *warp, uint32_t from, uint32_t to, uint32_t lanes)
{
    const Mark *marks = run->listing->marks;
    if (from < warp->next_op && (lanes & warp->lanes)) {
        warp->loop_began = from == warp->loop ? warp->loop_began : warp->round_began;
        warp->round_began = warp->steps;
        warp->loop = from;
    }
    warp->next_op = to;
    // Each part of a warp comes to the meeting by itself, unless there was only a predicate.
    if ((lanes & ~warp->lanes) && warp->fork != warp->forks[__builtin_ctz(lanes & ~warp->lanes)])
        run->tallies[from].busy[PART_BRANCHES] += BRANCH_CYCLES;
    if (lanes != warp->lanes)
        follow_lanes(warp, lanes);
    double before = warp->now;
    const Slot *last = NULL;
    for (uint32_t op = marks[from].next_marked; op < to; op = marks[op + 1].next_marked)
        last = reach(run, warp, op);
    warp->slot = marks[to - 1].kind == MARK_EXACT ? last : NULL;
    warp->started = warp->slot ? warp->passing.time : warp->now;
    run->near_cycles += later(warp->now - later(before, warp->far_until), 0);
}

void run_deliver(Run *run, WarpClock *warp, const Op *op, double start, double latency)
{
    uint32_t index = (uint32_t)(op - run->ops);
    bool is_far = latency >= run->rates->l2_latency && op->kind != OP_COLLECTIVE;
    if (!op->result_count || (op->kind == OP_ATOMIC && op->unused_results))
        return;
    if (is_far)
        warp->far_until = later(warp->far_until, start + latency);
    unsigned board = warp->slot ? run->listing->beats.at[warp->slot->beat].board : SCOREBOARDS;
    if (board < SCOREBOARDS && warp->boards[board].awaited <= warp->passing.step)
        board_raise(&warp->boards[board], start + latency, index);
    else if (board < SCOREBOARDS || is_far) // its use has been passed already, or is not known
        wait_until(run, warp, start + latency, index);
}
