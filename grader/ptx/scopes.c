// What each name stands for. Bindings form a stack, and an inner one hides an outer one.
#include "ptx/parser.h"

#include <ctype.h>

enum { MAX_RANGE_DIGITS = 9 };

static Table *table_of(Parser *parser, const Binding *binding)
{
    return binding->range ? &parser->ranges : &parser->names;
}

// `number` is a value from one of the tables.
static bool is_in_this_scope(const Parser *parser, size_t number)
{
    return number > parser->scopes[parser->depth].bindings;
}

void scope_open(Parser *parser)
{
    Lexer *lexer = &parser->lexer;
    if (++parser->depth == PTX_MAX_DEPTH)
        lexer_fail(lexer, lexer->token.at, "braces nest too deeply at", lexer->token);
    parser->scopes[parser->depth].bindings = parser->bindings.count;
    parser->scopes[parser->depth].label_uses = parser->label_uses.count;
}

static void resolve_label_uses(Parser *parser)
{
    size_t kept = parser->scopes[parser->depth].label_uses;
    for (size_t i = kept; i < parser->label_uses.count; i++) {
        LabelUse use = parser->label_uses.at[i];
        size_t number = table_get(&parser->names, use.name);
        const Binding *binding =
            is_in_this_scope(parser, number) ? &parser->bindings.at[number - 1] : NULL;
        if (binding && (binding->meaning.kind == PTX_LABEL || binding->meaning.kind == PTX_OTHER))
            *use.operand = binding->meaning;
        else if (parser->depth > 1)
            parser->label_uses.at[kept++] = use;
        else
            lexer_fail(&parser->lexer, use.name.at, "nothing declares", use.name);
    }
    parser->label_uses.count = kept;
}

void scope_close(Parser *parser)
{
    resolve_label_uses(parser);
    while (is_in_this_scope(parser, parser->bindings.count)) {
        const Binding *binding = &parser->bindings.at[--parser->bindings.count];
        table_set(&parser->scratch, table_of(parser, binding), binding->name, binding->hidden);
    }
    parser->depth--;
}

void scope_bind(Parser *parser, Span name, size_t range, PtxOperand meaning)
{
    Binding binding = {name, meaning, range};
    Table *table = table_of(parser, &binding);
    binding.hidden = table_get(table, name);
    if (is_in_this_scope(parser, binding.hidden))
        lexer_fail(&parser->lexer, name.at, "a second declaration of", name);
    // LIST_PUSH would copy the whole stack each time that it climbs back to a power of two.
    if (parser->bindings.count == parser->binding_slots) {
        LIST_PUSH(&parser->scratch, &parser->bindings, binding);
        parser->binding_slots++;
    } else {
        parser->bindings.at[parser->bindings.count++] = binding;
    }
    table_set(&parser->scratch, table, name, parser->bindings.count);
}

bool scope_find(const Parser *parser, Span name, PtxOperand *meaning)
{
    size_t innermost = table_get(&parser->names, name), member = 0;

    // %r12 can also be member 2 of the range %r1, or member 12 of %r.
    size_t suffix = 0, weight = 1;
    for (size_t digits = 1; digits < name.length && digits <= MAX_RANGE_DIGITS; digits++) {
        Span prefix = {name.at, name.length - digits};
        char digit = name.at[prefix.length];
        if (!isdigit((unsigned char)digit))
            break;
        suffix += weight * (size_t)(digit - '0');
        weight *= 10;
        size_t number = digit == '0' && digits > 1 ? 0 : table_get(&parser->ranges, prefix);
        while (number && suffix >= parser->bindings.at[number - 1].range)
            number = parser->bindings.at[number - 1].hidden;
        if (number > innermost) {
            innermost = number;
            member = suffix;
        }
    }
    if (!innermost)
        return false;
    *meaning = parser->bindings.at[innermost - 1].meaning;
    meaning->index += member;
    return true;
}
