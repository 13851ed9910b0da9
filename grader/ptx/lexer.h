// The tokens of PTX, and its constants. Any error leaves the whole parse by a jump to `failed`.
#ifndef WARPLAB_PTX_LEXER_H
#define WARPLAB_PTX_LEXER_H

#include "ptx/ptx.h"

#include <setjmp.h>

// Of scopes and of expressions. It bounds the parser's recursion.
enum { PTX_MAX_DEPTH = 100 };

// A piece of the text.
typedef struct {
    const char *at;
    size_t length;
} Span;

typedef enum {
    TOKEN_END,
    TOKEN_WORD,      // with its dots: a name, "%tid.x", "ld.shared::cta.u32"
    TOKEN_DIRECTIVE, // up to the next dot, since ".reg.b32" is two
    TOKEN_NUMBER,
    TOKEN_STRING, // with its quotes
    TOKEN_SIGN,
} TokenKind;

typedef struct {
    const char *text;
    TokenKind kind; // of `token`, the next one to be taken
    Span token;
    size_t counted_bytes, counted_lines; // see lexer_line_at
    Pool *pool;                          // for `error`
    Error error;
    jmp_buf failed;
} Lexer;

bool span_is(Span span, const char *text);

// Makes the first token at or after `from` the next one.
void lexer_restart(Lexer *lexer, const char *from);

// These take the token and move on. `lexer_accept` does so only if it is `text`.
Span lexer_take(Lexer *lexer);
Span lexer_take_kind(Lexer *lexer, TokenKind kind, const char *description);
bool lexer_accept(Lexer *lexer, const char *text);
void lexer_expect(Lexer *lexer, const char *text);

bool lexer_at(const Lexer *lexer, const char *text);
// Moves past the next `sign`, and returns it.
Span lexer_skip_past(Lexer *lexer, const char *sign);
// Moves past "( ... )", with any parentheses inside.
void lexer_skip_parentheses(Lexer *lexer);
// Moves past "{ ... }" with no braces inside, without reading tokens.
void lexer_skip_block(Lexer *lexer);

// From 1. It counts on from the place that it was last asked about.
size_t lexer_line_at(Lexer *lexer, const char *where);
// `where` points into the text. The message is followed by `subject`, in quotes.
_Noreturn void lexer_fail(Lexer *lexer, const char *where, const char *message, Span subject);
_Noreturn void lexer_fail_expected(Lexer *lexer, const char *description);

// ---- constants.c

bool ptx_at_constant(const Lexer *lexer);
// An integer expression, or a float with its sign.
PtxOperand ptx_read_constant(Lexer *lexer);
uint64_t ptx_read_integer(Lexer *lexer);
// One number, from 0 to `most`.
size_t ptx_read_count(Lexer *lexer, size_t most);

#endif
