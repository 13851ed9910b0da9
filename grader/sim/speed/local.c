// What an access to local memory costs. Loads stop at L1 if it has room for all the threads' words.
// Stores always go on to L2.
#include "sim/speed/run.h"

#include <math.h>

// The chance that a line has left a cache, in which the warp has room for `share` sectors. A cache
// keeps what was used last, but no part of it is filled as evenly as that. L2 drops clean lines
// first.
static double chance_gone(const WarpClock *warp, LocalUse since, uint32_t share, bool keeps_dirty)
{
    const LocalMemory *local = &warp->local;
    double own = LINE_SECTORS * fmin(local->touches - since.touches, local->used_words);
    double others = warp->reader.fetched - since.fetched;
    double fullness = (own + (keeps_dirty ? fmin(others, own) : others)) / (share + 1);
    return fmin(later(fullness - 0.5, 0), 1);
}

static unsigned sectors_of(uint32_t lanes)
{
    unsigned sectors = 0;
    for (int sector = 0; sector < LINE_SECTORS; sector++, lanes >>= LANES / LINE_SECTORS)
        sectors |= (unsigned)(lanes % (1 << LANES / LINE_SECTORS) != 0) << sector;
    return sectors;
}

// Lanes at different offsets come one by one.
void run_local_access(Run *run, WarpId who, const Op *op, uint32_t lanes, uint64_t offset)
{
    const Rates *rates = run->rates;
    WarpClock *warp = clock_of(run, who);
    LocalMemory *local = &warp->local;
    const Program *program = run->launch->program;
    bool is_in_registers = program->machine.registers && !program->machine.local_bytes;
    if (offset < program->parameter_bytes || is_in_registers)
        return;
    if (!local->words)
        local->words =
            pool_alloc(&run->pool, (program->local_bytes / 4 + 1) * sizeof *local->words);
    LocalWord *word = &local->words[offset / 4];
    bool is_new_line = word->access != local->access;
    unsigned known = is_new_line ? 0 : word->sectors, added = sectors_of(lanes) & ~known;
    if (!added)
        return;
    unsigned width = (op->bytes * value_count(op) + 3) / 4;
    if (is_new_line) {
        local->used_words += word->access ? 0 : width;
        local->touches += width;
    }
    LocalUse now = {local->touches, warp->reader.fetched};
    double past_l1 = chance_gone(warp, word->touched, warp->reader.l1_share, false);
    double past_l2 = chance_gone(warp, op->kind == OP_STORE ? word->stored : word->touched,
                                 warp->reader.l2_share, true);
    *word = (LocalWord){local->access, now, op->kind == OP_STORE ? now : word->stored,
                        (uint8_t)(known | added)};
    local->lines = (local->counted_access == local->access ? local->lines : 0) + is_new_line;
    local->counted_access = local->access;

    Tally *tally = &run->tallies[op - run->ops];
    double lines = is_new_line ? width : 0, sectors = __builtin_popcount(added) * width;
    double cycles = lines * rates->shared_cycles / (local->lines > 1 ? LINES_A_PASS : 1);
    double start = warp->started;
    tally->cause = CAUSE_LOCAL;
    tally->busy[PART_L1] += cycles;
    tally->wasted += cycles;
    if (op->kind == OP_STORE) {
        double packets = sectors + (lanes == ALL_LANES ? 0 : lines);
        tally->busy[PART_PORT_OUT] += packets * rates->port_write_cycles;
        tally->busy[PART_L2_WRITES] += packets * rates->l2_write_ns;
        if (lanes != ALL_LANES)
            tally->busy[PART_L2_WRITES] += past_l2 * lines * rates->partial_write_ns;
        run->written_bytes += past_l2 * sectors * SECTOR_BYTES;
        warp->local_stored = start;
        return;
    }
    // As for global memory, a line costs at least two sectors.
    sectors += lanes == ALL_LANES ? 0 : lines;
    tally->busy[PART_L2_READS] += past_l1 * sectors * rates->l2_read_ns;
    tally->busy[PART_MEMORY] += past_l2 * sectors * SECTOR_BYTES / rates->read_gigabytes_per_s;
    if (start < warp->local_stored + rates->shared_latency)
        start += rates->store_latency;
    run_deliver(run, warp, op, start,
                rates->shared_latency + rates->pass_latency * (1 + local->lines / LINES_A_PASS) +
                    past_l1 * rates->l2_latency +
                    past_l2 * (rates->memory_latency - rates->l2_latency));
}
