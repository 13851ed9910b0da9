// What the parts of the decoder share. decode.c walks functions, calls.c inlines calls,
// instructions.c and accesses.c turn each other instruction into operations, and operands.c makes
// their operands. Three passes follow: simplify.c, uses.c and registers.c.
#ifndef WARPLAB_SIM_DECODER_H
#define WARPLAB_SIM_DECODER_H

#include "sim/decode/program.h"

// One inlined copy of a function.
typedef struct Frame {
    const PtxFunction *function;
    struct Frame *caller;
    Operand first_register;
    size_t variables_end;  // in local memory; the parameters of a call come after
    size_t parameters_end; // of the call that is being set up
    bool call_done;        // the next new parameter belongs to another call

    bool is_recursive;
    uint32_t start;         // its first operation
    LIST(uint32_t) returns; // where each call of it from within goes on
    Operand return_to;      // 1 + the index of one of those, or 0
} Frame;

// See recursion.c.
typedef struct {
    const Frame *outermost;           // NULL outside a recursive function
    Operand offset;                   // a register
    Operand stride, kept_at, deepest; // constants, which are known only at its end
    size_t kept_registers;
} Stack;

// Where a shared, local or parameter variable is.
typedef struct {
    bool is_placed;
    uint64_t address;
    uint32_t parameter; // its number, if it is a call's
    Operand constant;   // of a shared variable: its own, which can still be changed
} Placement;

// The instruction in hand.
typedef struct {
    Site site;
    uint32_t ptx_line;
    unsigned origins, features;
    const char *text;
    bool failed; // it has an operand or a modifier that the simulator lacks
} Current;

enum { CONSTANT_BUCKETS = 4096, KNOWN_ALUS = 256 };

typedef struct {
    const char *opcode;
    Alu alu;
} KnownAlu;

typedef struct {
    Pool *pool;   // the program's
    Pool scratch; // for all that is below
    const DecodeSpec *spec;
    const PtxFunction *kernel;
    Program *program;
    Error refusal; // of the whole kernel; nothing more is decoded
    Frame *frame;
    Current current;
    Placement *placements;     // by variable
    const bool *is_pointed_to; // by function; NULL until it is needed
    LIST(bool) escapes;        // by number of parameter: its address is taken
    size_t inlined_size;       // the instructions and declarations of every copy of a function
    Operand carry;
    Stack stack;
    size_t stack_bytes;                         // of local memory that recursion may use
    uint8_t *recurses;                          // by function; NULL until it is needed
    uint32_t first_constants[CONSTANT_BUCKETS]; // 1 + an index, or 0
    LIST(uint32_t) next_constants;
    KnownAlu known_alus[KNOWN_ALUS]; // by the hash of the opcode
    bool has_dynamic_shared;
} Decoder;

// An instruction, taken apart.
typedef struct {
    Decoder *decoder;
    const char *opcode;
    const PtxOperand *operands;
    size_t count;
} Parts;

static inline bool has(const Parts *parts, const char *modifier)
{
    return ptx_opcode_has(parts->opcode, modifier);
}

static inline bool require(const Parts *parts, bool supported)
{
    parts->decoder->current.failed |= !supported;
    return supported;
}

// ---- decode.c

void refuse(Decoder *decoder, const char *format, ...) PRINTF_LIKE(2);
// Adds an operation, with the place of the instruction in hand. Returns its index.
size_t emit(Decoder *decoder, Op op);
size_t emit_branch(Decoder *decoder, Operand predicate, bool negated);
// Makes a jump or a branch lead to the next operation to be added.
void land_here(Decoder *decoder, size_t jump);
// Adds a copy of the function, whose local variables lie from `local_start` on.
void decode_function(Decoder *decoder, const PtxFunction *function, size_t local_start);

// ---- calls.c

void decode_call(Decoder *decoder, const PtxInstruction *instruction);

// ---- recursion.c

// At the start and the end of each copy of a function.
void recursion_enter(Decoder *decoder, Frame *frame);
void recursion_leave(Decoder *decoder, Frame *frame);
// Either list may be NULL.
void recursion_call(Decoder *decoder, Frame *callee, const PtxOperand *arguments,
                    const PtxOperand *results);
// A local address, as it is at the level in hand.
Operand recursion_moved(Decoder *decoder, Operand address);

// ---- instructions.c

void decode_instruction(Decoder *decoder, const PtxInstruction *instruction);
// An ALU operation of the decoder's own. Sources that it does not take are ignored.
Op make_alu(Decoder *decoder, const char *opcode, Operand result,
            const Operand sources[ALU_MAX_SOURCES]);
void emit_alu(Decoder *decoder, const char *opcode, Operand result, Operand a, Operand b, Operand c,
              Operand d);
Operand source(const Parts *parts, size_t index);
// The width in bits of the opcode's last part, its type, with that type's letter.
int type_of(const Parts *parts, char *letter);
// An operand's items if it is a vector or a pair, else the operand itself.
size_t items_of(const PtxOperand *operand, const PtxOperand **items);
void add_results(const Parts *parts, Op *op);

// ---- accesses.c

void decode_load(const Parts *parts);
void decode_store(const Parts *parts);
void decode_atomic(const Parts *parts);
void decode_fence(const Parts *parts);
void decode_address_conversion(const Parts *parts);
void decode_space_test(const Parts *parts);
// Sets the order and the scope that the opcode names. `order` is that for none.
void read_order(const Parts *parts, MemoryOrder order, Op *op);
Space space_of(const Parts *parts);

// ---- asynchronous.c

void decode_async_copy(const Parts *parts);
void decode_memory_barrier(const Parts *parts);

// ---- operands.c

Operand new_register(Decoder *decoder);
Operand constant(Decoder *decoder, uint64_t bits);
// One that no other operand shares, so that it can be set later.
Operand own_constant(Decoder *decoder);
Operand launch_constant(Decoder *decoder, LaunchConstant wanted);
Operand source_operand(Decoder *decoder, const PtxOperand *operand, AluSource form);
Operand result_operand(Decoder *decoder, const PtxOperand *operand);
// Sets the operation's first source, its offset and its mask, for an access in op->space.
void address_operand(Decoder *decoder, const PtxOperand *operand, Op *op);
void access_variable(Decoder *decoder, const PtxVariable *variable, Op *op);
// Gives a shared variable or a call's parameter its place, the first time.
Placement *placement_of(Decoder *decoder, const PtxVariable *variable);
// When all the shared variables are known: aligns each no better than a card must.
void skew_shared_variables(Decoder *decoder);
// Gives a variable room in local memory at `*end`, and moves that on.
void place_local(Decoder *decoder, const PtxVariable *variable, size_t *end);

// ---- simplify.c

// Keeps the parameters of calls in registers.
void promote_parameters(Decoder *decoder);
// Removes the copies, the constant arithmetic and the idle jumps that -G is full of.
void simplify(Decoder *decoder);

// ---- uses.c

// Fills in what each load's value is for, the `rejoin` of branches, and the program's `syncs`.
void program_find_uses(Program *program);

// ---- registers.c

// For each register, whether some path reads it before it is set.
bool *program_find_unset(Pool *pool, Program *program);
// Renumbers the registers so that those not live together share one.
void program_allocate_registers(Pool *pool, Program *program);

#endif
