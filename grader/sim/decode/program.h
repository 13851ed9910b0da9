// A kernel decoded for execution: one flat list of operations, with every call inlined. A lane's
// whole state is then its place in the list, and each operation has one line of the user's code.
#ifndef WARPLAB_SIM_PROGRAM_H
#define WARPLAB_SIM_PROGRAM_H

#include "ptx/techniques.h"
#include "sim/addresses.h"
#include "sim/alu/alu.h"
#include "sim/decode/specials.h"
#include "sim/diagnostic.h"

typedef enum {
    OP_ALU,
    OP_LOAD,   // results <- [source 0 + offset]
    OP_STORE,  // [source 0 + offset] <- the other sources
    OP_ATOMIC, // result, if any <- [source 0 + offset], which sources 1 and 2 update
    OP_JUMP,
    OP_BRANCH, // to `target` where source 0 differs from `negated`
    OP_EXIT,
    OP_BARRIER,    // sources: its number, its count of threads or 0, a predicate
    OP_COLLECTIVE, // sources: the mask, then the operands
    OP_FENCE,
    OP_ASYNC, // an AsyncKind
    OP_ACTIVE_MASK,
    OP_CLOCK,
    OP_PRINT,  // sources: format, arguments
    OP_ASSERT, // source 0: the condition's text
    OP_TRAP,
    OP_UNSUPPORTED,
} OpKind;

// Parameters live in local memory, and constants in global.
typedef enum { SPACE_GENERIC, SPACE_GLOBAL, SPACE_SHARED, SPACE_LOCAL } Space;

// What makes an address in the space a generic one.
static inline uint64_t window_of(Space space)
{
    return space == SPACE_SHARED ? SHARED_WINDOW : space == SPACE_LOCAL ? LOCAL_WINDOW : 0;
}

typedef enum {
    WARP_SYNC,
    SHUFFLE_INDEX,
    SHUFFLE_UP,
    SHUFFLE_DOWN,
    SHUFFLE_XOR,
    VOTE_ALL,
    VOTE_ANY,
    VOTE_UNIFORM,
    VOTE_BALLOT,
    MATCH_ANY,
    MATCH_ALL,
    WARP_REDUCE,
    WARP_ELECT,
} Collective;

typedef enum { BARRIER_WAIT, BARRIER_ARRIVE, BARRIER_COUNT, BARRIER_AND, BARRIER_OR } BarrierKind;

typedef enum {
    UPDATE_OTHER,
    UPDATE_CAS,
    UPDATE_EXTREME, // min or max
    UPDATE_EXCHANGE,
    UPDATE_BITS, // and, or
} UpdateKind;

typedef enum {
    ASYNC_START,    // sources: generic addresses to and from, the bytes, how many of them to read
    ASYNC_BULK,     // the same, but it is over at once
    ASYNC_COMMIT,   // closes a group
    ASYNC_WAIT,     // for all but the newest groups, which source 0 counts
    ASYNC_WAIT_ALL, // for what is in no group too
} AsyncKind;

// What a load's value is for. uses.c works it out, and the race detector's leniency rests on it.
typedef enum {
    USE_DATA,
    USE_SEED,  // it is what a CAS compares with
    USE_GUARD, // it decides only whether to call a min, a max or a CAS
    USE_POLL,  // it decides whether to go on waiting
} ValueUse;

// A register's number, or the complement of a constant's.
typedef int32_t Operand;

// Past 64 registers, several share a bit.
static inline uint64_t register_bit(Operand reg)
{
    return (uint64_t)1 << (reg & 63);
}

enum { MAX_RESULTS = 4, MAX_SOURCES = 5 };

typedef struct {
    OpKind kind;
    uint8_t result_count, source_count;
    uint8_t bytes;   // of each value moved
    uint8_t variant; // an AluShortcut, a Collective, a BarrierKind, an UpdateKind or an AsyncKind
    Operand results[MAX_RESULTS], sources[MAX_SOURCES];
    unsigned features; // PtxFeature

    AluFunction *function;
    unsigned mode;
    uint32_t target;
    uint32_t rejoin; // of a branch that only chooses between values: where its sides meet. Else 0.
    uint64_t in_use; // the register_bit of each that holds a value here
    AluFlow flow;
    bool is_move, negated;
    bool starts_value; // its result's register held nothing of this value before
    bool aligned;      // every thread must use this very barrier

    Space space;
    MemoryOrder order;
    MemoryScope scope;
    bool is_signed;
    bool widens;        // a load into a register that is wider than the value
    bool read_only;     // ld.global.nc
    bool is_reduction;  // red, which is no read in the memory model
    uint32_t parameter; // the number of the call's parameter that it accesses, or 0
    uint64_t offset, address_mask;
    Atomic atomic;

    ValueUse use;
    uint8_t unused_results; // a bit for each that nothing reads
    bool may_be_dropped;    // every use of the value is behind a selection
    bool stores_volatile;   // what it stores comes from a volatile load

    Site site;
    unsigned origins; // PtxOrigin
    uint32_t ptx_line;
    const char *text; // its opcode, or what is unsupported
} Op;

static inline bool op_jumps(const Op *op)
{
    return op->kind == OP_JUMP || op->kind == OP_BRANCH;
}

// The values that an access moves in each lane.
static inline unsigned value_count(const Op *op)
{
    return op->kind == OP_LOAD    ? op->result_count
           : op->kind == OP_STORE ? op->source_count - 1u
                                  : 1;
}

static inline bool order_releases(MemoryOrder order)
{
    return order >= ORDER_RELEASE;
}

static inline bool order_acquires(MemoryOrder order)
{
    return order == ORDER_ACQUIRE || order >= ORDER_ACQUIRE_RELEASE;
}

typedef uint64_t Lanes[LANES];

// A register that has a value when a thread starts: a special one, or one read before it is set.
typedef struct {
    Operand reg;
    Special special; // or NO_SPECIAL
    bool in_submission;
} StartingRegister;

typedef LIST(StartingRegister) StartingRegisters;

// A constant that each launch sets: a special register, or else part of the parameters.
typedef struct {
    Operand constant;
    Special special;
    uint32_t offset;
    uint8_t bytes;
    bool is_signed;
} LaunchConstant;

// Parameters lie one after another, each at a multiple of 8, at the start of local memory.
typedef struct {
    uint32_t offset, bytes;
} Parameter;

typedef struct {
    const char *name;
    size_t bytes;
    size_t skew; // how far past an aligned address it starts
} SharedVariable;

// The first two are the dynamic memory and that which the toolkit reserves.
enum { SHARED_DYNAMIC, SHARED_RESERVED };

// The ways in which a kernel's threads can order each other, beside barriers of a whole block.
typedef enum {
    SYNCS_WARPS = 1 << 0,
    SYNCS_PARTS_OF_BLOCKS = 1 << 1, // by counted barriers
    SYNCS_IN_BLOCKS = 1 << 2,       // by fences, releases or acquires at the scope of a block
    SYNCS_IN_GRID = 1 << 3,         // or at a wider one
    SYNCS_BY_SWAPS = 1 << 4,        // it has a CAS or an exchange
} Syncs;

typedef struct {
    const char *name; // mangled
    LIST(Op) ops;
    LIST(uint64_t) constant_values;
    LIST(LaunchConstant) launch_constants;
    StartingRegisters starting;
    size_t register_count, local_bytes;
    LIST(SharedVariable) shared;
    const char *dynamic_alias; // another name for the dynamic memory, or NULL
    size_t static_shared_bytes;
    LIST(Parameter) parameters;
    size_t parameter_bytes;
    bool copies_parameters; // the kernel takes their address, so each thread needs them in memory
    unsigned syncs;
    MachineCode machine;
    bool is_optimised; // so it may have accesses that the source lacks, and lack some that it has
} Program;

bool is_launch_constant(const Program *program, Operand operand);

typedef struct {
    const PtxModule *module;
    // The address of a global or constant variable, or 0 if there is no room for it.
    uint64_t (*address_of)(void *context, const PtxVariable *variable);
    void *context;
    bool literal; // keep an operation for every instruction, so that they can be counted
} DecodeSpec;

// An instruction that the simulator lacks becomes OP_UNSUPPORTED. An error is about the kernel as a
// whole, and completes "the simulator cannot run".
Error program_decode(Pool *pool, const DecodeSpec *spec, const PtxFunction *kernel,
                     Program *program);

#endif
