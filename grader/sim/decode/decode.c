// Flattens a kernel into a Program: walks its functions, and resolves their branches and guards.
#include "base/text.h"
#include "sim/card.h"
#include "sim/decode/decoder.h"

#include <string.h>

enum { MAX_OPS = 500000, MAX_INLINED_SIZE = 4 * MAX_OPS, MAX_LOCAL_BYTES = 65536 };

void refuse(Decoder *decoder, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!decoder->refusal)
        decoder->refusal = pool_vformat(decoder->pool, format, arguments);
    va_end(arguments);
}

size_t emit(Decoder *decoder, Op op)
{
    if (decoder->program->ops.count >= MAX_OPS)
        refuse(decoder, "a kernel of over %d instructions", MAX_OPS);
    op.site = decoder->current.site;
    op.ptx_line = decoder->current.ptx_line;
    op.origins = decoder->current.origins;
    op.features = decoder->current.features;
    op.text = op.text ? op.text : decoder->current.text;
    for (int i = op.source_count; i < MAX_SOURCES; i++)
        op.sources[i] = constant(decoder, 0);
    LIST_PUSH(&decoder->scratch, &decoder->program->ops, op);
    return decoder->program->ops.count - 1;
}

void land_here(Decoder *decoder, size_t jump)
{
    decoder->program->ops.at[jump].target = (uint32_t)decoder->program->ops.count;
}

size_t emit_branch(Decoder *decoder, Operand predicate, bool negated)
{
    return emit(decoder,
                (Op){OP_BRANCH, .source_count = 1, .sources = {predicate}, .negated = negated});
}

typedef struct {
    size_t op, instruction;
} Jump;

typedef LIST(Jump) Jumps;

// Only branches keep their guard: any other guarded instruction is branched around.
static void decode_guarded(Decoder *decoder, const PtxInstruction *instruction, Jumps *jumps)
{
    PtxOperand guard = instruction->guard;
    guard.negated = false;
    Operand predicate = instruction->guarded ? source_operand(decoder, &guard, ALU_BITS) : 0;
    bool has_label =
        instruction->operands.count == 1 && instruction->operands.at[0].kind == PTX_LABEL;
    if (ptx_opcode_is(instruction->opcode, "ret") ||
        (ptx_opcode_is(instruction->opcode, "bra") && has_label)) {
        Jump jump = {instruction->guarded
                         ? emit_branch(decoder, predicate, instruction->guard.negated)
                         : emit(decoder, (Op){OP_JUMP}),
                     has_label ? instruction->operands.at[0].index
                               : decoder->frame->function->instructions.count};
        LIST_PUSH(&decoder->scratch, jumps, jump);
        return;
    }
    size_t skip =
        instruction->guarded ? emit_branch(decoder, predicate, !instruction->guard.negated) : 0;
    size_t first = decoder->program->ops.count;
    decoder->current.features = ptx_instruction_features(instruction, decoder->current.origins) &
                                ~(unsigned)PTX_SHARED_MEMORY;
    decoder->current.failed = false;
    if (ptx_opcode_is(instruction->opcode, "call"))
        decode_call(decoder, instruction);
    else
        decode_instruction(decoder, instruction);
    if (decoder->current.failed) {
        decoder->program->ops.count = first;
        emit(decoder, (Op){OP_UNSUPPORTED, .text = pool_format(decoder->pool, "the instruction %s",
                                                               decoder->current.text)});
    }
    if (instruction->guarded)
        land_here(decoder, skip);
}

void decode_function(Decoder *decoder, const PtxFunction *function, size_t local_start)
{
    Program *program = decoder->program;
    // Copies can double with each level of calls, even those that add no operation.
    decoder->inlined_size +=
        function->instructions.count + function->registers.count + function->variables.count;
    if (decoder->inlined_size > MAX_INLINED_SIZE)
        refuse(decoder, "a kernel of over %d instructions and registers", MAX_INLINED_SIZE);
    if (decoder->refusal)
        return;
    Frame frame = {function, decoder->frame, (Operand)program->register_count, local_start};
    program->register_count += function->registers.count;
    for (size_t i = 0; i < function->variables.count; i++) {
        const PtxVariable *variable = function->variables.at[i];
        if (variable->space == PTX_LOCAL)
            place_local(decoder, variable, &frame.variables_end);
        else if (variable->space == PTX_PARAM)
            decoder->placements[variable->index] = (Placement){0};
    }
    frame.parameters_end = frame.variables_end;
    // cppcheck-suppress autoVariables ; the caller's frame is put back below
    decoder->frame = &frame;
    if (frame.caller)
        recursion_enter(decoder, &frame);

    unsigned caller_origins = decoder->current.origins;
    size_t count = function->instructions.count;
    uint32_t *starts = pool_alloc(&decoder->scratch, (count + 1) * sizeof *starts);
    Jumps jumps = {0};
    for (size_t i = 0; i < count && !decoder->refusal; i++) {
        const PtxInstruction *instruction = &function->instructions.at[i];
        starts[i] = (uint32_t)program->ops.count;
        if (instruction->place.line)
            decoder->current.site = (Site){instruction->place.file, instruction->place.line};
        decoder->current.origins = ptx_origins_within(instruction->place.origins, caller_origins);
        decoder->current.ptx_line = instruction->ptx_line;
        decoder->current.features = 0;
        decoder->current.text = instruction->opcode;
        if (i + 1 < count ||
            !ptx_opcode_is(instruction->opcode, "ret")) // a last return goes nowhere
            decode_guarded(decoder, instruction, &jumps);
    }
    starts[count] = (uint32_t)program->ops.count;
    for (size_t i = 0; i < jumps.count; i++)
        program->ops.at[jumps.at[i].op].target = starts[jumps.at[i].instruction];
    recursion_leave(decoder, &frame);
    decoder->frame = frame.caller;
}

static void place_parameters(Decoder *decoder)
{
    Program *program = decoder->program;
    for (size_t i = 0; i < decoder->kernel->params.count; i++) {
        const PtxVariable *variable = decoder->kernel->params.at[i];
        place_local(decoder, variable, &program->parameter_bytes);
        LIST_PUSH(decoder->pool, &program->parameters,
                  (Parameter){(uint32_t)decoder->placements[variable->index].address,
                              (uint32_t)variable->bytes});
    }
}

static void finish(Decoder *decoder)
{
    Program *program = decoder->program;
    skew_shared_variables(decoder);
    promote_parameters(decoder);
    if (!decoder->spec->literal)
        simplify(decoder);
    program_find_uses(program);
    program_allocate_registers(decoder->pool, program);
    size_t bytes = program->ops.count * sizeof(Op);
    program->ops.at = memcpy(pool_alloc(decoder->pool, bytes), program->ops.at, bytes);
}

Error program_decode(Pool *pool, const DecodeSpec *spec, const PtxFunction *kernel,
                     Program *program)
{
    *program = (Program){kernel->name, .is_optimised = !spec->module->is_debug};
    Decoder decoder = {pool, .spec = spec, .kernel = kernel, .program = program};
    decoder.placements =
        pool_alloc(&decoder.scratch, spec->module->variables.count * sizeof(Placement));
    decoder.carry = new_register(&decoder);
    LIST_PUSH(&decoder.scratch, &decoder.escapes, true); // 0 is no parameter's number
    LIST_PUSH(pool, &program->shared, (SharedVariable){"", 0});
    LIST_PUSH(pool, &program->shared, (SharedVariable){"", RESERVED_SHARED_BYTES});
    place_parameters(&decoder);
    decode_function(&decoder, kernel, program->parameter_bytes);
    emit(&decoder, (Op){OP_EXIT});
    if (decoder.stack_bytes > program->local_bytes)
        program->local_bytes = decoder.stack_bytes;
    if (program->local_bytes > MAX_LOCAL_BYTES)
        refuse(&decoder, "a kernel with %zu bytes of local memory", program->local_bytes);
    if (!decoder.refusal)
        finish(&decoder);
    pool_free(&decoder.scratch);
    return decoder.refusal;
}
