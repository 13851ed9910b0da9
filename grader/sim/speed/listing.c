// See listing.h.
#include "sim/speed/listing.h"

#include <stdlib.h>
#include <string.h>

// A slot, before the beats are known.
typedef struct {
    uint32_t instruction, op, copy, copies;
} Claim;

typedef struct {
    Listing *listing;
    Pool scratch;
    uint32_t count;                         // of instructions
    uint32_t *line_of;                      // for each operation
    uint32_t *first_of_line, *next_of_line; // lists of instructions, in order
    LIST(Claim) claims;
} Linker;

#define FOR_EACH_INSTRUCTION(at, linker, op)                                                       \
    for (uint32_t at = (linker)->first_of_line[(linker)->line_of[op]]; at != NOWHERE;              \
         at = (linker)->next_of_line[at])

// An instruction whose line the decoder has dropped is put down to the operation after it.
static void index_lines(Linker *linker)
{
    Listing *listing = linker->listing;
    const uint32_t *line_of = linker->line_of;
    uint32_t op_count = (uint32_t)listing->program->ops.count, lines = 1;
    for (uint32_t i = 0; i < op_count; i++)
        lines = line_of[i] >= lines ? line_of[i] + 1 : lines;
    uint32_t *op_of_line = pool_alloc(&linker->scratch, lines * sizeof(uint32_t));
    linker->first_of_line = pool_alloc(&linker->scratch, lines * sizeof(uint32_t));
    linker->next_of_line = pool_alloc(&linker->scratch, linker->count * sizeof(uint32_t));
    memset(op_of_line, 0xFF, lines * sizeof(uint32_t));
    memset(linker->first_of_line, 0xFF, lines * sizeof(uint32_t));
    for (uint32_t i = 0; i < op_count; i++)
        op_of_line[line_of[i]] = i;
    for (uint32_t line = lines - 1; line-- > 0;)
        op_of_line[line] = op_of_line[line] == NOWHERE ? op_of_line[line + 1] : op_of_line[line];
    for (uint32_t at = linker->count; at-- > 0;) {
        uint32_t line = listing->instructions[at].ptx_line;
        listing->op_of[at] = line < lines ? op_of_line[line] : op_count - 1;
        if (line >= lines)
            continue;
        linker->next_of_line[at] = linker->first_of_line[line];
        linker->first_of_line[line] = at;
    }
}

// The assembler's own routines have no lines. Each is put down to the last operation that calls it.
static void name_routines(Linker *linker)
{
    const MachineInstruction *all = linker->listing->instructions;
    uint32_t *op_of = linker->listing->op_of;
    bool *is_called = pool_alloc(&linker->scratch, linker->count);
    for (uint32_t at = 1; at < linker->count; at++) {
        if (!all[at].ptx_line && !is_called[at])
            op_of[at] = op_of[at - 1];
        if (all[at].kind == MACHINE_CALL && !all[all[at].target].ptx_line) {
            op_of[all[at].target] = op_of[at];
            is_called[all[at].target] = true;
        }
    }
}

static void find_passages(Linker *linker)
{
    Listing *listing = linker->listing;
    bool *starts = pool_alloc(&linker->scratch, linker->count + 1);
    starts[0] = starts[linker->count] = true;
    for (uint32_t at = 0; at < linker->count; at++)
        if (listing->instructions[at].kind >= MACHINE_BRANCH)
            starts[at + 1] = starts[listing->instructions[at].target] = true;
    for (uint32_t at = 0; at <= linker->count; at++)
        if (starts[at])
            LIST_PUSH(listing->pool, &listing->passages, (Passage){at, .rounds = 1});
}

uint32_t listing_passage_at(const Listing *listing, uint32_t instruction)
{
    uint32_t low = 0, high = (uint32_t)listing->passages.count - 1;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        *(listing->passages.at[middle].first_instruction <= instruction ? &low : &high) = middle;
    }
    return low;
}

// ---- Slots

// Whether the instruction does the operation's own deed, and not some arithmetic for it.
static bool stands_for(const MachineInstruction *instruction, const Op *op)
{
    MachineKind kind = instruction->kind;
    switch (op->kind) {
    case OP_ALU:
        return (kind >= MACHINE_WIDE_MULTIPLY && kind <= MACHINE_SPECIAL) || kind == MACHINE_CALL;
    case OP_LOAD: return kind == (op->space == SPACE_LOCAL ? MACHINE_LOCAL_LOAD : MACHINE_LOAD);
    case OP_STORE: return kind == (op->space == SPACE_LOCAL ? MACHINE_LOCAL_STORE : MACHINE_STORE);
    case OP_ATOMIC: return kind == MACHINE_ATOMIC;
    case OP_BARRIER: return kind == MACHINE_BARRIER;
    case OP_COLLECTIVE: return kind >= MACHINE_SHUFFLE && kind <= MACHINE_MATCH;
    case OP_FENCE: return kind == MACHINE_FENCE;
    case OP_ASYNC: return kind == MACHINE_COPY;
    case OP_BRANCH:
        return instruction->is_guarded && (kind == MACHINE_BRANCH || kind == MACHINE_EXIT);
    default: return false;
    }
}

static bool is_one_instruction(const Op *op)
{
    return op->kind == OP_ALU && op_is_one_of(op, "add sub mul fma min max setp selp and or xor") &&
           !strstr(op->text, "64");
}

// The operation's instructions from `first` to the end of that passage.
static uint32_t copies_from(const Linker *linker, const Op *op, uint32_t first)
{
    const Listing *listing = linker->listing;
    uint32_t end = listing->passages.at[listing_passage_at(listing, first) + 1].first_instruction;
    uint32_t copies = 0;
    for (uint32_t at = first; at < end; at = linker->next_of_line[at])
        copies += stands_for(&listing->instructions[at], op);
    return copies;
}

// The accesses of a loop show how often it is unrolled. In a passage with none, its arithmetic
// does.
static void count_rounds(Linker *linker)
{
    Listing *listing = linker->listing;
    bool *is_known = pool_alloc(&linker->scratch, listing->passages.count);
    for (int by_arithmetic = 0; by_arithmetic < 2; by_arithmetic++)
        for (uint32_t i = 0; i < listing->program->ops.count; i++) {
            const Op *op = &listing->program->ops.at[i];
            bool counts = by_arithmetic
                              ? is_one_instruction(op)
                              : op->kind != OP_ALU && op->kind != OP_BRANCH && op->kind != OP_FENCE;
            if (!counts || !listing->facts[i].loop)
                continue;
            FOR_EACH_INSTRUCTION (at, linker, i) {
                uint32_t number = listing_passage_at(listing, at);
                if (!stands_for(&listing->instructions[at], op) ||
                    (by_arithmetic && is_known[number]))
                    continue;
                uint32_t copies = copies_from(linker, op, at);
                Passage *passage = &listing->passages.at[number];
                passage->rounds = copies > passage->rounds ? copies : passage->rounds;
                is_known[number] |= !by_arithmetic;
            }
        }
}

// Returns whether the operation has any.
static bool claim_slots(Linker *linker, uint32_t index, MarkKind kind)
{
    Listing *listing = linker->listing;
    const Op *op = &listing->program->ops.at[index];
    Passage *last = NULL;
    Claim claim = {.op = index};
    FOR_EACH_INSTRUCTION (at, linker, index) {
        if (!stands_for(&listing->instructions[at], op))
            continue;
        Passage *passage = &listing->passages.at[listing_passage_at(listing, at)];
        if (passage != last) {
            claim.copy = 0;
            claim.copies = kind == MARK_EXACT ? copies_from(linker, op, at) : passage->rounds;
            claim.copies = listing->facts[index].loop && op->kind != OP_FENCE ? claim.copies : 1;
        }
        claim.instruction = kind == MARK_EXACT ? at : passage->first_instruction;
        for (bool more = true; more && claim.copy < claim.copies; claim.copy++) {
            LIST_PUSH(&linker->scratch, &linker->claims, claim);
            more = kind != MARK_EXACT;
        }
        passage->is_told |= kind == MARK_EXACT && !listing->instructions[at].is_guarded;
        listing->marks[index].kind = kind;
        last = passage;
    }
    return last != NULL;
}

// Each straight run of operations needs a mark. Its last is the least likely to have been moved up.
static void mark_operations(Linker *linker)
{
    Listing *listing = linker->listing;
    const Op *ops = listing->program->ops.at;
    uint32_t count = (uint32_t)listing->program->ops.count;
    bool *starts = pool_alloc(&linker->scratch, count + 1);
    for (uint32_t i = 0; i < count; i++)
        if (op_jumps(&ops[i]))
            starts[i + 1] = starts[ops[i].target] = true;
    starts[count] = true;
    for (uint32_t first = 0, end = 0; first < count; first = end) {
        bool is_marked = false;
        do {
            // A branch on the line of what follows is only that instruction's guard.
            if (ops[end].kind != OP_ALU &&
                (ops[end].kind != OP_BRANCH || linker->line_of[end] != linker->line_of[end + 1]))
                is_marked |=
                    claim_slots(linker, end, ops[end].kind == OP_BRANCH ? MARK_BRANCH : MARK_EXACT);
        } while (!starts[++end]);
        for (uint32_t i = end; !is_marked && i-- > first;)
            is_marked = ops[i].kind == OP_ALU && claim_slots(linker, i, MARK_ARITHMETIC);
    }
    for (uint32_t i = count, next = count; i-- > 0;) {
        listing->marks[i].next_marked = next = listing->marks[i].kind ? i : next;
        listing->marks[i].first_slot = NOWHERE;
    }
    listing->marks[count].next_marked = count;
}

// ---- Beats

// The least that it takes. An access's own latency is known only when it has run.
static double latency_of(const Rates *rates, MachineKind kind)
{
    switch (kind) {
    case MACHINE_DOUBLE: return rates->double_latency;
    case MACHINE_SPECIAL: return rates->special_latency;
    case MACHINE_SHUFFLE: return rates->shuffle_latency;
    case MACHINE_REDUCE: return rates->reduction_latency;
    default: return rates->shared_latency;
    }
}

static int by_place(const void *a, const void *b)
{
    const Claim *x = a, *y = b;
    return x->instruction != y->instruction ? (x->instruction > y->instruction ? 1 : -1)
           : x->op != y->op                 ? (x->op > y->op ? 1 : -1)
                                            : (x->copy > y->copy) - (x->copy < y->copy);
}

static void make_beats(Linker *linker, const Rates *rates)
{
    Listing *listing = linker->listing;
    const Claim *claims = linker->claims.at;
    uint32_t claimed = 0, passage = 0;
    if (linker->claims.count)
        qsort(linker->claims.at, linker->claims.count, sizeof *claims, by_place);
    for (uint32_t at = 0; at < linker->count; at++) {
        const MachineInstruction *each = &listing->instructions[at];
        bool starts = listing->passages.at[passage].first_instruction == at;
        if (starts)
            listing->passages.at[passage++].first_beat = (uint32_t)listing->beats.count;
        if (starts || each->awaits || each->board < SCOREBOARDS ||
            (claimed < linker->claims.count && claims[claimed].instruction == at))
            LIST_PUSH(listing->pool, &listing->beats,
                      (Beat){0, (float)latency_of(rates, each->kind), 0, listing->op_of[at],
                             claimed, each->board, each->awaits});
        uint32_t beat = (uint32_t)listing->beats.count - 1;
        listing->beats.at[beat].stall += each->stall ? each->stall : 1;
        listing->beats.at[beat].cycles += 1.0f / SCHEDULERS_EACH;
        for (; claimed < linker->claims.count && claims[claimed].instruction == at; claimed++)
            LIST_PUSH(listing->pool, &listing->slots,
                      (Slot){beat, passage - 1, NOWHERE, claims[claimed].copy,
                             claims[claimed].copies, each->bytes});
    }
    listing->passages.at[passage].first_beat = (uint32_t)listing->beats.count;
    LIST_PUSH(listing->pool, &listing->beats, (Beat){.first_slot = claimed});
    while (claimed-- > 0) {
        Mark *mark = &listing->marks[claims[claimed].op];
        listing->slots.at[claimed].next = mark->first_slot;
        mark->first_slot = claimed;
    }
}

Listing *listing_of(Pool *pool, const Rates *rates, const Program *program)
{
    const Facts *facts = facts_of(pool, program);
    MachineCode code = program->machine.instructions.count
                           ? program->machine
                           : machine_code_sketch(pool, rates, program, facts);
    Listing *listing = pool_alloc(pool, sizeof *listing);
    *listing = (Listing){pool,
                         program,
                         facts,
                         code.instructions.at,
                         pool_alloc(pool, code.instructions.count * sizeof *listing->op_of),
                         pool_alloc(pool, (program->ops.count + 1) * sizeof *listing->marks)};
    Linker linker = {listing, .count = (uint32_t)code.instructions.count};
    linker.line_of = pool_alloc(&linker.scratch, program->ops.count * sizeof *linker.line_of);
    for (uint32_t i = 0; i < program->ops.count; i++)
        linker.line_of[i] = program->machine.instructions.count ? program->ops.at[i].ptx_line : i;
    index_lines(&linker);
    name_routines(&linker);
    find_passages(&linker);
    count_rounds(&linker);
    mark_operations(&linker);
    make_beats(&linker, rates);
    pool_free(&linker.scratch);
    return listing;
}
