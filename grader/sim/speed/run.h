// One launch, as the speed model follows it. It keeps two accounts:
//
// - A clock for each warp, as if the warp had the card to itself. That gives the latency bound.
// - How long each part of the card is kept busy, by each operation. Those give the other bounds.
//
// bounds.c makes one time of them. Nothing may depend on how often the simulator's schedule lets a
// warp poll or retry, so such repeats are taken back, and a card's own come from formulas.
#ifndef WARPLAB_SIM_SPEED_RUN_H
#define WARPLAB_SIM_SPEED_RUN_H

#include "costs.h"
#include "sim/speed/caches.h"
#include "sim/speed/listing.h"

// What a launch can run short of. The first few are parts of each multiprocessor.
typedef enum {
    PART_ISSUE,
    PART_INTEGER,
    PART_MULTIPLY,
    PART_DOUBLE,
    PART_SPECIAL,
    PART_BRANCHES,
    PART_FETCHES, // and barriers
    PART_L1,      // and shared memory, and shuffles
    PART_PORT_IN,
    PART_PORT_OUT,
    PART_MEMORY,
    PART_L2_READS,
    PART_L2_WRITES,
    PART_QUEUES, // of L2, for atomics and for reads that pass L1
    PARTS,
    PARTS_OF_MULTIPROCESSOR = PART_MEMORY,
} Part;

enum { BANKS = 32, BANK_BYTES = 4, PASS_BYTES = BANKS * BANK_BYTES };
enum { BRANCH_CYCLES = 1 }; // for which one keeps a multiprocessor's PART_BRANCHES busy
enum { RECENT_VISITS = 4, COPY_GROUPS = 4, LINES_A_PASS = 4 };

typedef struct {
    const Op *op;
    uint64_t address;
    double at;
    bool has_guessed; // so a card would try again too
} Visit;

typedef struct {
    double ready;
    uint32_t op;      // whose result comes last
    uint64_t awaited; // the step that last did so
} Board;

// How many lines of local memory a warp had used by some time, and what its Reader had fetched.
typedef struct {
    uint32_t touches, fetched;
} LocalUse;

// The lanes' copies of a word of local memory lie side by side, so each word is a line.
typedef struct {
    uint32_t access; // the last that touched it, or 0
    LocalUse touched, stored;
    uint8_t sectors; // that it touched
} LocalWord;

typedef struct {
    LocalWord *words;
    uint32_t access; // its number, which each stretch raises
    uint32_t counted_access, lines;
    uint32_t touches, used_words;
} LocalMemory;

// When a clock came to a slot.
typedef struct {
    double time;
    uint64_t step; // 0 once the simulator has run that operation
} Passing;

// Times are in cycles since the launch began, and steps count the beats that the clock has passed.
typedef struct {
    double now;
    uint64_t steps;
    Board boards[SCOREBOARDS];
    Passing *passed;                  // by slot
    uint32_t passage, beat;           // the next to issue
    uint32_t rounds;                  // of that passage that the simulator has begun
    uint32_t lanes, next_op;          // as the last stretch left them
    uint32_t fork, forks[LANES];      // the passage from which these lanes go on, and the others
    uint32_t loop;                    // the operation that the simulator last jumped back to,
    uint64_t round_began, loop_began; // at this step; and the last jump back to another
    const Slot *slot;                 // of the operation in hand, or NULL
    Passing passing;                  // of that slot
    double started;                   // that operation

    double first_loaded;        // the first answer to the loads that are in flight
    double loaded_until;        // from memory
    double far_until;           // the last answer from beyond the multiprocessor
    double groups[COPY_GROUPS]; // of asynchronous copies: when each began, the open one first
    double awaited_group;       // the same, of the newest that it now waits for
    double next_load, local_stored;
    Reader reader;
    LocalMemory local;
    uint32_t trips;
    unsigned loads_far; // since it last waited for one
    bool has_looked_back;
    bool has_loaded;   // from memory, since the last barrier
    const Op *barrier; // that it last came to
    uint64_t seeded;   // a bit for each read that has seeded a CAS in shared memory since a barrier
    const Line *stored_line; // the first of its last store, unless the next cannot join that
    double stored;           // when that store began, or 0
    unsigned loaded_lines;   // by its last load from memory, if that came after a store

    Visit visits[RECENT_VISITS]; // strong accesses, since it last did anything else with memory
    unsigned visit_count;
    uint64_t first_cells[2]; // that it visited
    uint64_t held;           // the cell that it last swapped
    double held_since;
    uint64_t written, writes; // the cell that it last wrote, and how many times running
    uint64_t drawn_from;      // the counter from which it takes its work
    double drew_at, drawn;    // the last time; and the time between its first draw and that
} WarpClock;

typedef struct {
    double arrived[BARRIERS];
    uint64_t number; // in the order of starting
    Passing *passed;
    WarpClock warps[];
} Seat;

typedef struct {
    int64_t runs, lanes; // as differences from the operation before
    double busy[PARTS];  // in cycles, or in ns for the parts of the whole card
    double us[PARTS];    // all told, once the launch has ended
    double wasted;       // of its cycles in L1, by conflicts or by scattered lanes
    double issued;       // its accesses that have a predicate, whether on or off
    double waited;       // by warps, for it
    uint8_t cause;       // of `busy`
} Tally;

// An address that threads meet at.
typedef struct {
    uint64_t address;
    const Op *swap; // a CAS or an exchange there
    double first_written, last_written;
    double stored;           // last, and not by an atomic; or 0
    double round_written[2]; // the last of all warps' even writes, and of their odd ones
    uint64_t writes, visitors, first_visitors, swaps, changes;
    double held; // from swaps until the same warp's next write
} Cell;

typedef struct {
    uint64_t key, era;
    double ns;
} Queue;

// What all warps fetch in one of their trips, and what they do before the next.
typedef struct {
    double sectors; // from memory
    double cycles;  // to issue, and in shared memory
} Stage;

enum { CELLS = 1 << 16, QUEUES = 1 << 14, STAGES = 128 };

typedef struct {
    const Card *card;
    const Rates *rates;
    Caches *caches;
    const Launch *launch;
    const Op *ops;
    Listing *listing;
    const Facts *facts;
    Pool pool;
    uint32_t tenancies;

    uint64_t blocks, started, exited;  // the last counts threads
    unsigned block_warps, blocks_each; // that are resident in a multiprocessor
    bool is_crowded_out;               // registers or shared memory allow fewer
    LIST(Seat *) seats;
    double *free_at; // for each place on the card
    size_t places;

    Tally *tallies;
    double *passes;                  // by warps, through each passage
    uint64_t *word_marks, word_base; // for counting the lanes at each word of shared memory
    uint32_t *word_users;            // a bit for each warp of a block that has retried there
    double l1_bytes;
    double end, last_loaded; // the last is from memory
    double memory_waits;     // cycles in which a warp has a load from memory in flight
    uint64_t trips, phases;  // waits for L2 or memory by warps, and barriers by blocks
    double written_bytes;    // that must reach memory
    Stage stages[STAGES];
    double near_cycles; // in which a warp computes, or waits for its own multiprocessor
    double looks_back;  // the sum over blocks of 1 / the lanes that look
    double drawers, drawn,
        most_drawn; // warps that draw their work; their `drawn` in all, and at most
    Cell *cells;    // both are hash tables, in which a newcomer takes the place
    Queue *queues;
    uint64_t era;                             // see run_block_begin
    double longest_queue_ns, earlier_eras_ns; // the longest of each era, added up
} Run;

static inline double later(double a, double b)
{
    return a > b ? a : b;
}

static inline double resident_warps(const Run *run)
{
    return (double)run->places * run->block_warps;
}

static inline WarpClock *clock_of(const Run *run, WarpId who)
{
    return &run->seats.at[who.seat]->warps[who.warp];
}

static inline Stage *stage_of(Run *run, uint32_t trips)
{
    return &run->stages[trips < STAGES ? trips : STAGES - 1];
}

static inline void board_raise(Board *board, double ready, uint32_t op)
{
    if (ready > board->ready) {
        board->ready = ready;
        board->op = op;
    }
}

// The lines of an access, or its passes through the banks, if its lanes lay side by side.
static inline unsigned lines_at_least(const AccessEvent *access)
{
    return ((unsigned)__builtin_popcount(access->lanes) * access->bytes + LINE_BYTES - 1) /
           LINE_BYTES;
}

// ---- walk.c

// Takes the clock up to the last of these operations.
void run_walk(Run *run, WarpClock *warp, uint32_t from, uint32_t to, uint32_t lanes);
void run_finish_passage(Run *run, WarpClock *warp);
// The results of the warp's current operation come this long after `start`.
void run_deliver(Run *run, WarpClock *warp, const Op *op, double start, double latency);

// ---- clocks.c

// `run` has its card, caches, launch, listing and tenancies.
void run_begin(Run *run);
void run_block_begin(Run *run, uint32_t seat);
void run_block_end(Run *run, uint32_t seat);
void run_stretch(Run *run, WarpId who, uint32_t from, uint32_t to, uint32_t lanes);
void run_match(Run *run, WarpId who, const Op *op, unsigned different_values);
void run_barrier_arrive(Run *run, WarpId who, const Op *op, unsigned number);
void run_barrier_open(Run *run, const BarrierEvent *barrier);
// For a fence, or an access that releases.
void run_fence(Run *run, WarpId who, const Op *op);
void run_acquire(Run *run, WarpId who);

// ---- accesses.c

void run_access(Run *run, const AccessEvent *access);

// ---- banks.c

void run_shared_access(Run *run, WarpClock *warp, const AccessEvent *access);

// ---- local.c

void run_local_access(Run *run, WarpId who, const Op *op, uint32_t lanes, uint64_t offset);

// ---- meetings.c

// Adds to the queue in L2 that serves this offset, and to that for its sector alone.
void run_queue(Run *run, const AccessEvent *access, uint32_t offset, double ns, double in_turn_ns);
// Whether a strong access only repeats one that the warp has just made. It is then taken back.
bool run_repeats(const Run *run, WarpClock *warp, const AccessEvent *access);
// Notes a strong access, or a read that seeds a CAS. Returns the time before which it cannot end.
double run_meet(Run *run, WarpClock *warp, const AccessEvent *access, bool is_repeat);
// The cycles by which the busiest warp was late only because the simulator let it draw too much
// work.
double run_unfair_share(const Run *run);
// The time for which swaps at the worst cell follow one another on a card.
double run_swaps_us(const Run *run, const Op **swap);

// ---- instructions.c

// Adds what the passages' instructions cost to the tallies, once the launch has ended.
void run_charge_instructions(Run *run);

// ---- bounds.c

typedef struct {
    TimeCost cost;  // all of the launch's time, under what bounds it most
    double busy_us; // that it would take with no latency
} LaunchTime;

// Both update `dirty_bytes`, which L2 has yet to write to memory.
LaunchTime run_end(Run *run, double *dirty_bytes);
double memory_us(const Rates *rates, double read_bytes, double written_bytes, double *dirty_bytes);

#endif
