// A call's values in aligned columns: a row for each input, and for each output the expected values
// above the submission's.
#include "base/text.h"
#include "course/tasks.h"
#include "judge/values.h"
#include "judge/verdict.h"

#include <string.h>

enum { LINE_WIDTH = 88, BRIEF_ELEMENTS = 8, WHOLE_ELEMENTS = 4096, LEAD_IN = 3 };

typedef struct {
    const char *label;
    const Slot *slot;
    const void *values; // NULL for a row of indices
} Row;

typedef LIST(Row) Rows;

static const char *cell(Pool *pool, const Row *row, size_t element)
{
    if (!row->values)
        return pool_format(pool, "[%zu]", element);
    Strings values = {0};
    size_t width = slot_width(row->slot);
    for (size_t i = 0; i < width; i++)
        LIST_PUSH(pool, &values,
                  value_text(pool, row->values, element * width + i, row->slot->arg->type));
    return width == 1 ? values.at[0] : pool_format(pool, "(%s)", text_join(pool, values, ", "));
}

// All rows have the same number of elements. Shows those from `from` to `to`, wrapped.
static void print_table(Pool *pool, FILE *out, Rows rows, int label_width, size_t from, size_t to)
{
    size_t width = 0, elements = rows.at[0].slot->elements;
    for (size_t r = 0; r < rows.count; r++)
        for (size_t i = from; i < to; i++) {
            size_t length = strlen(cell(pool, &rows.at[r], i));
            width = length > width ? length : width;
        }
    size_t room = (size_t)(LINE_WIDTH - label_width), per_line = room / (width + 2);
    per_line += per_line == 0;
    for (size_t start = from; start < to; start += per_line)
        for (size_t r = elements == 1; r < rows.count; r++) {
            fprintf(out, "%-*s", label_width, rows.at[r].label);
            for (size_t i = start; i < to && i < start + per_line; i++)
                fprintf(out, "  %*s", (int)width, cell(pool, &rows.at[r], i));
            fputc('\n', out);
        }
    if (to - from < elements)
        fprintf(out, "%-*s  (%zu of %zu elements)\n", label_width, "", to - from, elements);
}

static void add_rows(Pool *pool, const Slot *slot, Rows *rows)
{
    const char *name = slot->arg->name;
    if (slot->input)
        LIST_PUSH(pool, rows, (Row){name, slot, slot->input});
    if (slot->expected)
        LIST_PUSH(pool, rows, (Row){pool_format(pool, "%s expected", name), slot, slot->expected});
    if (slot->output)
        LIST_PUSH(pool, rows, (Row){pool_format(pool, "%s yours", name), slot, slot->output});
}

// Arrays of one length share a table. It starts a little before its first wrong element.
static void print_arrays(Pool *pool, FILE *out, const Call *call, int first, int label_width,
                         size_t shown)
{
    size_t elements = call->slots[first].elements, from = 0;
    Rows rows = {0};
    LIST_PUSH(pool, &rows, (Row){"", &call->slots[first], NULL});
    for (const Slot *slot = call->slots; slot < call->slots + call->slot_count; slot++) {
        if (slot->elements != elements || (!slot->input && !arg_is_output(slot->arg)))
            continue;
        if (slot < call->slots + first)
            return;
        add_rows(pool, slot, &rows);
        size_t wrong = slot->expected && slot->output
                           ? slot_first_difference(call, slot, 0) / slot_width(slot)
                           : elements;
        if (wrong < elements && wrong >= shown && !from)
            from = wrong - LEAD_IN;
    }
    if (rows.count > 1)
        print_table(pool, out, rows, label_width, from,
                    from + shown < elements ? from + shown : elements);
}

char *call_listing(Pool *pool, const Call *call, bool whole)
{
    int label_width = 0;
    for (int i = 0; i < call->slot_count; i++) {
        const LabArg *arg = call->slots[i].arg;
        int width = (int)(strlen(arg->name) + (arg_is_output(arg) ? strlen(" expected") : 0));
        label_width = width > label_width ? width : label_width;
    }
    Pool cells = {0};
    Text text;
    FILE *out = text_open(&text);
    for (int i = 0; i < call->slot_count && whole; i++)
        if (call->slots[i].arg->role == LAB_INT)
            fprintf(out, "%-*s  %d\n", label_width, call->slots[i].arg->name, call->slots[i].value);
    for (int i = 0; i < call->slot_count; i++)
        if (arg_is_input(call->slots[i].arg) || arg_is_output(call->slots[i].arg))
            print_arrays(&cells, out, call, i, label_width,
                         whole ? WHOLE_ELEMENTS : BRIEF_ELEMENTS);
    pool_free(&cells);
    return text_close(&text, pool);
}
