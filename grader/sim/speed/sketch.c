// Machine code as ptxas might make it, for a build that has none, such as one with -G. Arithmetic
// is taken to move down, past later loads, to where its result is needed.
#include "sim/speed/listing.h"

#include "costs.h"

#include <string.h>

enum { DIVISION_INSTRUCTIONS = 20, BY_CONSTANT_INSTRUCTIONS = 4 };

static MachineKind arithmetic_kind(const Op *op)
{
    bool is_double = strstr(op->text, "f64"), is_float = is_double || strstr(op->text, "f32");
    if (op->is_move || op_is_one_of(op, is_float ? "mov ld st" : "mov ld st cvt cvta"))
        return MACHINE_MOVE;
    if (strstr(op->text, "approx") || op_is_one_of(op, "cvt popc clz brev bfind fns"))
        return MACHINE_SPECIAL;
    return is_double                                     ? MACHINE_DOUBLE
           : op_is_one_of(op, "add sub mul mad fma neg") ? MACHINE_FLOAT // either of two pipes
                                                         : MACHINE_INTEGER;
}

static MachineKind kind_of(const Op *op)
{
    switch (op->kind) {
    case OP_ALU: return arithmetic_kind(op);
    case OP_LOAD: return op->space == SPACE_LOCAL ? MACHINE_LOCAL_LOAD : MACHINE_LOAD;
    case OP_STORE: return op->space == SPACE_LOCAL ? MACHINE_LOCAL_STORE : MACHINE_STORE;
    case OP_ATOMIC: return MACHINE_ATOMIC;
    case OP_JUMP:
    case OP_BRANCH: return MACHINE_BRANCH;
    case OP_EXIT: return MACHINE_EXIT;
    case OP_BARRIER: return MACHINE_BARRIER;
    case OP_FENCE: return MACHINE_FENCE;
    case OP_ASYNC: return op->variant == ASYNC_START ? MACHINE_COPY : MACHINE_OTHER;
    case OP_COLLECTIVE:
        return op->variant == WARP_SYNC     ? MACHINE_OTHER
               : op->variant <= SHUFFLE_XOR ? MACHINE_SHUFFLE
               : op->variant <= VOTE_BALLOT ? MACHINE_VOTE
               : op->variant <= MATCH_ALL   ? MACHINE_MATCH
                                            : MACHINE_REDUCE;
    default: return MACHINE_OTHER;
    }
}

MachineCode machine_code_sketch(Pool *pool, const Rates *rates, const Program *program,
                                const Facts *facts)
{
    MachineCode code = {0};
    uint32_t *first_of = pool_alloc(pool, program->ops.count * sizeof *first_of);
    uint8_t *hangs_on = pool_alloc(pool, program->register_count); // scoreboards
    unsigned boards = 0, open = 0;
    for (size_t at = 0; at < program->ops.count; at++) {
        const Op *op = &program->ops.at[at];
        MachineInstruction made = {(uint32_t)at,
                                   op_jumps(op) ? op->target : 0,
                                   kind_of(op),
                                   op->bytes,
                                   (uint8_t)(rates->integer_latency / 2),
                                   SCOREBOARDS,
                                   .is_guarded = op->kind == OP_BRANCH};
        unsigned needed = 0;
        for (int i = 0; i < op->source_count; i++)
            needed |= op->sources[i] >= 0 ? hangs_on[op->sources[i]] & open : 0;
        if (op->kind != OP_ALU) {
            made.awaits = (uint8_t)(op_jumps(op) && op->target <= at ? open : needed);
            open &= ~(unsigned)made.awaits;
            made.board = op->result_count ? (uint8_t)(boards++ % SCOREBOARDS) : SCOREBOARDS;
            open |= needed = op->result_count ? 1u << made.board : 0;
        }
        for (int i = 0; i < op->result_count; i++)
            hangs_on[op->results[i]] = (uint8_t)needed;
        first_of[at] = (uint32_t)code.instructions.count;
        int count = facts[at].cause != CAUSE_DIVISIONS           ? made.kind != MACHINE_MOVE
                    : op->source_count > 1 && op->sources[1] < 0 ? BY_CONSTANT_INSTRUCTIONS
                                                                 : DIVISION_INSTRUCTIONS;
        while (count-- > 0)
            LIST_PUSH(pool, &code.instructions, made);
    }
    for (size_t at = 0; at < code.instructions.count; at++)
        code.instructions.at[at].target = first_of[code.instructions.at[at].target];
    return code;
}
