// What a warp's access to global memory costs: lines and sectors on the way through L1 and L2.
#include "sim/speed/run.h"

#include "base/vector.h"

#include <math.h>
#include <string.h>

typedef struct {
    unsigned count, sector_count;
    double passes; // through L1
    uint32_t numbers[LANES + 1];
    uint8_t sectors[LANES + 1];
    bool fills_sectors; // but for those at its two ends
} Lines;

static void find_lines(const AccessEvent *access, Lines *lines)
{
    lines->count = lines->sector_count = 0;
    if (access->shape != SHAPE_SCATTERED) {
        uint32_t start = access->offsets[0];
        uint32_t bytes =
            access->bytes *
            (access->shape == SHAPE_UNIFORM ? 1 : (unsigned)__builtin_popcount(access->lanes));
        uint32_t first = start / SECTOR_BYTES, last = (start + bytes - 1) / SECTOR_BYTES;
        for (uint32_t line = first / LINE_SECTORS; line <= last / LINE_SECTORS; line++) {
            unsigned low = line == first / LINE_SECTORS ? first % LINE_SECTORS : 0;
            unsigned high = line == last / LINE_SECTORS ? last % LINE_SECTORS : LINE_SECTORS - 1;
            lines->numbers[lines->count] = line;
            lines->sectors[lines->count++] = (uint8_t)((2u << high) - (1u << low));
        }
        lines->sector_count = last - first + 1;
        lines->fills_sectors = bytes >= SECTOR_BYTES;
        return;
    }
    uint32_t highest = 0;
    FOR_EACH_LANE (lane, access->lanes) {
        uint32_t line = access->offsets[lane] / LINE_BYTES;
        unsigned sector = 1u << access->offsets[lane] / SECTOR_BYTES % LINE_SECTORS;
        unsigned at = line > highest ? 0 : lines->count;
        while (at > 0 && lines->numbers[at - 1] != line)
            at--;
        if (at == 0) {
            lines->numbers[lines->count] = line;
            lines->sectors[lines->count] = 0;
            at = ++lines->count;
        }
        highest = line > highest ? line : highest;
        lines->sector_count += !(lines->sectors[at - 1] & sector);
        lines->sectors[at - 1] |= (uint8_t)sector;
    }
    lines->fills_sectors =
        (unsigned)__builtin_popcount(access->lanes) * access->bytes + SECTOR_BYTES >
            (lines->sector_count - 1) * SECTOR_BYTES &&
        lines->count <= 2 + access->bytes / 4;
}

// L1 looks up several lines at once, but has the banks of shared memory.
static double passes_through_l1(const AccessEvent *access, const Lines *lines)
{
    if (access->shape != SHAPE_SCATTERED || lines->count <= 2)
        return lines->count;
    unsigned shift =
        (unsigned)__builtin_ctz(access->bytes > BANK_BYTES ? access->bytes : BANK_BYTES);
    uint8_t lanes[BANKS] = {0}, most = 0;
    FOR_EACH_LANE (lane, access->lanes)
        lanes[access->offsets[lane] % PASS_BYTES >> shift]++;
    for (int bank = 0; bank < BANKS; bank++)
        most = lanes[bank] > most ? lanes[bank] : most;
    return later(most < lines->count ? most : lines->count, (double)lines->count / LINES_A_PASS);
}

static void charge_read(const Run *run, Tally *tally, Moved moved, unsigned requests)
{
    const Rates *rates = run->rates;
    tally->busy[PART_PORT_IN] += moved.from_l2 * rates->port_read_cycles;
    // A request takes as long as two sectors, at the least.
    tally->busy[PART_L2_READS] += later(moved.from_l2, 2 * requests) * rates->l2_read_ns;
    tally->busy[PART_MEMORY] += moved.from_memory * SECTOR_BYTES / rates->read_gigabytes_per_s;
}

static void wait_for_memory(Run *run, WarpClock *warp, double start, double latency)
{
    run->memory_waits += later(start + latency - later(start, warp->loaded_until), 0);
    warp->loaded_until = later(warp->loaded_until, start + latency);
    warp->has_loaded = true;
}

// What was written lies only in its own part of L2, as far away as for an atomic. And what another
// warp has asked for in this launch may still be on its way from memory.
static double latency_through_l2(const Rates *rates, const Line *line, uint32_t now)
{
    double left = line->arrival ? (int32_t)(line->arrival - now) : 0;
    return line->dirty ? rates->atomic_latency : fmin(left, rates->memory_latency);
}

static void load(Run *run, WarpClock *warp, const AccessEvent *access, const Lines *lines,
                 double earliest)
{
    const Rates *rates = run->rates;
    const Op *op = access->op;
    Tally *tally = &run->tallies[op - run->ops];
    Line *cached = caches_lines(run->caches, access->segment);
    bool passes_l1 = op->order != ORDER_PLAIN && op->scope != SCOPE_BLOCK;
    Moved moved = {0};
    unsigned requests = 0;
    double far = rates->l2_latency;
    uint32_t now = run->caches->cycles + (uint32_t)(uint64_t)warp->started;
    for (unsigned i = 0; i < lines->count; i++) {
        Line *line = &cached[lines->numbers[i]];
        Moved before = moved;
        caches_read(run->caches, line, lines->sectors[i], passes_l1 ? NULL : &warp->reader, &moved);
        if (moved.from_memory > before.from_memory)
            line->arrival = now + (uint32_t)rates->memory_latency;
        if (moved.from_l2 > before.from_l2) {
            requests++;
            far = later(far, latency_through_l2(rates, line, now));
        }
        if (passes_l1)
            run_queue(run, access, lines->numbers[i] * LINE_BYTES,
                      run->facts[op - run->ops].polls ? rates->waiting_ns : rates->hot_read_ns, 0);
    }
    charge_read(run, tally, moved, requests);
    stage_of(run, warp->trips + 1)->sectors += moved.from_memory;

    double start = warp->started;
    if (moved.from_memory && warp->stored > 0)
        warp->loaded_lines = lines->count;
    double latency = rates->shared_latency + lines->passes * rates->pass_latency;
    if (requests) {
        // The last answer comes later the more there are, but each further one adds less.
        enum { MEASURED_LOADS = 8 };
        double spread =
            far / rates->memory_latency *
            (warp->loads_far < MEASURED_LOADS ? 1 : MEASURED_LOADS / 2.0 / warp->loads_far);
        double lines_latency = spread * (requests - 1) * rates->next_line_latency;
        start = later(start, warp->next_load);
        latency = later(far + lines_latency, earliest - start);
        warp->next_load = start + spread * rates->next_load_latency + lines_latency;
        if (moved.from_memory)
            wait_for_memory(run, warp, start, far + lines_latency);
        if (!warp->loads_far)
            warp->first_loaded = start + far;
        warp->loads_far++;
        if (!passes_l1 && moved.from_memory)
            run->last_loaded = later(run->last_loaded, start + latency);
    }
    run_deliver(run, warp, op, start,
                latency + (order_acquires(op->order) ? rates->acquire_latency : 0));
}

// Each sector's updates queue in L2. Different words of one go together, but doubles only two at a
// time. A float must also wait until the one before it at its address has been added.
static void queue_updates(Run *run, const AccessEvent *access, const Lines *lines)
{
    const Rates *rates = run->rates;
    const Facts *facts = &run->facts[access->op - run->ops];
    double each_ns = rates->atomic_ns, in_turn_ns = facts->is_float ? rates->float_atomic_ns : 0;
    if (access->shape == SHAPE_UNIFORM) {
        int turns = facts->merges_lanes ? 1 : __builtin_popcount(access->lanes);
        run_queue(run, access, access->offsets[0], turns * each_ns, turns * in_turn_ns);
        return;
    }
    enum { LINE_WORDS = LINE_BYTES / 4, SECTOR_WORDS = SECTOR_BYTES / 4 };
    if (access->shape == SHAPE_CONTIGUOUS && lines->fills_sectors)
        each_ns = rates->sector_atomic_ns * (facts->is_float && access->bytes == 8 ? 2 : 1);
    uint8_t updates[LANES + 1][LINE_WORDS], deepest[LANES + 1][LINE_SECTORS];
    memset(updates, 0, lines->count * sizeof *updates);
    memset(deepest, 0, lines->count * sizeof *deepest);
    FOR_EACH_LANE (lane, access->lanes) {
        unsigned at = 0, word = access->offsets[lane] / 4 % LINE_WORDS;
        while (lines->numbers[at] != access->offsets[lane] / LINE_BYTES)
            at++;
        uint8_t *depth = &deepest[at][word / SECTOR_WORDS];
        *depth = ++updates[at][word] > *depth ? updates[at][word] : *depth;
    }
    for (unsigned at = 0; at < lines->count; at++) {
        const uint8_t *depth = deepest[at];
        double most = later(later(depth[0], depth[1]), later(depth[2], depth[3]));
        run_queue(run, access, lines->numbers[at] * LINE_BYTES,
                  each_ns * (depth[0] + depth[1] + depth[2] + depth[3]), in_turn_ns * most);
    }
}

// Two stores to the same few lines reach L2 as one, if the second comes soon enough.
static bool joins_last_store(WarpClock *warp, const Line *first, const Lines *lines)
{
    enum { SOON_CYCLES = 24 }; // less than a round of any loop
    bool is_soon = warp->started - warp->stored < SOON_CYCLES;
    bool joins = warp->stored_line == first && lines->count <= LINES_A_PASS / (is_soon ? 1 : 2);
    warp->stored_line = joins ? NULL : first;
    warp->stored = warp->started;
    return joins;
}

// The chance that a line which each lane fills bit by bit has left L2 since the last bit.
static double chance_of_eviction(const Run *run, const WarpClock *warp, const AccessEvent *access,
                                 const Lines *lines)
{
    double open_lines =
        (double)lines->count * LANES / __builtin_popcount(access->lanes) + warp->loaded_lines;
    double fullness = resident_warps(run) * open_lines * LINE_SECTORS / run->caches->l2_sectors / 2;
    return fmin(fullness * fullness, 1);
}

static void store(Run *run, WarpClock *warp, const AccessEvent *access, const Lines *lines,
                  double earliest)
{
    const Rates *rates = run->rates;
    const Op *op = access->op;
    Tally *tally = &run->tallies[op - run->ops];
    Line *cached = caches_lines(run->caches, access->segment);
    bool updates = op->kind == OP_ATOMIC;
    Moved moved = {0};
    unsigned resumed = 0; // lines that this warp has written to before
    for (unsigned i = 0; i < lines->count; i++) {
        Line *line = &cached[lines->numbers[i]];
        resumed += line->dirty && line->reader == warp->reader.name;
        if (updates)
            caches_read(run->caches, line, lines->sectors[i], NULL, &moved);
        caches_write(run->caches, line, lines->sectors[i], updates ? NULL : &warp->reader, &moved);
    }
    // A line that is written in parts takes a packet more, to say which.
    bool is_partial = !lines->fills_sectors;
    unsigned packets = lines->sector_count + (is_partial || updates ? lines->count : 0);
    tally->busy[PART_PORT_OUT] += packets * rates->port_write_cycles;
    // Updates are charged to their queues.
    if (!updates && !(is_partial && joins_last_store(warp, &cached[lines->numbers[0]], lines)))
        tally->busy[PART_L2_WRITES] += packets * rates->l2_write_ns;
    if (!updates && is_partial && resumed)
        tally->busy[PART_L2_WRITES] +=
            resumed * chance_of_eviction(run, warp, access, lines) * rates->partial_write_ns;
    tally->busy[PART_MEMORY] += moved.from_memory * SECTOR_BYTES / rates->read_gigabytes_per_s;
    run->written_bytes += moved.to_memory * SECTOR_BYTES;
    if (updates)
        queue_updates(run, access, lines);
    double latency =
        rates->atomic_latency + (moved.from_memory ? rates->memory_latency - rates->l2_latency : 0);
    run_deliver(run, warp, op, warp->started, later(latency, earliest - warp->started));
}

// The simulator does an asynchronous copy lane by lane, and only when it is waited for.
static void copy_to_shared(Run *run, WarpClock *warp, const AccessEvent *access)
{
    const Rates *rates = run->rates;
    Tally *tally = &run->tallies[access->op - run->ops];
    uint32_t offset = access->offsets[0];
    if (access->deed != DEED_READ || access->segment->region.is_shared)
        return;
    Moved moved = {0};
    caches_read(run->caches, caches_lines(run->caches, access->segment) + offset / LINE_BYTES,
                1u << offset / SECTOR_BYTES % LINE_SECTORS, &warp->reader, &moved);
    charge_read(run, tally, moved, 0);
    tally->busy[PART_L1] += rates->shared_cycles * access->bytes / PASS_BYTES;
    tally->cause = CAUSE_SCATTERED;
    double latency = moved.from_memory ? rates->memory_latency : rates->l2_latency;
    if (moved.from_memory)
        wait_for_memory(run, warp, warp->awaited_group, latency);
    tally->waited += later(warp->awaited_group + latency - warp->now, 0);
    warp->now = warp->far_until = later(warp->now, warp->awaited_group + latency);
    run->last_loaded = later(run->last_loaded, warp->now);
}

VECTORISED __attribute__((flatten)) void run_access(Run *run, const AccessEvent *access)
{
    WarpClock *warp = clock_of(run, access->who);
    const Op *op = access->op;
    bool is_strong = op->order != ORDER_PLAIN;
    if (!is_strong)
        warp->visit_count = 0;
    if (op->kind == OP_ASYNC) {
        copy_to_shared(run, warp, access);
        return;
    }
    if (access->segment->region.is_shared) {
        run_shared_access(run, warp, access);
        return;
    }
    if (is_strong && run_repeats(run, warp, access)) {
        double earliest = run_meet(run, warp, access, true);
        double latency =
            op->kind == OP_ATOMIC ? run->rates->atomic_latency : run->rates->l2_latency;
        run_deliver(run, warp, op, warp->started,
                    later(latency, earliest - warp->started) +
                        (order_acquires(op->order) ? run->rates->acquire_latency : 0));
    } else {
        if (order_releases(op->order))
            run_fence(run, access->who, op);
        double earliest = is_strong || op->use == USE_SEED ? run_meet(run, warp, access, false) : 0;
        Lines lines;
        find_lines(access, &lines);
        Tally *tally = &run->tallies[op - run->ops];
        lines.passes = passes_through_l1(access, &lines);
        tally->busy[PART_L1] += lines.passes * run->rates->shared_cycles;
        tally->wasted += (lines.passes - lines_at_least(access)) * run->rates->shared_cycles;
        tally->cause = CAUSE_SCATTERED;
        if (access->deed == DEED_READ)
            load(run, warp, access, &lines, earliest);
        else
            store(run, warp, access, &lines, earliest);
    }
    if (order_acquires(op->order))
        run_acquire(run, access->who);
}
