// The table of --explain. A column that is zero throughout is left out, to leave room for the code.
#include "report/explain.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { LABEL_WIDTH = 11, MOST_CODE_BYTES = 200 };

static const char *const HEADINGS[COUNT_KINDS] = {
    [COUNT_INSTRUCTIONS] = "instrs",      [COUNT_IDLE_LANES] = "idle",
    [COUNT_SECTORS] = "sectors",          [COUNT_LEAST_SECTORS] = "least",
    [COUNT_GLOBAL_ATOMICS] = "g.atomics", [COUNT_SHARED_ATOMICS] = "s.atomics",
    [COUNT_COLLISIONS] = "collide",       [COUNT_BANK_CONFLICTS] = "conflicts",
    [COUNT_BARRIERS] = "barriers",
};

typedef struct {
    Pool *pool;
    FILE *out;
    int widths[COUNT_KINDS]; // 0 for a column that is left out
} Table;

static const char *cell(Pool *pool, const LineCounts *row, int kind)
{
    const uint64_t *counts = row->counts;
    if (kind == COUNT_IDLE_LANES && counts[COUNT_INSTRUCTIONS])
        return pool_format(pool, "%.0f%%",
                           100.0 * (double)counts[kind] / PROFILE_LANES /
                               (double)counts[COUNT_INSTRUCTIONS]);
    return pool_format(pool, "%llu", (unsigned long long)counts[kind]);
}

// No line's count is longer than the total's, and no share longer than its heading.
static void make_room(Table *table, const LineCounts *totals)
{
    for (int kind = 0; kind < COUNT_KINDS; kind++) {
        int digits = (int)strlen(cell(table->pool, totals, kind));
        int heading = (int)strlen(HEADINGS[kind]), width = digits > heading ? digits : heading;
        if (totals->counts[kind] && width > table->widths[kind])
            table->widths[kind] = width;
    }
}

static void print_row(const Table *table, const char *label, const LineCounts *row,
                      const char *remark)
{
    fprintf(table->out, "%*s", LABEL_WIDTH, label);
    for (int kind = 0; kind < COUNT_KINDS; kind++)
        if (table->widths[kind])
            fprintf(table->out, "  %*s", table->widths[kind],
                    !row                ? HEADINGS[kind]
                    : row->counts[kind] ? cell(table->pool, row, kind)
                                        : ".");
    fprintf(table->out, "%s%s\n", *remark ? "  " : "", remark);
}

// Line 0, which is no line of the file, wraps round to come last.
static int by_line(const void *a, const void *b)
{
    uint64_t first = ((const LineCounts *)a)->line - 1, second = ((const LineCounts *)b)->line - 1;
    return (first > second) - (first < second);
}

static void print_lines(const Table *table, const Explanation *explanation)
{
    Pool *pool = table->pool;
    Profile sorted = explanation->yours->profile;
    qsort(sorted.lines, PROFILE_LINES, sizeof *sorted.lines, by_line);
    for (const LineCounts *row = sorted.lines; row < sorted.lines + PROFILE_LINES; row++) {
        if (!row->counts[COUNT_INSTRUCTIONS])
            continue;
        int line = row->line <= INT_MAX ? (int)row->line : 0;
        const char *code = line ? text_line(pool, explanation->source, line) : NULL;
        print_row(table, code ? pool_format(pool, "%d", line) : "other", row,
                  code ? text_clean(pool, code, strnlen(code, MOST_CODE_BYTES)) : "");
    }
}

static void print_totals(const Table *table, const char *label, const Reply *reply)
{
    LineCounts totals = explain_totals(reply);
    unsigned long long launches = reply->usage.launches, blocks = reply->usage.most_blocks;
    print_row(table, label, &totals,
              pool_format(table->pool, "%llu launch%s of %s%llu block%s", launches,
                          launches == 1 ? "" : "es", launches == 1 ? "" : "up to ", blocks,
                          blocks == 1 ? "" : "s"));
}

void explain_table(Pool *pool, FILE *out, const Explanation *explanation)
{
    Table table = {pool, out};
    LineCounts yours = explain_totals(explanation->yours);
    LineCounts reference = explain_totals(explanation->reference);
    make_room(&table, &yours);
    make_room(&table, &reference);
    print_row(&table, "line", NULL, "");
    print_lines(&table, explanation);
    print_totals(&table, "yours", explanation->yours);
    if (explanation->reference)
        print_totals(&table, "reference", explanation->reference);
}
