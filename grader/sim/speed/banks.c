// What a warp's access to shared memory costs: passes through the banks, and tries of atomics.
#include "sim/speed/run.h"

#include "base/vector.h"

#include <math.h>
#include <string.h>

enum { SHARED_WORDS = 1 << 16, CAS_PASSES = 2 };

static const double WIDE_TRY = 1.5; // how much more a try of 64 bits costs, for each turn

typedef struct {
    unsigned passes;     // if lanes at one address take one pass together
    unsigned turns;      // if each takes its own
    unsigned most_alike; // lanes at one address
    unsigned addresses;
} Banks;

// For lanes that go together. A word's mark counts its lanes, from a base that each call raises.
static void add_banks(Run *run, const AccessEvent *access, uint32_t lanes, unsigned shift,
                      Banks *all)
{
    if (!run->word_marks)
        run->word_marks = pool_alloc(&run->pool, SHARED_WORDS * sizeof *run->word_marks);
    uint64_t base = run->word_base += LANES, *marks = run->word_marks, most = base;
    uint8_t words[BANKS] = {0}, turns[BANKS] = {0}, most_words = 0, most_turns = 0;
    FOR_EACH_LANE (lane, lanes) {
        uint32_t word = access->offsets[lane] >> shift, bank = word & ((PASS_BYTES >> shift) - 1);
        uint64_t *mark = &marks[word % SHARED_WORDS], before = *mark > base ? *mark : base;
        *mark = before + 1;
        most = before + 1 > most ? before + 1 : most;
        words[bank] += before == base;
        turns[bank]++;
    }
    for (int bank = 0; bank < BANKS; bank++) {
        all->addresses += words[bank];
        most_words = words[bank] > most_words ? words[bank] : most_words;
        most_turns = turns[bank] > most_turns ? turns[bank] : most_turns;
    }
    all->passes += most_words;
    all->turns += most_turns;
    all->most_alike = most - base > all->most_alike ? (unsigned)(most - base) : all->most_alike;
}

// Wide accesses go by half or quarter warps.
static Banks banks_of(Run *run, const AccessEvent *access)
{
    unsigned active = (unsigned)__builtin_popcount(access->lanes);
    if (access->shape == SHAPE_UNIFORM)
        return (Banks){access->bytes > 8 ? 2 : 1, active, active, 1};
    if (access->shape == SHAPE_CONTIGUOUS) {
        unsigned passes = (active * access->bytes + PASS_BYTES - 1) / PASS_BYTES;
        return (Banks){passes, passes, 1, active};
    }
    unsigned shift =
        (unsigned)__builtin_ctz(access->bytes > BANK_BYTES ? access->bytes : BANK_BYTES);
    uint32_t used = 0; // a lane that takes no part has the offset of one that does
    for (int lane = 0; lane < LANES; lane++)
        used |= 1u << access->offsets[lane] / BANK_BYTES % BANKS;
    if (access->bytes <= BANK_BYTES && (unsigned)__builtin_popcount(used) == active)
        return (Banks){1, 1, 1, active};
    unsigned together = PASS_BYTES >> shift;
    Banks all = {0};
    for (unsigned first = 0; first < LANES; first += together)
        add_banks(run, access, access->lanes & (uint32_t)((((uint64_t)1 << together) - 1) << first),
                  shift, &all);
    return all;
}

// The assembler joins accesses to neighbouring words. One of them then has the instruction.
static Banks banks_of_instruction(Run *run, const WarpClock *warp, const AccessEvent *access)
{
    if (access->op->kind == OP_ATOMIC || warp->slot->bytes <= access->bytes)
        return banks_of(run, access);
    AccessEvent joined = {.lanes = access->lanes,
                          .bytes = warp->slot->bytes,
                          .shape =
                              access->shape == SHAPE_UNIFORM ? SHAPE_UNIFORM : SHAPE_SCATTERED};
    memcpy(joined.offsets, access->offsets, sizeof joined.offsets);
    return banks_of(run, &joined);
}

// On a card a block's warps all read a cell before any has swapped it, so at first each lane tries,
// and then half as many each time. The simulator's later warps find the cell changed, and leave.
static double crowded_passes(const Run *run, WarpClock *warp, const AccessEvent *access)
{
    uint64_t bit = (uint64_t)1 << (access->op - run->ops) % 64;
    if (access->op->use != USE_SEED || access->shape != SHAPE_UNIFORM || (warp->seeded & bit))
        return 0;
    warp->seeded |= bit;
    return 2.0 * CAS_PASSES * __builtin_popcount(access->lanes) * (1 - 1.0 / run->block_warps);
}

// How many other warps of the block use the first lane's word too.
static int rivals_of(Run *run, const AccessEvent *access)
{
    if (!run->word_users)
        run->word_users = pool_alloc(&run->pool, SHARED_WORDS * sizeof *run->word_users);
    uint64_t address = access->segment->address + access->offsets[0];
    uint32_t *users = &run->word_users[address / BANK_BYTES % SHARED_WORDS];
    return __builtin_popcount(*users |= 1u << access->who.warp) - 1;
}

VECTORISED __attribute__((flatten)) void run_shared_access(Run *run, WarpClock *warp,
                                                           const AccessEvent *access)
{
    const Rates *rates = run->rates;
    const Op *op = access->op;
    const Facts *facts = &run->facts[op - run->ops];
    Tally *tally = &run->tallies[op - run->ops];
    if (!warp->slot && op->kind != OP_ATOMIC)
        return;
    Banks banks = banks_of_instruction(run, warp, access);
    double active = __builtin_popcount(access->lanes);
    bool takes_turns = op->kind == OP_ATOMIC && !facts->counts_lanes &&
                       !(facts->merges_lanes && banks.addresses == 1);
    unsigned passes = (takes_turns ? banks.turns : banks.passes) *
                      (op->kind == OP_ATOMIC && op->variant == UPDATE_CAS ? CAS_PASSES : 1);
    double cycles = passes * rates->shared_cycles;
    double latency = rates->shared_latency + (passes - 1) * rates->pass_latency;
    tally->cause = takes_turns && banks.turns > banks.passes ? CAUSE_ATOMICS : CAUSE_BANK_CONFLICTS;
    if (op->kind == OP_ATOMIC && facts->retries && op->variant == UPDATE_EXTREME) {
        // Only the lanes that would change the cell try.
        double tries = log2(1 + __builtin_popcount(access->changed));
        cycles = banks.passes * rates->shared_cycles + tries * rates->shared_retry_cycles;
        warp->now += later(tries - 1, 0) * rates->shared_retry_latency;
        tally->cause = CAUSE_RETRIES;
    } else if (op->kind == OP_ATOMIC && facts->retries) {
        // Lanes that meet within a warp show how likely it is that warps meet.
        double crowding = 1 + rates->shared_retry_crowding * rivals_of(run, access) *
                                  (1 - banks.addresses / active);
        cycles = banks.turns * rates->shared_retry_cycles * crowding *
                 (access->bytes == 8 ? WIDE_TRY : 1);
        warp->now += (takes_turns ? banks.most_alike - 1 : 0) * rates->shared_retry_latency;
        tally->cause = CAUSE_RETRIES;
    }
    double crowded = crowded_passes(run, warp, access);
    if (crowded > 0) {
        cycles += crowded * rates->shared_cycles;
        tally->cause = CAUSE_RETRIES;
    }
    tally->busy[PART_L1] += cycles;
    stage_of(run, warp->trips)->cycles += cycles - rates->shared_cycles;
    tally->wasted += cycles - lines_at_least(access) * rates->shared_cycles;
    run_deliver(run, warp, op, warp->started, latency);
}
