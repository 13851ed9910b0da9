// A kernel as ptxas assembled it: what its speed depends on, and its PTX does not show.
#ifndef WARPLAB_PTX_MACHINE_H
#define WARPLAB_PTX_MACHINE_H

#include "base/files.h"

#include <stdint.h>

typedef enum {
    MACHINE_OTHER, // it only takes its turn to issue
    MACHINE_FETCH, // of a parameter or a special register
    MACHINE_JOIN,  // it says where lanes are to meet, or lets them
    MACHINE_MOVE,
    MACHINE_MULTIPLY, // which also serves to move. The line of these five is often a neighbour's.
    MACHINE_WIDE_MULTIPLY,
    MACHINE_INTEGER,
    MACHINE_FLOAT,
    MACHINE_DOUBLE,
    MACHINE_SPECIAL, // conversions, bit counts, roots
    MACHINE_SHUFFLE,
    MACHINE_VOTE,
    MACHINE_REDUCE,
    MACHINE_MATCH,
    MACHINE_LOAD,
    MACHINE_STORE,
    MACHINE_LOCAL_LOAD,
    MACHINE_LOCAL_STORE,
    MACHINE_ATOMIC,
    MACHINE_COPY, // asynchronous, to shared memory
    MACHINE_BARRIER,
    MACHINE_FENCE,
    MACHINE_BRANCH, // this and the rest go elsewhere
    MACHINE_CALL,
    MACHINE_RETURN,
    MACHINE_EXIT,
} MachineKind;

// A warp issues in order. The assembler covers a fixed latency by stalls. Any other result is
// counted on one of a few scoreboards, and the instruction that needs it waits for that.
enum { SCOREBOARDS = 6 };

typedef struct {
    uint32_t ptx_line; // from which it was made, or 0
    uint32_t target;   // of a branch or a call
    uint8_t kind;
    uint8_t bytes;  // that a load or a store moves in each lane
    uint8_t stall;  // cycles until the next may issue
    uint8_t board;  // of its result, or SCOREBOARDS
    uint8_t awaits; // a bit for each scoreboard
    bool is_guarded;
} MachineInstruction;

// All 0 unless the file holds that code. The instructions also need -lineinfo.
typedef struct {
    unsigned registers;
    unsigned local_bytes; // arrays, and registers that spill
    LIST(MachineInstruction) instructions;
} MachineCode;

#endif
