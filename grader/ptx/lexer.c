// Cuts PTX into tokens, one at a time. Lines are counted only when there is an error to report.
#include "ptx/lexer.h"

#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum { MAX_QUOTED_BYTES = 120 };

bool span_is(Span span, const char *text)
{
    return strncmp(span.at, text, span.length) == 0 && text[span.length] == '\0';
}

size_t lexer_line_at(Lexer *lexer, const char *where)
{
    if (where < lexer->text + lexer->counted_bytes)
        lexer->counted_bytes = lexer->counted_lines = 0;
    for (; lexer->text + lexer->counted_bytes < where; lexer->counted_bytes++)
        lexer->counted_lines += lexer->text[lexer->counted_bytes] == '\n';
    return lexer->counted_lines + 1;
}

void lexer_fail(Lexer *lexer, const char *where, const char *message, Span subject)
{
    size_t line = lexer_line_at(lexer, where);
    size_t length = subject.length < MAX_QUOTED_BYTES ? subject.length : MAX_QUOTED_BYTES;
    const char *quoted = text_clean(lexer->pool, subject.at, length);
    lexer->error =
        length ? pool_format(lexer->pool, "line %zu of the PTX: %s '%s'", line, message, quoted)
               : pool_format(lexer->pool, "line %zu of the PTX: %s the end", line, message);
    longjmp(lexer->failed, 1);
}

void lexer_fail_expected(Lexer *lexer, const char *description)
{
    const char *message = pool_format(lexer->pool, "expected %s but found", description);
    lexer_fail(lexer, lexer->token.at, message, lexer->token);
}

static const char *skip_blanks(Lexer *lexer, const char *at)
{
    for (;;) {
        if (isspace((unsigned char)*at)) {
            at++;
        } else if (at[0] == '/' && at[1] == '/') {
            at += strcspn(at, "\n");
        } else if (at[0] == '/' && at[1] == '*') {
            const char *end = strstr(at + 2, "*/");
            if (end)
                at = end + 2;
            else
                lexer_fail(lexer, at, "nothing closes", (Span){at, 2});
        } else {
            return at;
        }
    }
}

static bool is_name_character(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$';
}

static const char *end_of_word(const char *at, bool with_dots)
{
    for (;;) {
        if (is_name_character(*at) || (with_dots && *at == '.'))
            at++;
        else if (at[0] == ':' && at[1] == ':')
            at += 2;
        else
            return at;
    }
}

static const char *end_of_number(const char *start)
{
    const char *end = end_of_word(start, true);
    bool ends_in_exponent =
        start + strspn(start, "0123456789.") == end - 1 && tolower((unsigned char)end[-1]) == 'e';
    return ends_in_exponent && (*end == '+' || *end == '-') ? end_of_word(end + 1, false) : end;
}

static const char *end_of_string(Lexer *lexer, const char *start)
{
    const char *at = start + 1;
    for (; *at != '"'; at += at[0] == '\\' && at[1] ? 2 : 1)
        if (*at == '\0' || *at == '\n')
            lexer_fail(lexer, start, "nothing closes", (Span){start, 1});
    return at + 1;
}

void lexer_restart(Lexer *lexer, const char *from)
{
    const char *at = skip_blanks(lexer, from), *end = at;
    if (*at == '\0') {
        lexer->kind = TOKEN_END;
    } else if (isdigit((unsigned char)at[*at == '.'])) {
        lexer->kind = TOKEN_NUMBER;
        end = end_of_number(at);
    } else if (is_name_character(at[*at == '%'])) {
        lexer->kind = TOKEN_WORD;
        end = end_of_word(at + 1, true);
    } else if (*at == '.') {
        lexer->kind = TOKEN_DIRECTIVE;
        end = end_of_word(at + 1, false);
    } else if (*at == '"') {
        lexer->kind = TOKEN_STRING;
        end = end_of_string(lexer, at);
    } else {
        lexer->kind = TOKEN_SIGN;
        end = at + ((*at == '<' || *at == '>') && at[1] == *at ? 2 : 1);
    }
    lexer->token = (Span){at, (size_t)(end - at)};
}

Span lexer_take(Lexer *lexer)
{
    Span token = lexer->token;
    lexer_restart(lexer, token.at + token.length);
    return token;
}

Span lexer_take_kind(Lexer *lexer, TokenKind kind, const char *description)
{
    if (lexer->kind != kind)
        lexer_fail_expected(lexer, description);
    return lexer_take(lexer);
}

bool lexer_at(const Lexer *lexer, const char *text)
{
    return *lexer->token.at == *text && span_is(lexer->token, text);
}

bool lexer_accept(Lexer *lexer, const char *text)
{
    if (!lexer_at(lexer, text))
        return false;
    lexer_take(lexer);
    return true;
}

void lexer_expect(Lexer *lexer, const char *text)
{
    if (!lexer_accept(lexer, text))
        lexer_fail_expected(lexer, pool_format(lexer->pool, "'%s'", text));
}

Span lexer_skip_past(Lexer *lexer, const char *sign)
{
    while (lexer->kind != TOKEN_END && !lexer_at(lexer, sign))
        lexer_take(lexer);
    Span token = lexer->token;
    lexer_expect(lexer, sign);
    return token;
}

void lexer_skip_block(Lexer *lexer)
{
    if (!lexer_at(lexer, "{"))
        lexer_fail_expected(lexer, "'{'");
    const char *at = lexer->token.at;
    // A debug section's comments spell out its bytes, so they can hold a brace.
    while (*at && *at != '}') {
        at = *at == '"' ? end_of_string(lexer, at) : at + 1;
        at = skip_blanks(lexer, at + strcspn(at, "}/\""));
    }
    lexer_restart(lexer, at);
    lexer_expect(lexer, "}");
}

void lexer_skip_parentheses(Lexer *lexer)
{
    lexer_expect(lexer, "(");
    for (size_t open = 1; open; lexer_take(lexer)) {
        if (lexer->kind == TOKEN_END)
            lexer_fail_expected(lexer, "')'");
        open += lexer_at(lexer, "(");
        open -= lexer_at(lexer, ")");
    }
}
