// Where threads meet in global memory: queues of atomics, flags that are polled, and CAS loops.
#include "sim/speed/run.h"

#include <math.h>
#include <string.h>

static size_t place_of(uint64_t key, size_t places)
{
    return (key + (key >> 24) * 0x9E3779B1u) % places;
}

static uint64_t address_of(const AccessEvent *access)
{
    return access->segment->address + access->offsets[__builtin_ctz(access->lanes)];
}

static void lengthen(Run *run, uint64_t key, double ns)
{
    Queue *queue = &run->queues[place_of(key, QUEUES)];
    bool goes_on = queue->key == key && queue->era == run->era;
    *queue = (Queue){key, run->era, ns + (goes_on ? queue->ns : 0)};
    run->longest_queue_ns = later(run->longest_queue_ns, run->earlier_eras_ns + queue->ns);
}

void run_queue(Run *run, const AccessEvent *access, uint32_t offset, double ns, double in_turn_ns)
{
    if (!run->queues)
        run->queues = pool_alloc(&run->pool, QUEUES * sizeof *run->queues);
    uint64_t address = access->segment->address;
    lengthen(run, address + (uint64_t)(offset / later(run->rates->queue_bytes, 1)), ns);
    if (in_turn_ns > 0)
        lengthen(run, ~(address + offset / SECTOR_BYTES), in_turn_ns);
    run->tallies[access->op - run->ops].busy[PART_QUEUES] += ns;
}

static bool swaps(const Op *op)
{
    return op->kind == OP_ATOMIC && (op->variant == UPDATE_CAS || op->variant == UPDATE_EXCHANGE);
}

bool run_repeats(const Run *run, WarpClock *warp, const AccessEvent *access)
{
    const Op *op = access->op;
    // An atomic that changes nothing can poll too.
    if (op->kind == OP_STORE ||
        (op->kind == OP_ATOMIC && !swaps(op) && (access->changed || op->unused_results))) {
        warp->visit_count = 0;
        return false;
    }
    uint64_t address = address_of(access);
    for (unsigned i = 0; i < warp->visit_count && i < RECENT_VISITS; i++)
        if (warp->visits[i].op == op && warp->visits[i].address == address) {
            if (warp->visits[i].has_guessed) {
                warp->visits[i] = (Visit){op, address, warp->started};
                return false;
            }
            warp->now = warp->started = warp->visits[i].at;
            for (int board = 0; board < SCOREBOARDS; board++)
                warp->boards[board].ready = fmin(warp->boards[board].ready, warp->now);
            return true;
        }
    warp->visits[warp->visit_count++ % RECENT_VISITS] =
        (Visit){op, address, warp->started, run->facts[op - run->ops].guesses};
    return false;
}

static Cell *cell_at(Run *run, uint64_t address)
{
    if (!run->cells)
        run->cells = pool_alloc(&run->pool, CELLS * sizeof *run->cells);
    Cell *cell = &run->cells[place_of(address / 4, CELLS)];
    if (cell->address != address)
        *cell = (Cell){address};
    return cell;
}

// A flag that is written twice holds first a part and then the whole, as in a scan that looks back.
// A card's reader goes on with the part, while the simulator's mostly finds the whole.
static double await(Run *run, WarpClock *warp, const AccessEvent *access)
{
    static const uint64_t ZERO;
    double earliest = 0;
    bool looks_back = false;
    FOR_EACH_LANE (lane, access->shape == SHAPE_UNIFORM ? access->lanes & -access->lanes
                                                        : access->lanes) {
        const Cell *cell = cell_at(run, access->segment->address + access->offsets[lane]);
        // At a barrier, the simulator may have let others go on, and arrive for the next round.
        if (warp->written == cell->address)
            return cell->round_written[warp->writes % 2] + run->rates->relay_latency;
        // A gate that a store has opened stays open, whatever those who pass add to it.
        if (run->facts[access->op - run->ops].tests_zero && cell->stored > 0 && cell->writes > 2 &&
            memcmp(access->segment->data + access->offsets[lane], &ZERO, access->op->bytes)) {
            earliest = later(earliest, cell->stored + run->rates->relay_latency);
            continue;
        }
        looks_back |= cell->writes == 2 && !run->launch->cooperative; // else a second round
        if (cell->writes)
            earliest =
                later(earliest, (cell->writes == 2 ? cell->first_written : cell->last_written) +
                                    run->rates->relay_latency);
    }
    if (looks_back && !warp->has_looked_back)
        run->looks_back +=
            access->shape == SHAPE_UNIFORM ? 1 : 1.0 / __builtin_popcount(access->lanes);
    warp->has_looked_back |= looks_back;
    return earliest;
}

static void note_visit(WarpClock *warp, const AccessEvent *access, Cell *cell)
{
    unsigned lanes =
        access->shape == SHAPE_UNIFORM ? (unsigned)__builtin_popcount(access->lanes) : 1;
    if (swaps(access->op))
        cell->swaps += lanes;
    if (warp->first_cells[0] == cell->address || warp->first_cells[1] == cell->address)
        return;
    warp->first_cells[warp->first_cells[0] != 0] = cell->address;
    cell->visitors += lanes;
    // Warps that come after a long loop come at different times.
    cell->first_visitors += warp->trips <= 2 ? lanes : 0;
}

static void note_draw(Run *run, WarpClock *warp, const Cell *cell)
{
    if (warp->drawn_from == cell->address) {
        run->drawn += warp->started - warp->drew_at;
        warp->drawn += warp->started - warp->drew_at;
        run->most_drawn = later(run->most_drawn, warp->drawn);
    }
    run->drawers += !warp->drawn_from;
    warp->drawn_from = cell->address;
    warp->drew_at = warp->started;
}

// On a card, warps that draw their work from a counter all end at about the same time.
double run_unfair_share(const Run *run)
{
    double at_once = later(run->drawers * (double)run->places / (double)run->blocks, 1);
    double even = run->drawn / at_once;
    return later(run->most_drawn - even, 0);
}

double run_meet(Run *run, WarpClock *warp, const AccessEvent *access, bool is_repeat)
{
    const Op *op = access->op;
    Cell *cell = cell_at(run, address_of(access));
    bool releases = warp->held == cell->address && op != cell->swap; // as at the end of a lock
    if (!is_repeat && !releases && (swaps(op) || op->use == USE_SEED))
        note_visit(warp, access, cell);
    if (run->facts[op - run->ops].draws && __builtin_popcount(access->lanes) == 1)
        note_draw(run, warp, cell);
    if (op->kind == OP_STORE)
        cell->stored = later(cell->stored, warp->started);
    if (op->kind == OP_LOAD || (!access->changed && op->kind == OP_ATOMIC))
        return run->facts[op - run->ops].polls && !swaps(op) ? await(run, warp, access) : 0;
    if (releases) {
        cell->held += warp->started - warp->held_since;
        warp->held = 0;
        warp->visit_count = 0;
    } else if (swaps(op) && op->result_count && !op->unused_results) {
        cell->swap = op;
        cell->changes +=
            access->shape == SHAPE_UNIFORM ? (unsigned)__builtin_popcount(access->changed) : 1;
        warp->held = cell->address;
        warp->held_since = warp->started;
    }
    warp->writes = warp->written == cell->address ? warp->writes + 1 : 1;
    warp->written = cell->address;
    cell->round_written[warp->writes % 2] =
        later(cell->round_written[warp->writes % 2], warp->started);
    cell->first_written = cell->writes++ ? cell->first_written : warp->started;
    cell->last_written = later(cell->last_written, warp->started);
    return 0;
}

// Of all who try a CAS with the same guess, one wins. So a cell changes once a round, and a round
// lasts until all who are trying have had their answer.
static double swaps_ns(const Run *run, const Cell *cell)
{
    const Rates *rates = run->rates;
    double waves = (double)run->blocks / (double)run->places, changes = (double)cell->changes;
    double crowd = (double)cell->visitors / waves;
    // Each must have its turn, as in a sum or at a lock. In the last wave the crowd dwindles.
    if (3 * cell->changes > cell->swaps && cell->swaps >= cell->visitors)
        return changes * later(rates->swap_ns, crowd * (1 - 0.5 / waves) * rates->atomic_ns) +
               1000 * cell->held / rates->cycles_per_us;
    // A minimum or a maximum has about ln(crowd) changes. All try again after each,
    if (cell->swaps >= cell->visitors)
        return fmin(changes, log(1 + crowd)) * hypot(rates->swap_ns, crowd * rates->atomic_ns / 2);
    // or else only those who still beat it, which is about a third as many each time.
    return (double)(cell->visitors + 2 * cell->first_visitors) / 2 / waves * rates->atomic_ns;
}

double run_swaps_us(const Run *run, const Op **swap)
{
    double worst_ns = 0;
    for (const Cell *cell = run->cells; run->cells && cell < run->cells + CELLS; cell++) {
        double ns = cell->swap && (cell->swap->variant == UPDATE_CAS || cell->held > 0)
                        ? swaps_ns(run, cell)
                        : 0;
        if (ns > worst_ns) {
            worst_ns = ns;
            *swap = cell->swap;
        }
    }
    return worst_ns / 1000;
}
