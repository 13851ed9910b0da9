// What the speed model knows of each operation before it runs.
#ifndef WARPLAB_SIM_SPEED_FACTS_H
#define WARPLAB_SIM_SPEED_FACTS_H

#include "sim/decode/program.h"

typedef struct {
    uint32_t loop;     // where the innermost loop around it starts, or 0
    uint8_t cause;     // of the time that its instructions take
    bool polls;        // in a loop that only waits
    bool tests_zero;   // a poll that asks only whether its word is 0
    bool draws;        // an atomic that takes the next number
    bool merges_lanes; // an integer atomic that a warp makes once, as all lanes have one address
    bool counts_lanes; // an atomic that adds 1 and returns nothing
    bool retries;      // an atomic that shared memory does by a CAS loop
    bool guesses;      // a CAS in a kernel that never reads what it is to compare with
    bool is_float;
} Facts;

// One for each operation.
Facts *facts_of(Pool *pool, const Program *program);

// `names` has opcodes without their modifiers, and spaces between them.
bool op_is_one_of(const Op *op, const char *names);

#endif
