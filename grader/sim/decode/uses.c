// What each loaded value is for. The memory model does not care, but the course does: a racing read
// that only seeds a CAS is harmless, and one that the optimiser made up is not the user's at all.
//
// A value is followed through registers, and through local memory at known addresses, without
// regard to the order of operations. So it may be credited with a use that it never has, but none
// is lost.
#include "sim/decode/decoder.h"

#include <string.h>

// Where a value can end up.
enum {
    IN_EFFECT = 1 << 0,     // stored, printed, or part of an address
    IN_COMPARISON = 1 << 1, // of a CAS
    IN_EXTREME = 1 << 2,    // the operand of a min or a max
    IN_GUARD = 1 << 3,      // a branch around nothing but a min, a max or a CAS
    IN_POLL = 1 << 4,       // a branch that leads to a loop with an atomic or volatile read
    IN_BRANCH = 1 << 5,     // any other
    SURELY = 1 << 6,        // in one of those, with no selection on the way that could drop it
};

enum { LONGEST_SEARCH = 400, LONGEST_CHOICE = 200 };

typedef struct {
    Pool pool;
    Program *program;
    uint8_t *ends;       // by register, then by word of local memory
    bool *from_volatile; // likewise
    bool *in_loop;       // by operation
    uint32_t *seen;      // by operation: the last search that reached it
    uint32_t search;
} Analysis;

static bool is_strong_read(const Op *op)
{
    return op->kind == OP_ATOMIC || (op->kind == OP_LOAD && op->order != ORDER_PLAIN);
}

static bool is_guarded_update(const Op *op)
{
    return op->kind == OP_ATOMIC && (op->variant == UPDATE_CAS || op->variant == UPDATE_EXTREME);
}

// The index in `ends` of the value `index` of an access to a known local address, or 0 for none.
static size_t local_word(const Program *program, const Op *op, unsigned index)
{
    if ((op->kind != OP_LOAD && op->kind != OP_STORE) || op->sources[0] >= 0 ||
        is_launch_constant(program, op->sources[0]))
        return 0;
    uint64_t address =
        ((program->constant_values.at[~op->sources[0]] + op->offset) & op->address_mask) +
        window_of(op->space) + (uint64_t)index * op->bytes - LOCAL_WINDOW;
    return address < program->local_bytes ? program->register_count + address / 4 : 0;
}

static bool only_computes(const Program *program, const Op *op)
{
    return op->kind == OP_ALU || op_jumps(op) ||
           (op->kind == OP_LOAD && op->order == ORDER_PLAIN) || local_word(program, op, 0);
}

// ---- Branches

// What comes first on the paths from one side of a branch.
typedef struct {
    uint32_t effects[LONGEST_SEARCH];
    size_t effect_count;
    bool updates, polls, is_cut_short;
} Side;

// A min or a max whose result nothing reads is passed through. Anything else that acts ends a path.
static void explore(Analysis *all, uint32_t start, Side *side)
{
    uint32_t stack[2 * LONGEST_SEARCH + 1] = {start};
    size_t depth = 1;
    *side = (Side){0};
    all->search++;
    for (size_t steps = 0; depth > 0 && !(side->is_cut_short = steps == LONGEST_SEARCH); steps++) {
        uint32_t at = stack[--depth];
        const Op *op = &all->program->ops.at[at];
        if (all->seen[at] == all->search)
            continue;
        all->seen[at] = all->search;
        side->updates |= is_guarded_update(op);
        side->polls |= is_strong_read(op) && all->in_loop[at];
        bool passes = only_computes(all->program, op) || op->kind == OP_COLLECTIVE ||
                      op->kind == OP_FENCE || op->kind == OP_CLOCK ||
                      (is_guarded_update(op) && (!op->result_count || op->unused_results));
        if (!passes && !is_guarded_update(op))
            side->effects[side->effect_count++] = at;
        if (op_jumps(op))
            stack[depth++] = op->target;
        if (passes && op->kind != OP_JUMP)
            stack[depth++] = at + 1;
    }
}

static bool adds_only_updates(const Side *side, const Side *other)
{
    for (size_t i = 0; i < side->effect_count && !other->is_cut_short; i++) {
        size_t k = 0;
        while (k < other->effect_count && other->effects[k] != side->effects[i])
            k++;
        if (k == other->effect_count)
            return false;
    }
    return side->updates;
}

static uint8_t kind_of_branch(Analysis *all, uint32_t at)
{
    Side taken, next;
    explore(all, all->program->ops.at[at].target, &taken);
    explore(all, at + 1, &next);
    bool guards = adds_only_updates(&taken, &next) || adds_only_updates(&next, &taken);
    return (guards ? IN_GUARD : IN_BRANCH) | (taken.polls || next.polls ? IN_POLL : 0);
}

// -G makes a branch of every `?:`. Its two sides only compute, and soon meet again.
static uint32_t rejoin_of(const Program *program, uint32_t branch)
{
    uint32_t end = branch + 1;
    for (uint32_t at = branch; at < end; at++) {
        const Op *op = &program->ops.at[at];
        if (!only_computes(program, op) || (op_jumps(op) && op->target <= at) ||
            at - branch > LONGEST_CHOICE)
            return 0;
        end = op_jumps(op) && op->target > end ? op->target : end;
    }
    // Threads that leave have chosen more than a value.
    return program->ops.at[end].kind == OP_EXIT ? 0 : end;
}

// ---- Following values

static bool add_ends(Analysis *all, ptrdiff_t index, unsigned ends)
{
    if (index < 0 || !(ends & ~all->ends[index]))
        return false;
    all->ends[index] |= (uint8_t)ends;
    return true;
}

static unsigned ends_of_source(const Analysis *all, const Op *op, int index)
{
    unsigned of_result = op->result_count ? all->ends[op->results[0]] : 0;
    size_t word = op->kind == OP_STORE && index ? local_word(all->program, op, index - 1u) : 0;
    if (word)
        return all->ends[word];
    switch (op->kind) {
    case OP_ALU: {
        bool drops = op->flow == ALU_SELECTS ? index < 2 : op->flow == ALU_TRUE_ABSORBS;
        drops |= strcmp(op->text, "and.pred") == 0;
        return drops ? of_result & ~(unsigned)SURELY : of_result;
    }
    case OP_COLLECTIVE: return of_result | SURELY;
    case OP_BRANCH: return 0; // program_find_uses has seen to it
    case OP_ATOMIC:
        if (index > 0 && is_guarded_update(op))
            return SURELY | (op->variant == UPDATE_CAS && index == 1 ? IN_COMPARISON
                             : op->variant == UPDATE_EXTREME         ? IN_EXTREME
                                                                     : IN_EFFECT);
        return SURELY | IN_EFFECT;
    default: return SURELY | IN_EFFECT;
    }
}

static bool pass_backward(Analysis *all)
{
    bool changed = false;
    for (size_t at = all->program->ops.count; at-- > 0;) {
        const Op *op = &all->program->ops.at[at];
        for (int i = 0; i < op->source_count; i++)
            changed |= add_ends(all, op->sources[i], ends_of_source(all, op, i));
        for (unsigned i = 0; op->kind == OP_LOAD && i < op->result_count; i++)
            if (local_word(all->program, op, i))
                changed |= add_ends(all, (ptrdiff_t)local_word(all->program, op, i),
                                    all->ends[op->results[i]]);
    }
    return changed;
}

static bool pass_forward(Analysis *all)
{
    bool changed = false;
    for (Op *op = all->program->ops.at; op < all->program->ops.at + all->program->ops.count; op++) {
        size_t word = local_word(all->program, op, 0);
        bool derived =
            op->kind == OP_LOAD && (word ? all->from_volatile[word] : op->order == ORDER_VOLATILE);
        for (int i = op->kind == OP_STORE; i < op->source_count; i++)
            derived |= (op->kind == OP_ALU || op->kind == OP_STORE) && op->sources[i] >= 0 &&
                       all->from_volatile[op->sources[i]];
        op->stores_volatile = derived && op->kind == OP_STORE;
        if (!derived || (op->kind == OP_STORE && !word))
            continue;
        bool *known = &all->from_volatile[op->kind == OP_STORE ? word : (size_t)op->results[0]];
        changed |= !*known;
        *known = true;
    }
    return changed;
}

static void note_use(const Analysis *all, Op *op)
{
    unsigned ends = 0;
    for (int i = 0; i < op->result_count; i++)
        ends |= all->ends[op->results[i]];
    op->may_be_dropped = !(ends & SURELY);
    if (ends & IN_COMPARISON)
        op->use = USE_SEED;
    else if ((ends & IN_POLL) && op->order != ORDER_PLAIN)
        op->use = USE_POLL;
    else if ((ends & (IN_GUARD | IN_EXTREME)) && !(ends & (IN_EFFECT | IN_BRANCH)))
        op->use = USE_GUARD;
}

// ---- The whole program

static unsigned syncs_of(const Program *program, const Op *op)
{
    if (op->kind == OP_COLLECTIVE)
        return op->variant == WARP_SYNC ? SYNCS_WARPS : 0;
    if (op->kind == OP_BARRIER)
        return op->sources[1] >= 0 || is_launch_constant(program, op->sources[1]) ||
                       program->constant_values.at[~op->sources[1]]
                   ? SYNCS_PARTS_OF_BLOCKS
                   : 0;
    bool swaps =
        op->kind == OP_ATOMIC && (op->variant == UPDATE_CAS || op->variant == UPDATE_EXCHANGE);
    unsigned syncs = swaps ? SYNCS_BY_SWAPS : 0;
    if (op->order >= ORDER_ACQUIRE)
        syncs |= op->scope == SCOPE_BLOCK ? SYNCS_IN_BLOCKS : SYNCS_IN_GRID;
    return syncs;
}

// Returns whether any operation reads as an atomic or through volatile.
static bool survey(Analysis *all)
{
    Program *program = all->program;
    bool *is_read = pool_alloc(&all->pool, program->register_count * sizeof *is_read);
    bool reads_strongly = false;
    for (size_t at = program->ops.count, loop_start = at; at-- > 0;) {
        const Op *op = &program->ops.at[at];
        if (op_jumps(op) && op->target <= at && op->target < loop_start)
            loop_start = op->target;
        all->in_loop[at] = loop_start <= at;
        program->syncs |= syncs_of(program, op);
        reads_strongly |= is_strong_read(op);
        for (int i = 0; i < op->source_count; i++)
            if (op->sources[i] >= 0)
                is_read[op->sources[i]] = true;
    }
    for (Op *op = program->ops.at; op < program->ops.at + program->ops.count; op++)
        for (int i = 0; i < op->result_count; i++)
            op->unused_results |= (uint8_t)(!is_read[op->results[i]] << i);
    return reads_strongly;
}

void program_find_uses(Program *program)
{
    Analysis all = {.program = program};
    size_t values = program->register_count + program->local_bytes / 4 + 1;
    all.ends = pool_alloc(&all.pool, values * sizeof *all.ends);
    all.from_volatile = pool_alloc(&all.pool, values * sizeof *all.from_volatile);
    all.in_loop = pool_alloc(&all.pool, program->ops.count * sizeof *all.in_loop);
    all.seen = pool_alloc(&all.pool, program->ops.count * sizeof *all.seen);
    bool reads_strongly = survey(&all);
    for (uint32_t at = 0; at < program->ops.count; at++) {
        Op *op = &program->ops.at[at];
        if (op->kind != OP_BRANCH)
            continue;
        op->rejoin = rejoin_of(program, at);
        add_ends(&all, op->sources[0],
                 SURELY | (reads_strongly ? kind_of_branch(&all, at) : IN_BRANCH));
    }
    while (pass_backward(&all))
        continue;
    while (reads_strongly && pass_forward(&all))
        continue;
    for (Op *op = program->ops.at; op < program->ops.at + program->ops.count; op++)
        if (op->kind == OP_LOAD)
            note_use(&all, op);
    pool_free(&all.pool);
}
