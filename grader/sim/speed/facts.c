// See facts.h.
#include "sim/speed/facts.h"

#include "costs.h"

#include <string.h>

bool op_is_one_of(const Op *op, const char *names)
{
    size_t length = strcspn(op->text, ".");
    for (const char *at = names; *at; at += strcspn(at, " "), at += *at == ' ')
        if (strcspn(at, " ") == length && memcmp(at, op->text, length) == 0)
            return true;
    return false;
}

static bool is_literal(const Program *program, Operand operand, uint64_t *value)
{
    if (operand >= 0 || is_launch_constant(program, operand))
        return false;
    *value = program->constant_values.at[~operand];
    return true;
}

static Cause cause_of(const Op *op)
{
    switch (op->kind) {
    case OP_COLLECTIVE: return CAUSE_SHUFFLES;
    case OP_ATOMIC: return CAUSE_ATOMICS;
    case OP_BARRIER: return CAUSE_BARRIERS;
    case OP_ALU:
        if (op_is_one_of(op, "div rem sqrt rcp") && !strstr(op->text, "approx"))
            return CAUSE_DIVISIONS;
        return strstr(op->text, "f64") ? CAUSE_DOUBLES : CAUSE_INSTRUCTIONS;
    default: return CAUSE_INSTRUCTIONS;
    }
}

// `differs` says of each register whether the lanes of a warp may hold different values in it.
static void note_atomic(const Program *program, const Op *op, const bool *differs, Facts *facts)
{
    bool returns = op->result_count && !op->unused_results,
         is_swap = op->variant == UPDATE_CAS || op->variant == UPDATE_EXCHANGE;
    bool adds = strstr(op->text, ".add");
    bool same_address = op->sources[0] < 0 || !differs[op->sources[0]],
         same_value = op->sources[1] < 0 || !differs[op->sources[1]];
    uint64_t amount;
    facts->is_float = strstr(op->text, ".f") || strstr(op->text, ".bf");
    facts->retries = !is_swap && (facts->is_float || op->bytes == 8);
    facts->draws = returns && (strstr(op->text, ".inc") ||
                               (adds && is_literal(program, op->sources[1], &amount) && amount));
    facts->counts_lanes = adds && !returns && !facts->retries &&
                          is_literal(program, op->sources[1], &amount) && amount == 1;
    facts->merges_lanes = same_address && !is_swap && !facts->is_float &&
                          !strstr(op->text, ".inc") && !strstr(op->text, ".dec") &&
                          (adds ? op->bytes == 4 || same_value : op->bytes == 4 && !returns);
}

// An atomic that adds 0 polls too. But a strong read may only decide whether to make an atomic, in
// a loop that does other work.
static bool polls(const Program *program, const Facts *facts, size_t at)
{
    const Op *ops = program->ops.at;
    uint64_t amount;
    bool only_reads = ops[at].kind == OP_ATOMIC && ops[at].variant != UPDATE_EXCHANGE &&
                      ops[at].variant != UPDATE_CAS &&
                      is_literal(program, ops[at].sources[1], &amount) && amount == 0;
    uint32_t start = facts[at].loop;
    if (only_reads ? !start : ops[at].use != USE_POLL)
        return false;
    for (size_t i = start; i > 0 && i < program->ops.count && facts[i].loop >= start; i++)
        if (ops[i].kind == OP_LOAD && ops[i].space == SPACE_GLOBAL && ops[i].order == ORDER_PLAIN)
            return false;
    return true;
}

static bool tests_zero(const Program *program, size_t at)
{
    Operand value = program->ops.at[at].results[0];
    uint64_t compared;
    for (const Op *op = program->ops.at + at + 1; op < program->ops.at + program->ops.count; op++)
        if (op->source_count && op->sources[0] == value && op->is_move)
            value = op->results[0];
        else if (op->source_count && op->sources[0] == value)
            return op_is_one_of(op, "setp") && is_literal(program, op->sources[1], &compared) &&
                   !compared;
    return false;
}

// Inner loops end first, so each is stepped over by those around it.
static void find_loops(const Program *program, Facts *facts)
{
    for (size_t end = 0; end < program->ops.count; end++) {
        const Op *op = &program->ops.at[end];
        for (size_t after = end + 1; op_jumps(op) && after > op->target; after--)
            if (facts[after - 1].loop)
                after = facts[after - 1].loop + 1;
            else
                facts[after - 1].loop = op->target;
    }
}

Facts *facts_of(Pool *pool, const Program *program)
{
    Facts *facts = pool_alloc(pool, program->ops.count * sizeof *facts);
    bool *differs = pool_alloc(pool, program->register_count * sizeof *differs);
    for (size_t i = 0; i < program->starting.count; i++)
        differs[program->starting.at[i].reg] =
            program->starting.at[i].special < FIRST_SPECIAL_OF_WARP;
    find_loops(program, facts);
    bool has_seeds = false;
    for (size_t at = 0; at < program->ops.count; at++)
        has_seeds |= program->ops.at[at].kind == OP_LOAD && program->ops.at[at].use == USE_SEED;
    for (size_t at = 0; at < program->ops.count; at++) {
        const Op *op = &program->ops.at[at];
        facts[at].cause = (uint8_t)cause_of(op);
        if (op->kind == OP_ATOMIC)
            note_atomic(program, op, differs, &facts[at]);
        facts[at].guesses =
            op->kind == OP_ATOMIC && op->variant == UPDATE_CAS && !has_seeds && op->sources[1] >= 0;
        facts[at].polls = polls(program, facts, at);
        facts[at].tests_zero = facts[at].polls && tests_zero(program, at);
        bool result_differs = op->kind == OP_ATOMIC || op->space == SPACE_LOCAL;
        for (int i = 0; i < op->source_count; i++)
            result_differs |= op->sources[i] >= 0 && differs[op->sources[i]];
        for (int i = 0; i < op->result_count; i++)
            differs[op->results[i]] = result_differs;
    }
    return facts;
}
