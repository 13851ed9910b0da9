// Numbers, and the integer expressions that inline assembly makes of them. Arithmetic wraps.
#include "ptx/lexer.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { WARP_SIZE = 32 };

static const struct {
    const char *sign;
    int precedence;
} OPERATORS[] = {
    {"|", 1}, {"^", 2}, {"&", 3}, {"<<", 4}, {">>", 4}, {"+", 5}, {"-", 5}, {"*", 6}, {"/", 6},
};

static PtxOperand read_expression(Lexer *lexer, int weakest, int depth);

static PtxOperand read_number(Lexer *lexer)
{
    Span token = lexer_take_kind(lexer, TOKEN_NUMBER, "a number");
    int prefix = token.at[0] == '0' && token.length > 2 ? tolower((unsigned char)token.at[1]) : 0;
    PtxOperand number = {.kind = PTX_INTEGER};
    char *end = NULL;
    errno = 0;
    if ((prefix == 'f' && token.length == 10) || (prefix == 'd' && token.length == 18)) {
        number.kind = prefix == 'f' ? PTX_FLOAT32 : PTX_FLOAT64;
        number.bits = strtoull(token.at + 2, &end, 16);
    } else if (prefix != 'x' && strcspn(token.at, ".eE,;\n") < token.length) {
        double value = strtod(token.at, &end);
        number.kind = PTX_FLOAT64;
        memcpy(&number.bits, &value, sizeof value);
    } else {
        number.bits = prefix == 'b' ? strtoull(token.at + 2, &end, 2) : strtoull(token.at, &end, 0);
        end += *end == 'U';
    }
    if (end != token.at + token.length || (errno && number.kind == PTX_INTEGER))
        lexer_fail(lexer, token.at, "cannot read the number", token);
    return number;
}

static uint64_t integer_of(Lexer *lexer, PtxOperand value)
{
    if (value.kind != PTX_INTEGER)
        lexer_fail(lexer, lexer->token.at, "expected an integer, not a float, before",
                   lexer->token);
    return value.bits;
}

// unary: ("-" | "+" | "~") unary | "(" expression ")" | "WARP_SZ" | NUMBER
static PtxOperand read_unary(Lexer *lexer, int depth)
{
    if (depth > PTX_MAX_DEPTH)
        lexer_fail(lexer, lexer->token.at, "an expression nests too deeply at", lexer->token);
    if (lexer_accept(lexer, "+"))
        return read_unary(lexer, depth + 1);
    if (lexer_accept(lexer, "-")) {
        PtxOperand value = read_unary(lexer, depth + 1);
        uint64_t sign_bit = UINT64_C(1) << (value.kind == PTX_FLOAT32 ? 31 : 63);
        value.bits = value.kind == PTX_INTEGER ? -value.bits : value.bits ^ sign_bit;
        return value;
    }
    if (lexer_accept(lexer, "~"))
        return (PtxOperand){PTX_INTEGER, .bits = ~integer_of(lexer, read_unary(lexer, depth + 1))};
    if (lexer_accept(lexer, "(")) {
        PtxOperand value = read_expression(lexer, 1, depth + 1);
        lexer_expect(lexer, ")");
        return value;
    }
    if (lexer_accept(lexer, "WARP_SZ"))
        return (PtxOperand){PTX_INTEGER, .bits = WARP_SIZE};
    return read_number(lexer);
}

static uint64_t apply(Lexer *lexer, Span sign, uint64_t a, uint64_t b)
{
    switch (*sign.at) {
    case '|': return a | b;
    case '^': return a ^ b;
    case '&': return a & b;
    case '+': return a + b;
    case '-': return a - b;
    case '*': return a * b;
    case '<': return b < 64 ? a << b : 0;
    }
    // With the top bit set, the result would depend on signedness, which is not tracked.
    if (a > INT64_MAX || b > INT64_MAX || (*sign.at == '/' ? b == 0 : b >= 64))
        lexer_fail(lexer, sign.at, "an operand is out of range for", sign);
    return *sign.at == '/' ? a / b : a >> b;
}

static int precedence_at(const Lexer *lexer)
{
    for (size_t i = 0; i < COUNT_OF(OPERATORS); i++)
        if (lexer_at(lexer, OPERATORS[i].sign))
            return OPERATORS[i].precedence;
    return 0;
}

// expression: unary (OPERATOR unary)*
static PtxOperand read_expression(Lexer *lexer, int weakest, int depth)
{
    PtxOperand value = read_unary(lexer, depth);
    for (int precedence; (precedence = precedence_at(lexer)) >= weakest;) {
        uint64_t left = integer_of(lexer, value);
        Span sign = lexer_take(lexer);
        uint64_t right = integer_of(lexer, read_expression(lexer, precedence + 1, depth + 1));
        value.bits = apply(lexer, sign, left, right);
    }
    return value;
}

bool ptx_at_constant(const Lexer *lexer)
{
    return lexer->kind == TOKEN_NUMBER || lexer_at(lexer, "WARP_SZ") ||
           (lexer->kind == TOKEN_SIGN && strchr("+-~(", *lexer->token.at));
}

PtxOperand ptx_read_constant(Lexer *lexer)
{
    return read_expression(lexer, 1, 0);
}

uint64_t ptx_read_integer(Lexer *lexer)
{
    return integer_of(lexer, ptx_read_constant(lexer));
}

size_t ptx_read_count(Lexer *lexer, size_t most)
{
    Span token = lexer->token;
    uint64_t count = integer_of(lexer, read_number(lexer));
    if (count > most)
        lexer_fail(lexer, token.at, "this number is too large:", token);
    return count;
}
