// A kernel's machine code, laid out so that a warp's clock can walk through it.
//
// The simulator runs PTX, but a card runs what ptxas makes of that. It unrolls loops, moves and
// joins loads, turns branches into predicates and spills registers, and those decide a kernel's
// time. The line table says which instructions came from which operation. So when the simulator
// runs an operation, the clock goes on to the instruction that stands for it: its *slot*.
#ifndef WARPLAB_SIM_SPEED_LISTING_H
#define WARPLAB_SIM_SPEED_LISTING_H

#include "sim/card.h"
#include "sim/speed/facts.h"

#define NOWHERE UINT32_MAX

// An instruction that waits, is waited for or has slots, with the plain ones that follow it.
typedef struct {
    float stall, latency;
    float cycles;            // of its multiprocessor's, to issue them
    uint32_t op, first_slot; // its slots end where the next beat's begin
    uint8_t board, awaits;
} Beat;

// Instructions that are entered only at the top, and left only at the end.
typedef struct {
    uint32_t first_instruction, first_beat; // each ends where the next passage's begins
    uint32_t rounds;                        // of a loop of the PTX that it holds, unrolled; or 1
    bool is_told; // no warp can run it without the simulator's telling of one of its operations
} Passage;

typedef struct {
    uint32_t beat, passage;
    uint32_t next;         // of the same operation, or NOWHERE
    uint32_t copy, copies; // among those in this passage
    uint8_t bytes;         // that a load or a store moves in each lane
} Slot;

typedef struct {
    uint32_t from;          // a passage
    uint32_t slot;          // or NOWHERE, if the clock is to stay where it is
    LIST(uint32_t) between; // passages, the last one first
} Route;

typedef enum {
    MARK_NONE,
    MARK_EXACT,  // an access, a barrier or a shuffle, whose slots are its own instructions
    MARK_BRANCH, // these two only tell which passage runs, and have their slots at its top
    MARK_ARITHMETIC,
} MarkKind;

// One for each operation.
typedef struct {
    MarkKind kind;
    uint32_t first_slot;
    uint32_t next_marked; // this operation or a later one
    LIST(Route) routes;   // that have been asked for
} Mark;

typedef struct {
    Pool *pool;
    const Program *program;
    const Facts *facts;
    const MachineInstruction *instructions;
    uint32_t *op_of; // for each instruction
    Mark *marks;
    LIST(Passage) passages; // these two end with one more, which is empty
    LIST(Beat) beats;
    LIST(Slot) slots;
} Listing;

// ---- listing.c

Listing *listing_of(Pool *pool, const Rates *rates, const Program *program);
// The passage that holds an instruction.
uint32_t listing_passage_at(const Listing *listing, uint32_t instruction);

// ---- routes.c

// The likeliest way from the end of a passage to a slot of the operation.
const Route *listing_route(Listing *listing, uint32_t from, uint32_t op);

// ---- sketch.c

// A rough stand-in for a build that has no machine code: an instruction for each operation,
// whose number is its line.
MachineCode machine_code_sketch(Pool *pool, const Rates *rates, const Program *program,
                                const Facts *facts);

#endif
