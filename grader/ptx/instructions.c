// Instructions, their operands, and labels.
#include "ptx/parser.h"

#include "base/text.h"

#include <string.h>

static PtxOperand named(Parser *parser, PtxOperandKind kind, Span name)
{
    return (PtxOperand){kind, .name = pool_copy(parser->pool, name.at, name.length)};
}

// What is not a register, variable or function may be a label, even of a scope that hides a known
// one, so it waits for its scope to close. Until then its `name` points into the text.
static PtxOperand unresolved(Span name)
{
    return (PtxOperand){PTX_LABEL, .name = name.at, .index = name.length};
}

static PtxOperand read_name(Parser *parser)
{
    Span name = lexer_take_kind(&parser->lexer, TOKEN_WORD, "an operand");
    if (span_is(name, "_"))
        return (PtxOperand){PTX_SINK};
    const char *dot = memchr(name.at, '.', name.length);
    Span stem = {name.at, dot ? (size_t)(dot - name.at) : name.length};
    PtxOperand meaning;
    if (!scope_find(parser, stem, &meaning))
        return *name.at == '%' ? named(parser, PTX_SPECIAL, name) : unresolved(name);
    if (dot)
        return named(parser, PTX_OTHER, name);
    return meaning.kind == PTX_LABEL || meaning.kind == PTX_OTHER ? unresolved(name) : meaning;
}

// predicate: "!"? NAME
static PtxOperand read_predicate(Parser *parser)
{
    bool negated = lexer_accept(&parser->lexer, "!");
    Span name = parser->lexer.token;
    PtxOperand predicate = read_name(parser);
    if (predicate.kind != PTX_REGISTER)
        lexer_fail(&parser->lexer, name.at, "no register is named", name);
    predicate.negated = negated;
    return predicate;
}

// simple: constant | predicate | NAME | VARIABLE ("+" | "-") N
static PtxOperand read_simple(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    if (ptx_at_constant(lexer))
        return ptx_read_constant(lexer);
    if (lexer_at(lexer, "!"))
        return read_predicate(parser);
    PtxOperand operand = read_name(parser);
    if (operand.kind == PTX_VARIABLE && ptx_at_constant(lexer))
        operand.bits = ptx_read_integer(lexer);
    return operand;
}

// items: (simple ("," simple)*)? CLOSER
static PtxOperand read_items(Parser *parser, PtxOperandKind kind, const char *closer)
{
    PtxOperand group = {kind};
    while (!lexer_accept(&parser->lexer, closer)) {
        if (group.items.count)
            lexer_expect(&parser->lexer, ",");
        PtxOperand item = read_simple(parser);
        LIST_PUSH(parser->pool, &group.items, item);
    }
    if (kind == PTX_VECTOR && group.items.count == 0)
        lexer_fail(&parser->lexer, parser->lexer.token.at, "a vector is empty before",
                   parser->lexer.token);
    return group;
}

// address: "[" (constant | NAME (("+" | "-") N)?) "]" | "[" NAME "," ... "]"
static PtxOperand read_address(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    const char *start = lexer_take(lexer).at;
    Span first = lexer->token;
    PtxOperand base = ptx_at_constant(lexer) ? ptx_read_constant(lexer) : read_name(parser);
    if (lexer_at(lexer, ",")) {
        const char *end = lexer_skip_past(lexer, "]").at + 1;
        return named(parser, PTX_OTHER, (Span){start, (size_t)(end - start)});
    }
    if (base.kind != PTX_REGISTER && base.kind != PTX_VARIABLE && base.kind != PTX_INTEGER)
        lexer_fail(lexer, first.at, "no register or variable is named", first);
    PtxOperand address = {PTX_ADDRESS};
    LIST_PUSH(parser->pool, &address.items, base);
    if (ptx_at_constant(lexer))
        address.bits = ptx_read_integer(lexer);
    lexer_expect(lexer, "]");
    return address;
}

// operand: address | "(" items | (simple | "{" items) ("|" simple)?
static PtxOperand read_operand(Parser *parser, const char *opcode)
{
    Lexer *lexer = &parser->lexer;
    if (lexer_at(lexer, "["))
        return read_address(parser);
    if (ptx_opcode_has(opcode, "call") && lexer_accept(lexer, "("))
        return read_items(parser, PTX_LIST, ")");
    if (ptx_opcode_has(opcode, "bra"))
        return unresolved(lexer_take_kind(lexer, TOKEN_WORD, "a label"));
    PtxOperand first =
        lexer_accept(lexer, "{") ? read_items(parser, PTX_VECTOR, "}") : read_simple(parser);
    if (!lexer_accept(lexer, "|"))
        return first;
    PtxOperand second = read_simple(parser), pair = {PTX_PAIR};
    LIST_PUSH(parser->pool, &pair.items, first);
    LIST_PUSH(parser->pool, &pair.items, second);
    return pair;
}

// The operands must have stopped moving.
static void note_label_uses(Parser *parser, PtxOperand *operands, size_t count)
{
    for (PtxOperand *operand = operands; count--; operand++) {
        if (operand->kind == PTX_LABEL)
            LIST_PUSH(&parser->scratch, &parser->label_uses,
                      (LabelUse){{operand->name, operand->index}, operand});
        note_label_uses(parser, operand->items.at, operand->items.count);
    }
}

// label: NAME ":" ((".callprototype" | ".branchtargets" | ".calltargets") ... ";")?
static void define_label(Parser *parser, Span name)
{
    Lexer *lexer = &parser->lexer;
    PtxOperand meaning = {PTX_LABEL, .index = parser->function->instructions.count};
    if (lexer_at(lexer, ".callprototype") || lexer_at(lexer, ".branchtargets") ||
        lexer_at(lexer, ".calltargets")) {
        lexer_skip_past(lexer, ";");
        meaning = named(parser, PTX_OTHER, name);
    }
    scope_bind(parser, name, 0, meaning);
}

// Inline assembly may put spaces between the parts of an opcode.
static const char *read_opcode(Parser *parser, Span first)
{
    if (parser->lexer.kind != TOKEN_DIRECTIVE)
        return pool_copy(parser->pool, first.at, first.length);
    Strings parts = {0};
    for (Span part = first;; part = lexer_take(&parser->lexer)) {
        LIST_PUSH(&parser->scratch, &parts, pool_copy(&parser->scratch, part.at, part.length));
        if (parser->lexer.kind != TOKEN_DIRECTIVE)
            return text_join(parser->pool, parts, "");
    }
}

// statement: label | ("@" predicate)? OPCODE (operand ("," operand)*)? ";"
void ptx_read_statement(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    PtxInstruction instruction = {.place = places_current(parser),
                                  .ptx_line = (uint32_t)lexer_line_at(lexer, lexer->token.at)};
    instruction.guarded = lexer_accept(lexer, "@");
    if (instruction.guarded)
        instruction.guard = read_predicate(parser);
    Span word = lexer_take_kind(lexer, TOKEN_WORD, "an instruction");
    if (!instruction.guarded && lexer_accept(lexer, ":")) {
        define_label(parser, word);
        return;
    }
    instruction.opcode = read_opcode(parser, word);
    if (!lexer_at(lexer, ";")) {
        do {
            PtxOperand operand = read_operand(parser, instruction.opcode);
            LIST_PUSH(parser->pool, &instruction.operands, operand);
        } while (lexer_accept(lexer, ","));
    }
    lexer_expect(lexer, ";");
    note_label_uses(parser, instruction.operands.at, instruction.operands.count);
    LIST_PUSH(parser->pool, &parser->function->instructions, instruction);
}
