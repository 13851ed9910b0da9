// Makes a program shorter without changing what it does to memory. A -G build spends most of its
// instructions on copies, on the parameters of calls, and on jumps to the next line.
//
// No access to shared or global memory is ever added, removed or moved, and a register that may be
// read before it is set keeps its name, so that the checks see all that they would have seen.
#include "sim/decode/decoder.h"

// ---- Parameters

// The bytes of a parameter at one offset, and the register that holds them.
typedef struct {
    uint64_t offset;
    unsigned stored_bytes, loaded_bytes;
    Operand reg;
} Piece;

typedef LIST(Piece) Pieces;

static Piece *piece_at(Decoder *decoder, Pieces *pieces, uint64_t offset)
{
    for (size_t i = 0; i < pieces->count; i++)
        if (pieces->at[i].offset == offset)
            return &pieces->at[i];
    LIST_PUSH(&decoder->scratch, pieces, (Piece){offset, .reg = new_register(decoder)});
    return &pieces->at[pieces->count - 1];
}

// Whether each load finds its bytes in one store.
static bool are_separate(Pieces pieces)
{
    for (const Piece *piece = pieces.at; piece < pieces.at + pieces.count; piece++) {
        if (piece->loaded_bytes > piece->stored_bytes)
            return false;
        for (const Piece *other = pieces.at; other < pieces.at + pieces.count; other++)
            if (other != piece && other->offset - piece->offset < piece->stored_bytes)
                return false;
    }
    return true;
}

static void replace_by_move(Decoder *decoder, Op *op, Operand piece)
{
    const char *opcode = !op->widens ? "mov.b64"
                                     : pool_format(&decoder->scratch, "cvt.u64.%c%d",
                                                   op->is_signed ? 's' : 'u', 8 * op->bytes);
    Operand zero = constant(decoder, 0);
    bool loads = op->kind == OP_LOAD;
    Op move = make_alu(decoder, opcode, loads ? op->results[0] : piece,
                       (Operand[]){loads ? piece : op->sources[1], 0, 0, 0});
    for (int i = move.source_count; i < MAX_SOURCES; i++)
        move.sources[i] = zero;
    move.site = op->site;
    move.origins = op->origins;
    move.features = op->features;
    move.text = op->text;
    *op = move;
}

void promote_parameters(Decoder *decoder)
{
    enum { MOST_PIECES = 64 };
    Op *ops = decoder->program->ops.at, *end = ops + decoder->program->ops.count;
    bool *stays = decoder->escapes.at;
    Pieces *pieces = pool_alloc(&decoder->scratch, decoder->escapes.count * sizeof *pieces);
    for (const Op *op = ops; op < end; op++) {
        if (!op->parameter || stays[op->parameter])
            continue;
        Piece *piece = piece_at(decoder, &pieces[op->parameter], op->offset);
        stays[op->parameter] =
            op->kind == OP_ATOMIC || pieces[op->parameter].count > MOST_PIECES ||
            (op->kind == OP_STORE && piece->stored_bytes && piece->stored_bytes != op->bytes);
        unsigned *bytes = op->kind == OP_LOAD ? &piece->loaded_bytes : &piece->stored_bytes;
        *bytes = op->bytes > *bytes ? op->bytes : *bytes;
    }
    for (size_t i = 1; i < decoder->escapes.count; i++)
        stays[i] = stays[i] || !are_separate(pieces[i]);
    for (Op *op = ops; op < end; op++)
        if (op->parameter && !stays[op->parameter])
            replace_by_move(decoder, op,
                            piece_at(decoder, &pieces[op->parameter], op->offset)->reg);
}

// ---- Copies and constants

typedef struct {
    Decoder *decoder;
    Program *program;
    bool *is_fixed;    // by register: it has one value, which is set before every use
    Operand *stand_in; // by register: the operand that is known to equal it, or itself
    bool *removed;     // by operation
} Simplifier;

static void find_fixed_registers(Simplifier *all)
{
    Program *program = all->program;
    Pool *pool = &all->decoder->scratch;
    const bool *unset = program_find_unset(pool, program);
    uint32_t *writes = pool_alloc(pool, program->register_count * sizeof *writes);
    for (const Op *op = program->ops.at; op < program->ops.at + program->ops.count; op++)
        for (int i = 0; i < op->result_count; i++)
            writes[op->results[i]]++;
    for (size_t reg = 0; reg < program->register_count; reg++) {
        all->is_fixed[reg] = writes[reg] == 1 && !unset[reg];
        all->stand_in[reg] = (Operand)reg;
    }
    for (size_t i = 0; i < program->starting.count; i++)
        all->is_fixed[program->starting.at[i].reg] = true;
}

static void substitute(const Simplifier *all, Op *op)
{
    for (int i = 0; i < op->source_count; i++)
        while (op->sources[i] >= 0 && all->stand_in[op->sources[i]] != op->sources[i])
            op->sources[i] = all->stand_in[op->sources[i]];
}

// Stores the operation's result, if it is the same in every launch.
static bool fold(const Program *program, const Op *op, uint64_t *value)
{
    for (int i = 0; i < op->source_count; i++)
        if (op->sources[i] >= 0 || is_launch_constant(program, op->sources[i]))
            return false;
    Lanes sources[ALU_MAX_SOURCES], result;
    for (int i = 0; i < ALU_MAX_SOURCES; i++)
        for (int lane = 0; lane < LANES; lane++)
            sources[i][lane] = program->constant_values.at[~op->sources[i]];
    op->function(result, sources[0], sources[1], sources[2], sources[3], op->mode);
    *value = result[0];
    return true;
}

// If a fixed register is a copy of another, the other cannot change between the copy and a use.
static void propagate(Simplifier *all)
{
    Op *ops = all->program->ops.at, *end = ops + all->program->ops.count;
    for (Op *op = ops; op < end; op++) {
        substitute(all, op);
        uint64_t value;
        if (op->kind != OP_ALU || !all->is_fixed[op->results[0]])
            continue;
        if (fold(all->program, op, &value))
            all->stand_in[op->results[0]] = constant(all->decoder, value);
        else if (op->is_move && (op->sources[0] < 0 || all->is_fixed[op->sources[0]]))
            all->stand_in[op->results[0]] = op->sources[0];
    }
    for (Op *op = ops; op < end; op++)
        substitute(all, op);
}

// Running a library's code is a feature even if all that it does is copy.
static void remove_unused_arithmetic(Simplifier *all)
{
    const Program *program = all->program;
    uint32_t *reads = pool_alloc(&all->decoder->scratch, program->register_count * sizeof *reads);
    for (const Op *op = program->ops.at; op < program->ops.at + program->ops.count; op++)
        for (int i = 0; i < op->source_count; i++)
            if (op->sources[i] >= 0)
                reads[op->sources[i]]++;
    for (size_t at = program->ops.count; at-- > 0;) {
        const Op *op = &program->ops.at[at];
        bool enters_library = op->features && (at == 0 || op[-1].features != op->features);
        all->removed[at] = op->kind == OP_ALU && reads[op->results[0]] == 0 && !enters_library;
        for (int i = 0; all->removed[at] && i < op->source_count; i++)
            if (op->sources[i] >= 0)
                reads[op->sources[i]]--;
    }
}

// ---- Jumps

static void close_gaps(Simplifier *all)
{
    Program *program = all->program;
    uint32_t *moved_to = pool_alloc(&all->decoder->scratch, program->ops.count * sizeof *moved_to);
    uint32_t kept = 0;
    for (size_t at = 0; at < program->ops.count; at++) {
        moved_to[at] = kept;
        if (!all->removed[at])
            program->ops.at[kept++] = program->ops.at[at];
        all->removed[at] = false;
    }
    program->ops.count = kept;
    for (Op *op = program->ops.at; op < program->ops.at + kept; op++)
        if (op_jumps(op))
            op->target = moved_to[op->target];
}

static void remove_jumps_to_next(Simplifier *all)
{
    const Op *ops = all->program->ops.at;
    for (size_t at = all->program->ops.count, next = at; at-- > 0;) {
        all->removed[at] |=
            ops[at].kind == OP_JUMP && ops[at].target > at && ops[at].target <= next;
        next = all->removed[at] ? next : at;
    }
}

// A branch over a jump is the opposite branch to that jump's target.
static void invert_branches(Simplifier *all)
{
    Op *ops = all->program->ops.at;
    size_t count = all->program->ops.count;
    bool *is_target = pool_alloc(&all->decoder->scratch, count * sizeof *is_target);
    for (size_t at = 0; at < count; at++)
        if (op_jumps(&ops[at]))
            is_target[ops[at].target] = true;
    for (size_t at = 0; at + 1 < count; at++)
        if (ops[at].kind == OP_BRANCH && ops[at].target == at + 2 && ops[at + 1].kind == OP_JUMP &&
            !is_target[at + 1]) {
            ops[at].negated = !ops[at].negated;
            ops[at].target = ops[at + 1].target;
            all->removed[at + 1] = true;
        }
}

void simplify(Decoder *decoder)
{
    Program *program = decoder->program;
    Pool *pool = &decoder->scratch;
    Simplifier all = {decoder, program, pool_alloc(pool, program->register_count * sizeof(bool)),
                      pool_alloc(pool, program->register_count * sizeof(Operand)),
                      pool_alloc(pool, program->ops.count * sizeof(bool))};
    find_fixed_registers(&all);
    propagate(&all);
    remove_unused_arithmetic(&all);
    remove_jumps_to_next(&all);
    close_gaps(&all);
    invert_branches(&all);
    close_gaps(&all);
}
