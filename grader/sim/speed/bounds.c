// A launch's time, from its bounds. No bound alone is the time: when two are close, each makes the
// other worse, because the parts of a card are never all kept busy.
#include "sim/speed/run.h"

#include <math.h>

// For parts that work side by side and hardly get in each other's way, and for queues
// that are further apart still.
static const double CLOSE_OVERLAP = 4, FAR_OVERLAP = 6;
// Of a wave's time: how much sooner its first blocks end than its last.
static const double STAGGER = 0.25;

// The time for two things that overlap. A power of 1 adds them, and a large one takes the longer.
static double overlapped(double a, double b, double power)
{
    double longer = later(a, b);
    return longer > 0 ? longer * pow(pow(a / longer, power) + pow(b / longer, power), 1 / power)
                      : 0;
}

// The time for some customers to wait for `latency` each, and to share a part that is busy for
// `busy` in all. This is Erlang's loss formula, as in the machine repair problem.
static double shared_by(double customers, double latency, double busy)
{
    if (busy <= 0 || latency <= 0)
        return busy + later(latency, 0);
    double load = latency / (busy / customers), idle = 1, before = 1;
    int whole = (int)ceil(customers);
    for (int k = 1; k <= whole; k++) {
        before = idle;
        idle = load * idle / (k + load * idle);
    }
    idle += (whole - customers) * (before - idle);
    return busy / (1 - idle);
}

// Data that passes through L2 pushes out what earlier work has left to be written.
double memory_us(const Rates *rates, double read_bytes, double written_bytes, double *dirty_bytes)
{
    double pushed = fmin(read_bytes / (rates->l2_kept_megabytes * (1 << 20)), 1);
    double waiting = *dirty_bytes + written_bytes;
    *dirty_bytes =
        fmin(*dirty_bytes * (1 - pushed) + written_bytes, rates->l2_dirty_megabytes * (1 << 20));
    return (read_bytes / rates->read_gigabytes_per_s +
            (waiting - *dirty_bytes) / rates->write_gigabytes_per_s) /
           1000;
}

typedef struct {
    double parts[PARTS]; // microseconds
    double runs, lanes;
    double polls_us, floats_us, final_us; // of PART_QUEUES; the last is what warps add as they end
} Totals;

static Cause cause_in_part(const Run *run, size_t at, Part part)
{
    const Tally *tally = &run->tallies[at];
    bool is_wasteful = 2 * tally->wasted > tally->busy[PART_L1];
    if (part == PART_MEMORY)
        return CAUSE_BANDWIDTH;
    if (part == PART_QUEUES)
        return run->facts[at].polls || (run->ops[at].origins & PTX_FROM_GROUPS_SYNC)
                   ? CAUSE_GRID_WAITS
                   : CAUSE_ATOMICS;
    if (part > PART_L1)
        return is_wasteful ? tally->cause : CAUSE_L2;
    if (part == PART_L1 && run->ops[at].kind != OP_COLLECTIVE)
        return is_wasteful                       ? tally->cause
               : tally->cause == CAUSE_SCATTERED ? CAUSE_INSTRUCTIONS
                                                 : CAUSE_SHARED;
    return run->facts[at].cause;
}

// 1, unless the launch was cut short. The blocks that ended then stand for the rest.
static double scale_to_whole(const Run *run)
{
    enum { FEWEST_BLOCKS = 4 };
    uint64_t ended = run->started - run->seats.count;
    return run->exited < run->blocks * volume_of(run->launch->block) && ended >= FEWEST_BLOCKS
               ? (double)run->blocks / (double)run->started
               : 1;
}

// Turns the tallies into microseconds, for the multiprocessor that has the most blocks.
static void add_up(Run *run, Totals *totals)
{
    const Program *program = run->launch->program;
    double share = ceil((double)run->blocks / run->card->multiprocessors) / (double)run->blocks;
    run_charge_instructions(run);
    int64_t runs = 0, lanes = 0;
    for (size_t at = 0; at < program->ops.count; at++) {
        Tally *tally = &run->tallies[at];
        runs += tally->runs;
        lanes += tally->lanes;
        totals->runs += (double)runs;
        totals->lanes += (double)lanes;
        tally->busy[PART_L1] += later(tally->issued - (double)runs, 0) * run->rates->shared_cycles;
        for (Part part = 0; part < PARTS; part++) {
            double us = part < PARTS_OF_MULTIPROCESSOR
                            ? tally->busy[part] * share / run->rates->cycles_per_us
                            : tally->busy[part] / 1000;
            totals->parts[part] += tally->us[part] = us * scale_to_whole(run);
        }
        const Op *op = &run->ops[at];
        double queued_us = tally->us[PART_QUEUES];
        bool is_final = (!op->result_count || op->unused_results) &&
                        (uint64_t)runs <= run->blocks * run->block_warps;
        totals->polls_us += run->facts[at].polls ? queued_us : 0;
        totals->floats_us += run->facts[at].is_float ? queued_us : 0;
        totals->final_us += is_final ? queued_us : 0;
    }
}

// ---- Naming what bounds it

static Cause cause_of_wait(const Run *run, size_t at)
{
    const Op *op = &run->ops[at];
    if (op->kind == OP_FENCE || run->facts[at].polls || (op->origins & PTX_FROM_GROUPS_SYNC))
        return CAUSE_GRID_WAITS;
    if (op->kind == OP_ASYNC)
        return CAUSE_FEW_LOADS;
    if (op->kind != OP_LOAD)
        return run->facts[at].cause;
    if (run->tallies[at].cause != CAUSE_SCATTERED)
        return run->tallies[at].cause == CAUSE_LOCAL ? CAUSE_LOCAL
               : run->phases                         ? CAUSE_BARRIERS
                                                     : CAUSE_SHARED;
    return CAUSE_FEW_LOADS;
}

// The cause with the largest share of a part, or of the waits for PARTS, and its costliest line.
static TimeCost blame(const Run *run, Part part)
{
    size_t count = run->launch->program->ops.count;
    double by_cause[CAUSE_COUNT] = {0}, largest = 0, on_line = 0;
    TimeCost cost = {CAUSE_INSTRUCTIONS};
    for (int pass = 0; pass < 2; pass++)
        for (size_t at = 0, last = 0; at < count; at++) {
            double amount = part == PARTS ? run->tallies[at].waited : run->tallies[at].us[part];
            Cause cause = part == PARTS ? cause_of_wait(run, at) : cause_in_part(run, at, part);
            if (pass == 0 && (by_cause[cause] += amount) > by_cause[cost.cause])
                cost.cause = cause;
            if (pass == 0 || cause != cost.cause || amount <= 0 || !run->ops[at].site.line)
                continue;
            on_line = amount + (run->ops[at].site.line == run->ops[last].site.line ? on_line : 0);
            last = at;
            if (on_line > largest) {
                largest = on_line;
                cost.line = (uint32_t)run->ops[at].site.line;
            }
        }
    return cost;
}

static TimeCost blame_largest(const Run *run, const Totals *totals, double latency_us,
                              double starts_us)
{
    const Card *card = run->card;
    Part worst = PART_ISSUE;
    for (Part part = 0; part < PARTS; part++)
        worst = totals->parts[part] > totals->parts[worst] ? part : worst;
    if (starts_us > later(latency_us, totals->parts[worst]))
        return (TimeCost){CAUSE_MANY_BLOCKS};
    TimeCost cost = blame(run, latency_us > totals->parts[worst] ? PARTS : worst);
    bool is_local = latency_us > totals->parts[worst] || worst < PARTS_OF_MULTIPROCESSOR;
    uint64_t threads = run->blocks * run->block_warps * LANES;
    if (is_local && cost.cause != CAUSE_GRID_WAITS &&
        (2 * run->blocks <= card->multiprocessors ||
         (cost.cause == CAUSE_FEW_LOADS &&
          2 * threads <= (uint64_t)card->multiprocessors * card->threads_each)))
        cost.cause = CAUSE_FEW_BLOCKS;
    else if (cost.cause == CAUSE_FEW_LOADS && run->is_crowded_out)
        cost.cause = CAUSE_FEW_RESIDENT;
    else if (cost.cause == CAUSE_INSTRUCTIONS && 2 * totals->lanes < LANES * totals->runs)
        cost.cause = CAUSE_DIVERGENCE;
    return cost;
}

// ---- The time

// Warps that meet at a barrier after every load act as one customer, and others each as its own.
static double customers_of(const Run *run)
{
    double trips = (double)run->trips / run->block_warps / (double)(run->phases + run->blocks);
    return run->blocks_each * fmin(later(trips, 1), run->block_warps);
}

// A customer's latency, less what passes while its own instructions keep the multiprocessor busy.
static double latency_beyond_own_work(const Run *run, double busy_us)
{
    const Rates *rates = run->rates;
    double own_us = busy_us / customers_of(run);
    double near_us = fmin(run->near_cycles / resident_warps(run), run->end) / rates->cycles_per_us;
    return run->end / rates->cycles_per_us - near_us - own_us +
           overlapped(near_us, own_us, rates->phase_overlap);
}

// Memory answers more slowly the busier it is, and `power` says how. A kernel that only waits for
// memory takes overlapped(latency, memory, power). How busy memory is depends on the time, so this
// looks for the time that agrees with itself. It leaves out the tail.
static double with_memory(const Run *run, double busy_us, double moving_us, double power,
                          double tail_us)
{
    enum { HALVINGS = 30 };
    double waits_us = run->memory_waits / resident_warps(run) / run->rates->cycles_per_us;
    double latency_us = latency_beyond_own_work(run, busy_us);
    double customers = customers_of(run), low = moving_us, high = moving_us + latency_us + busy_us;
    for (int i = 0; i < HALVINGS && high > 0; i++) {
        double us = (low + high) / 2, slower = pow(1 - pow(moving_us / us, power), -1 / power);
        double added_us = fmin(waits_us, latency_us) * (fmin(slower, 1e6) - 1);
        *(shared_by(customers, latency_us + added_us, busy_us) - tail_us > us ? &low : &high) = us;
    }
    return high;
}

// Warps that start together go in step. If they compute most after their first trips to memory, or
// after their last, then memory waits at one time and the multiprocessors at another. This is what
// that adds. The more waves there are, the less their blocks go in step.
static double unevenness_us(const Run *run, double moving_us, double busy_us)
{
    Stage all = {0};
    for (const Stage *stage = run->stages; stage < run->stages + STAGES; stage++)
        all = (Stage){all.sectors + stage->sectors, all.cycles + stage->cycles};
    if (all.sectors <= 0 || all.cycles <= 0)
        return 0;
    double us = 0, wave = (double)run->places / (double)run->blocks;
    for (const Stage *stage = run->stages; stage < run->stages + STAGES; stage++)
        us += overlapped(moving_us * stage->sectors / all.sectors,
                         busy_us * stage->cycles / all.cycles, CLOSE_OVERLAP);
    return later(us - overlapped(moving_us, busy_us, CLOSE_OVERLAP), 0) * wave * (1 + wave) / 2;
}

// What follows the last load cannot hide behind memory.
static double loading_and_working_us(const Run *run, double moving_us, double power, double busy_us)
{
    double last_wave = run->end * (double)run->places / (double)run->blocks;
    double tail = run->last_loaded > 0 ? fmin(later(run->end - run->last_loaded, 0), last_wave) : 0;
    double tail_us = tail / run->rates->cycles_per_us;
    double us = with_memory(run, busy_us, moving_us, power, tail_us);
    // It matters as far as those two parts, and not latency, bound the time.
    double bound_share = us > 0 ? fmin(overlapped(moving_us, busy_us, CLOSE_OVERLAP) / us, 1) : 0;
    return us + tail_us + bound_share * unevenness_us(run, moving_us, busy_us);
}

static bool looks_back(const Run *run)
{
    return run->looks_back * LANES >= (double)run->blocks / 2;
}

// A tile that looks back walks past those that began to while it did: the faster they come, the
// further. Tiles also end in order, so their own latency no longer hides behind memory.
static double with_looking_back(const Run *run, double us)
{
    if (!looks_back(run))
        return us;
    us += run->end / run->rates->cycles_per_us;
    // While memory is busy, each step of the walk takes as long as a load from there.
    double step_us = run->rates->memory_latency / run->rates->cycles_per_us;
    double walks = run->looks_back * (double)run->blocks / (double)run->places * step_us * step_us;
    return (us + sqrt(us * us + 4 * walks)) / 2;
}

typedef struct {
    double us;
    double final_us;    // of that, what the last wave adds as it ends
    double delaying_us; // by which polls hold up those who arrive at a grid sync
} Queueing;

static Queueing queueing_of(const Run *run, const Totals *totals, double read_bytes)
{
    const Rates *rates = run->rates;
    double all_us = totals->parts[PART_QUEUES],
           us = run->longest_queue_ns * scale_to_whole(run) / 1000;
    if (all_us <= 0)
        return (Queueing){0};
    us += later(all_us - us, 0) / later(rates->l2_queues, 1); // other addresses share its queue
    double final_us = us * totals->final_us / all_us * (double)run->places / (double)run->blocks;
    // A multiprocessor's first poll passes within the latency of the sync.
    double delaying_us = 2 * totals->polls_us > all_us && !looks_back(run)
                             ? us * totals->polls_us / all_us *
                                   later(1 - run->card->multiprocessors / (double)run->places, 0)
                             : 0;
    // That part of L2 also carries its share of the launch's data, in from memory and out again. It
    // can do so while it adds a float.
    double data_us =
        (2 * read_bytes * rates->l2_read_ns + run->written_bytes * rates->l2_write_ns) /
        SECTOR_BYTES / 1000;
    double adding_us =
        us * totals->floats_us / all_us * (1 - rates->atomic_ns / rates->float_atomic_ns);
    return (Queueing){us + later(fmin(data_us, us) - adding_us, 0), final_us, delaying_us};
}

// The last wave's atomics come when its loads are over. Its blocks do not end together, so up to
// half of them hide behind the loads of others.
static double with_queueing(const Run *run, Queueing queueing, double us)
{
    double wave_us = us * (double)run->places / (double)run->blocks;
    double late_us = queueing.final_us - fmin(queueing.final_us / 2, STAGGER * wave_us);
    return overlapped(us + queueing.delaying_us, queueing.us - late_us, FAR_OVERLAP) + late_us;
}

LaunchTime run_end(Run *run, double *dirty_bytes)
{
    const Rates *rates = run->rates;
    Totals totals = {0};
    run->caches->cycles += (uint32_t)(uint64_t)run->end;
    double unfair = run_unfair_share(run);
    run->end -= unfair;
    run->last_loaded = later(run->last_loaded - unfair, 0);
    add_up(run, &totals);
    double *parts = totals.parts;
    double read_bytes = parts[PART_MEMORY] * 1000 * rates->read_gigabytes_per_s;
    double written_us =
        memory_us(rates, read_bytes, run->written_bytes, dirty_bytes) - parts[PART_MEMORY];
    parts[PART_MEMORY] += written_us;
    Queueing queueing = queueing_of(run, &totals, read_bytes);
    parts[PART_QUEUES] = queueing.us;

    double busy_us = 0, latency_us = run->end / rates->cycles_per_us;
    for (Part part = 0; part < PARTS_OF_MULTIPROCESSOR; part++)
        busy_us = overlapped(busy_us, parts[part], CLOSE_OVERLAP);
    double written_share = written_us > 0 ? fmin(2 * written_us / parts[PART_MEMORY], 1) : 0;
    double power =
        rates->read_overlap + written_share * (rates->copy_overlap - rates->read_overlap);
    double us = loading_and_working_us(run, parts[PART_MEMORY], power, busy_us);
    double starts_us = (double)run->blocks * rates->block_start_ns / 1000;
    double l2_us = overlapped(parts[PART_L2_READS], parts[PART_L2_WRITES], FAR_OVERLAP);
    us = overlapped(overlapped(us, l2_us, CLOSE_OVERLAP), starts_us, FAR_OVERLAP);
    us = with_looking_back(run, with_queueing(run, queueing, us));
    // The clocks have the first load's part of the ramp.
    us += fmin(parts[PART_MEMORY],
               later(rates->ramp_us - rates->memory_latency / rates->cycles_per_us, 0));

    const Op *swap = NULL;
    double swaps_us = run_swaps_us(run, &swap);
    TimeCost cost = swaps_us > us ? (TimeCost){CAUSE_RETRIES, (uint32_t)swap->site.line}
                                  : blame_largest(run, &totals, latency_us, starts_us);
    cost.us = us + swaps_us;
    cost.blocks = (uint32_t)fmin((double)run->blocks, UINT32_MAX);
    cost.threads = (uint32_t)volume_of(run->launch->block);
    double spread_us = busy_us * fmin((double)run->blocks / run->card->multiprocessors, 1);
    return (LaunchTime){cost, later(later(later(l2_us, starts_us), spread_us),
                                    later(parts[PART_MEMORY], parts[PART_QUEUES]))};
}
