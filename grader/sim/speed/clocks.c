// The clocks of a launch's warps, from the start of each block through its barriers to its end.
#include "sim/speed/run.h"

#include <math.h>
#include <string.h>

enum { L1_BEYOND_SHARED_KILOBYTES = 28 };

static size_t shared_bytes_of(const Launch *launch)
{
    return launch->program->static_shared_bytes + launch->dynamic_shared_bytes;
}

void run_begin(Run *run)
{
    const Card *card = run->card;
    const Program *program = run->launch->program;
    unsigned threads = (unsigned)volume_of(run->launch->block);
    run->rates = &card->rates;
    run->ops = program->ops.at;
    run->facts = run->listing->facts;
    run->blocks = volume_of(run->launch->grid);
    run->block_warps = (threads + LANES - 1) / LANES;
    unsigned room =
        card_blocks_each(card, threads, shared_bytes_of(run->launch), program->machine.registers);
    uint64_t wanted = (run->blocks + card->multiprocessors - 1) / card->multiprocessors;
    room = room ? room : 1;
    run->blocks_each = wanted < room ? (unsigned)wanted : room;
    run->is_crowded_out =
        wanted > room && 2 * room * run->block_warps * LANES <= card->threads_each;
    run->places = (size_t)run->blocks_each * card->multiprocessors;
    run->places = run->places < run->blocks ? run->places : run->blocks;
    run->free_at = pool_alloc(&run->pool, run->places * sizeof *run->free_at);
    run->tallies = pool_alloc(&run->pool, (program->ops.count + 1) * sizeof *run->tallies);
    run->passes = pool_alloc(&run->pool, run->listing->passages.count * sizeof *run->passes);
    run->l1_bytes = 1024.0 * (card->shared_kilobytes_each + L1_BEYOND_SHARED_KILOBYTES) -
                    (double)run->blocks_each * (double)shared_bytes_of(run->launch);
    run->caches->launched_at = run->caches->fetched;
}

void run_block_begin(Run *run, uint32_t number)
{
    size_t slots = run->listing->slots.count;
    while (run->seats.count <= number) {
        Seat *seat = pool_alloc(&run->pool, sizeof *seat + run->block_warps * sizeof(WarpClock));
        seat->passed = pool_alloc(&run->pool, run->block_warps * slots * sizeof *seat->passed);
        LIST_PUSH(&run->pool, &run->seats, seat);
    }
    Seat *seat = run->seats.at[number];
    seat->number = run->started++;
    // A wave's atomics may still be queued while the next runs. Only those two can keep different
    // queues busy at once.
    if (seat->number / (2 * run->places) > run->era) {
        run->era++;
        run->earlier_eras_ns = run->longest_queue_ns;
    }
    memset(seat->arrived, 0, sizeof seat->arrived);
    double start = run->free_at[seat->number % run->places];
    Reader reader = {
        ++run->tenancies * MAX_BLOCK_WARPS,
        .l1_share =
            (uint32_t)(run->l1_bytes / SECTOR_BYTES / (run->blocks_each * run->block_warps)),
        .l2_share = (uint32_t)(run->caches->l2_sectors / (run->places * run->block_warps))};
    for (unsigned i = 0; i < run->block_warps; i++, reader.name++) {
        reader.fetched = reader.waited_at = seat->warps[i].reader.fetched;
        uint64_t steps = seat->warps[i].steps; // so that the last block's slots count as old
        seat->warps[i] = (WarpClock){start,
                                     steps,
                                     .passed = seat->passed + i * slots,
                                     .round_began = steps,
                                     .loop_began = steps,
                                     .reader = reader,
                                     .local = seat->warps[i].local};
    }
}

// Loads from memory take different times, and a block waits for its slowest. The rate is from
// a load of four lines: three more, or two doublings.
static double wait_for_slowest(const Run *run, Seat *seat)
{
    unsigned loaders = 0;
    for (unsigned i = 0; i < run->block_warps; i++) {
        loaders += seat->warps[i].has_loaded;
        seat->warps[i].has_loaded = false;
    }
    return loaders > 1 ? log2(loaders) * 3 * run->rates->next_line_latency / 2 : 0;
}

void run_block_end(Run *run, uint32_t number)
{
    Seat *seat = run->seats.at[number];
    double end = 0;
    for (unsigned i = 0; i < run->block_warps; i++) {
        run_finish_passage(run, &seat->warps[i]);
        end = later(end, seat->warps[i].now);
    }
    end += wait_for_slowest(run, seat);
    run->free_at[seat->number % run->places] = end + run->rates->block_latency;
    run->end = later(run->end, end);
}

static void follow_copies(const Run *run, WarpClock *warp, const Op *op)
{
    const Program *program = run->launch->program;
    uint64_t spared = op->sources[0] < 0 ? program->constant_values.at[~op->sources[0]] : 0;
    if (op->variant == ASYNC_COMMIT)
        memmove(warp->groups + 1, warp->groups, (COPY_GROUPS - 1) * sizeof *warp->groups);
    else if (op->variant == ASYNC_WAIT)
        warp->awaited_group = warp->groups[spared + 1 < COPY_GROUPS ? spared + 1 : COPY_GROUPS - 1];
    else
        warp->awaited_group = warp->groups[0] =
            op->variant == ASYNC_WAIT_ALL ? warp->groups[0] : warp->started;
}

void run_stretch(Run *run, WarpId who, uint32_t from, uint32_t to, uint32_t lanes)
{
    WarpClock *warp = clock_of(run, who);
    run_walk(run, warp, from, to, lanes);
    warp->local.access++;
    int active = __builtin_popcount(lanes);
    run->tallies[from].runs++;
    run->tallies[to].runs--;
    run->tallies[from].lanes += active;
    run->tallies[to].lanes -= active;

    const Op *last = &run->ops[to - 1];
    run->exited += last->kind == OP_EXIT ? (unsigned)active : 0;
    if (last->kind == OP_ASYNC)
        follow_copies(run, warp, last);
}

// The rates are for a value in each lane, and it takes one value at a time.
void run_match(Run *run, WarpId who, const Op *op, unsigned different_values)
{
    const Rates *rates = run->rates;
    WarpClock *warp = clock_of(run, who);
    double share = (double)different_values / LANES;
    run->tallies[op - run->ops].busy[PART_SPECIAL] += share * rates->match_cycles;
    run_deliver(run, warp, op, warp->started, share * rates->match_latency);
}

void run_barrier_arrive(Run *run, WarpId who, const Op *op, unsigned number)
{
    WarpClock *warp = clock_of(run, who);
    double *arrived = &run->seats.at[who.seat]->arrived[number];
    *arrived = later(*arrived, warp->started);
    warp->barrier = op;
}

void run_barrier_open(Run *run, const BarrierEvent *barrier)
{
    Seat *seat = run->seats.at[barrier->seat];
    const Rates *rates = run->rates;
    seat->arrived[barrier->number] += wait_for_slowest(run, seat);
    double plain = rates->barrier_latency + rates->barrier_cycles * run->block_warps;
    for (unsigned i = 0; i < run->block_warps; i++) {
        WarpClock *warp = &seat->warps[i];
        if (!(barrier->is_whole || barrier->lanes[i]) || !warp->barrier)
            continue;
        // The result of one that counts is then fetched, by an instruction of its own.
        double latency = plain + (warp->barrier->variant >= BARRIER_COUNT
                                      ? later(rates->counting_latency - rates->shared_latency, 0)
                                      : 0);
        run->tallies[warp->barrier - run->ops].waited += latency;
        run->near_cycles += latency;
        warp->visit_count = 0;
        warp->seeded = 0;
        warp->now = later(warp->now, seat->arrived[barrier->number] + latency);
    }
    run->phases++;
}

// What others wrote is seen after an acquire, so the block's lines in L1 are dropped.
void run_acquire(Run *run, WarpId who)
{
    Seat *seat = run->seats.at[who.seat];
    run->tenancies++;
    for (unsigned i = 0; i < run->block_warps; i++)
        seat->warps[i].reader.name = run->tenancies * MAX_BLOCK_WARPS + i;
}

void run_fence(Run *run, WarpId who, const Op *op)
{
    WarpClock *warp = clock_of(run, who);
    if (op->scope == SCOPE_BLOCK)
        return;
    run->tallies[op - run->ops].waited += run->rates->fence_latency;
    warp->started = warp->far_until = warp->now += run->rates->fence_latency;
    if (op->kind == OP_FENCE)
        run_acquire(run, who);
}
