// Declarations of variables, parameters and registers.
#include "ptx/parser.h"

#include "base/text.h"

// The second is for the whole module: %r<N> costs N bytes for a few bytes of text.
#define MAX_VARIABLE_BYTES ((size_t)1 << 40)
#define MAX_REGISTERS ((size_t)1 << 24)

static const char *const SPACES[] = {
    [PTX_GLOBAL] = ".global", [PTX_CONST] = ".const", [PTX_SHARED] = ".shared",
    [PTX_LOCAL] = ".local",   [PTX_PARAM] = ".param",
};

static const struct {
    const char *name;
    unsigned char bits;
} TYPES[] = {
    {".pred", 1},    {".b8", 8},       {".u8", 8},          {".s8", 8},     {".b16", 16},
    {".u16", 16},    {".s16", 16},     {".f16", 16},        {".bf16", 16},  {".b32", 32},
    {".u32", 32},    {".s32", 32},     {".f32", 32},        {".f16x2", 32}, {".bf16x2", 32},
    {".b64", 64},    {".u64", 64},     {".s64", 64},        {".f64", 64},   {".b128", 128},
    {".texref", 64}, {".surfref", 64}, {".samplerref", 64},
};

typedef struct {
    unsigned char bits; // of one lane
    bool is_float;
    size_t lanes, alignment;
} Type;

static int space_at(const Lexer *lexer)
{
    for (int space = 0; space < (int)COUNT_OF(SPACES); space++)
        if (lexer_at(lexer, SPACES[space]))
            return space;
    return -1;
}

static size_t read_alignment(Lexer *lexer)
{
    Span token = lexer->token;
    size_t alignment = ptx_read_count(lexer, INT32_MAX);
    if (alignment == 0 || (alignment & (alignment - 1)) != 0)
        lexer_fail(lexer, token.at, "an alignment must be a power of two, not", token);
    return alignment;
}

static void read_scalar_type(Lexer *lexer, Type *type)
{
    for (size_t i = 0; i < COUNT_OF(TYPES); i++)
        if (lexer_accept(lexer, TYPES[i].name)) {
            type->bits = TYPES[i].bits;
            type->is_float = text_starts(TYPES[i].name, ".f");
            return;
        }
    lexer_fail_expected(lexer, "a type");
}

// type: (".align" N | ".attribute" "(" ... ")" | ".v2" | ".v4" | ".ptr" SPACE? | SCALAR)+
static Type read_type(Lexer *lexer)
{
    Type type = {.lanes = 1};
    while (lexer->kind == TOKEN_DIRECTIVE || !type.bits) {
        if (lexer_accept(lexer, ".align")) {
            type.alignment = read_alignment(lexer);
        } else if (lexer_accept(lexer, ".attribute")) {
            lexer_skip_parentheses(lexer);
        } else if (lexer_accept(lexer, ".v2")) {
            type.lanes = 2;
        } else if (lexer_accept(lexer, ".v4")) {
            type.lanes = 4;
        } else if (lexer_accept(lexer, ".ptr")) {
            // This space and alignment are those of what the parameter points to.
            if (space_at(lexer) >= 0)
                lexer_take(lexer);
            if (lexer_accept(lexer, ".align"))
                read_alignment(lexer);
        } else {
            read_scalar_type(lexer, &type);
        }
    }
    return type;
}

// variable: NAME ("[" N? "]")* ("=" initialiser)?
static PtxVariable *read_variable(Parser *parser, PtxSpace space, Type type)
{
    Lexer *lexer = &parser->lexer;
    Span name = lexer_take_kind(lexer, TOKEN_WORD, "a name");
    size_t value_bytes = (type.bits + 7u) / 8;
    PtxVariable *variable = pool_alloc(parser->pool, sizeof *variable);
    *variable = (PtxVariable){
        .name = pool_copy(parser->pool, name.at, name.length),
        .index = parser->module->variables.count,
        .space = space,
        .bytes = value_bytes * type.lanes,
        .alignment = type.alignment ? type.alignment : value_bytes * type.lanes,
    };
    while (lexer_accept(lexer, "[")) {
        uint64_t count = lexer_at(lexer, "]") ? 0 : ptx_read_integer(lexer);
        if (count && variable->bytes > MAX_VARIABLE_BYTES / count)
            lexer_fail(lexer, name.at, "this array is too large:", name);
        variable->bytes *= count;
        lexer_expect(lexer, "]");
    }
    LIST_PUSH(parser->pool, &parser->module->variables, variable);
    scope_bind(parser, name, 0, (PtxOperand){PTX_VARIABLE, .variable = variable});

    if (lexer_accept(lexer, "=")) {
        ptx_read_initialiser(parser, variable, value_bytes, type.is_float);
        if (variable->bytes == 0)
            variable->bytes = variable->initial_bytes;
        if (variable->initial_bytes > variable->bytes)
            lexer_fail(lexer, name.at, "too many initial values for", name);
    }
    return variable;
}

bool ptx_at_variable(const Parser *parser)
{
    return space_at(&parser->lexer) >= 0;
}

// parameter: ".param" type variable
PtxVariable *ptx_read_parameter(Parser *parser)
{
    lexer_expect(&parser->lexer, ".param");
    return read_variable(parser, PTX_PARAM, read_type(&parser->lexer));
}

// variables: SPACE type variable ("," variable)* ";"
void ptx_read_variables(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    PtxSpace space = (PtxSpace)space_at(lexer);
    lexer_take(lexer);
    Type type = read_type(lexer);
    do {
        const PtxVariable *variable = read_variable(parser, space, type);
        if (parser->function)
            LIST_PUSH(parser->pool, &parser->function->variables, variable);
    } while (lexer_accept(lexer, ","));
    lexer_expect(lexer, ";");
}

static void declare_registers(Parser *parser, Span name, size_t range, Type type)
{
    if (type.lanes > 1) {
        const char *copy = pool_copy(parser->pool, name.at, name.length);
        scope_bind(parser, name, range, (PtxOperand){PTX_OTHER, .name = copy});
        return;
    }
    PtxFunction *function = parser->function;
    size_t count = range ? range : 1;
    parser->register_total += count;
    if (parser->register_total > MAX_REGISTERS)
        lexer_fail(&parser->lexer, name.at, "too many registers at", name);
    scope_bind(parser, name, range, (PtxOperand){PTX_REGISTER, .index = function->registers.count});
    for (size_t i = 0; i < count; i++)
        LIST_PUSH(parser->pool, &function->registers, type.bits);
}

// registers: type NAME ("<" N ">")? ("," NAME ("<" N ">")?)* ";"
void ptx_read_registers(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    Type type = read_type(lexer);
    do {
        Span name = lexer_take_kind(lexer, TOKEN_WORD, "a register's name");
        if (lexer_accept(lexer, "<")) {
            size_t range = ptx_read_count(lexer, MAX_REGISTERS);
            lexer_expect(lexer, ">");
            if (range)
                declare_registers(parser, name, range, type);
        } else {
            declare_registers(parser, name, 0, type);
        }
    } while (lexer_accept(lexer, ","));
    lexer_expect(lexer, ";");
}
