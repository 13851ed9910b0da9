// Register allocation. PTX names a new register for nearly every result, and 32 lanes of thousands
// of them would not stay in the cache. Each register gets the span of operations over which it is
// live, and those whose spans do not meet share a number.
#include "sim/decode/decoder.h"

typedef LIST(uint32_t) Indices;

typedef struct {
    Indices uses;
    uint32_t first, last; // its span; first > last if it never appears
    bool live_at_start;
    Operand number;
} Register;

typedef struct {
    Pool pool;
    Program *program;
    Register *registers;
    Indices *jumps_to;   // for each operation
    uint32_t *live_here; // for each operation, 1 + the last register found live before it
} Allocator;

static void extend(Register *reg, uint32_t index)
{
    reg->first = index < reg->first ? index : reg->first;
    reg->last = index > reg->last ? index : reg->last;
}

static void survey(Allocator *allocator)
{
    const Program *program = allocator->program;
    for (uint32_t index = 0; index < program->ops.count; index++) {
        const Op *op = &program->ops.at[index];
        if (op_jumps(op))
            LIST_PUSH(&allocator->pool, &allocator->jumps_to[op->target], index);
        for (int i = 0; i < op->source_count; i++)
            if (op->sources[i] >= 0)
                LIST_PUSH(&allocator->pool, &allocator->registers[op->sources[i]].uses, index);
        for (int i = 0; i < op->result_count; i++)
            extend(&allocator->registers[op->results[i]], index);
    }
}

static bool writes(const Op *op, Operand reg)
{
    for (int i = 0; i < op->result_count; i++)
        if (op->results[i] == reg)
            return true;
    return false;
}

static bool falls_through(const Op *op)
{
    return op->kind != OP_JUMP && op->kind != OP_EXIT && op->kind != OP_TRAP &&
           op->kind != OP_ASSERT && op->kind != OP_UNSUPPORTED;
}

// Walks back from each use, along every path, to where the register is written.
static void find_span(Allocator *allocator, Operand name, uint32_t *stack)
{
    const Op *ops = allocator->program->ops.at;
    Register *reg = &allocator->registers[name];
    uint32_t stamp = (uint32_t)name + 1;
    size_t depth = 0;
#define VISIT(index)                                                                               \
    if (allocator->live_here[index] != stamp)                                                      \
    allocator->live_here[stack[depth++] = (index)] = stamp
    for (size_t i = 0; i < reg->uses.count; i++)
        VISIT(reg->uses.at[i]);
    while (depth > 0) {
        uint32_t index = stack[--depth];
        extend(reg, index);
        reg->live_at_start |= index == 0;
        if (index > 0 && falls_through(&ops[index - 1]) && !writes(&ops[index - 1], name))
            VISIT(index - 1);
        for (size_t i = 0; i < allocator->jumps_to[index].count; i++)
            VISIT(allocator->jumps_to[index].at[i]);
    }
}

// A number is free again only after its last use, so no result overwrites a source of its own.
static size_t assign_numbers(Allocator *allocator)
{
    Pool *pool = &allocator->pool;
    const Program *program = allocator->program;
    Indices *starting = pool_alloc(pool, program->ops.count * sizeof *starting);
    Indices *ending = pool_alloc(pool, program->ops.count * sizeof *ending);
    for (uint32_t name = 0; name < program->register_count; name++) {
        const Register *reg = &allocator->registers[name];
        if (reg->first <= reg->last) {
            LIST_PUSH(pool, &starting[reg->first], name);
            LIST_PUSH(pool, &ending[reg->last], name);
        }
    }
    Operand *unused = pool_alloc(pool, program->register_count * sizeof *unused);
    size_t unused_count = 0, numbers = 0;
    uint32_t sharing[64] = {0}; // the numbers in use that have each bit
    uint64_t in_use = 0;
    for (size_t index = 0; index < program->ops.count; index++) {
        for (size_t i = 0; i < starting[index].count; i++) {
            Operand number = unused_count ? unused[--unused_count] : (Operand)numbers++;
            allocator->registers[starting[index].at[i]].number = number;
            sharing[number & 63]++;
            in_use |= register_bit(number);
        }
        program->ops.at[index].in_use = in_use;
        for (size_t i = 0; i < ending[index].count; i++) {
            Operand number = allocator->registers[ending[index].at[i]].number;
            unused[unused_count++] = number;
            in_use &= --sharing[number & 63] ? UINT64_MAX : ~register_bit(number);
        }
    }
    return numbers;
}

static void list_starting_registers(Pool *pool, const Allocator *allocator)
{
    Program *program = allocator->program;
    StartingRegisters specials = program->starting;
    program->starting = (StartingRegisters){0};
    for (Operand name = 0; name < (Operand)program->register_count; name++) {
        const Register *reg = &allocator->registers[name];
        if (!reg->live_at_start)
            continue;
        StartingRegister start = {reg->number, NO_SPECIAL,
                                  program->ops.at[reg->uses.at[0]].origins == PTX_FROM_SUBMISSION};
        for (size_t i = 0; i < specials.count; i++)
            if (specials.at[i].reg == name)
                start.special = specials.at[i].special;
        LIST_PUSH(pool, &program->starting, start);
    }
}

static void find_spans(Allocator *allocator)
{
    Pool *pool = &allocator->pool;
    const Program *program = allocator->program;
    size_t op_count = program->ops.count;
    allocator->registers = pool_alloc(pool, program->register_count * sizeof(Register));
    allocator->jumps_to = pool_alloc(pool, op_count * sizeof(Indices));
    allocator->live_here = pool_alloc(pool, op_count * sizeof(uint32_t));
    uint32_t *stack = pool_alloc(pool, op_count * sizeof *stack);
    for (size_t name = 0; name < program->register_count; name++)
        allocator->registers[name].first = UINT32_MAX;
    survey(allocator);
    for (size_t name = 0; name < program->register_count; name++)
        find_span(allocator, (Operand)name, stack);
}

bool *program_find_unset(Pool *pool, Program *program)
{
    Allocator allocator = {.program = program};
    find_spans(&allocator);
    bool *unset = pool_alloc(pool, program->register_count * sizeof *unset);
    for (size_t name = 0; name < program->register_count; name++)
        unset[name] = allocator.registers[name].live_at_start;
    pool_free(&allocator.pool);
    return unset;
}

void program_allocate_registers(Pool *pool, Program *program)
{
    Allocator allocator = {.program = program};
    size_t op_count = program->ops.count;
    find_spans(&allocator);
    size_t numbers = assign_numbers(&allocator);
    list_starting_registers(pool, &allocator);
    for (Op *op = program->ops.at; op < program->ops.at + op_count; op++) {
        const Register *result = &allocator.registers[op->results[0]];
        op->starts_value = op->result_count && !result->live_at_start &&
                           result->first == (uint32_t)(op - program->ops.at);
        for (int i = 0; i < op->source_count; i++)
            if (op->sources[i] >= 0)
                op->sources[i] = allocator.registers[op->sources[i]].number;
        for (int i = 0; i < op->result_count; i++)
            op->results[i] = allocator.registers[op->results[i]].number;
    }
    program->register_count = numbers;
    pool_free(&allocator.pool);
}
