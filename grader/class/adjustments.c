// Reads adjustments.csv: the instructor's penalties, bonuses and overrides.
#include "base/text.h"
#include "class/gradebook.h"
#include "course/tasks.h"

#include <string.h>
#include <strings.h>

enum { STUDENT, TASK, POINTS, REASON, COLUMNS };
static const char *const TITLES[COLUMNS] = {"student", "task", "points", "reason"};

double class_max_points(const ClassRun *run, int task)
{
    double points = 0;
    for (int i = 0; i < (int)lab_task_count(run->lab); i++)
        if (task == WHOLE_LAB || task == i)
            points += rubric_task_points(&run->rubric->tasks[i]);
    return points;
}

static bool is_header(Pool *pool, const Table *table)
{
    for (int i = 0; i < COLUMNS; i++)
        if (table_column(pool, table, TITLES[i]) < 0)
            return false;
    return true;
}

// An id or a folder settles it. Failing those, a name must be one student's alone.
static Error find_student(Pool *pool, const Roster *roster, const char *text,
                          const Submission **found)
{
    Strings ids = {0};
    for (size_t i = 0; i < roster->submissions.count; i++) {
        const Submission *one = &roster->submissions.at[i];
        if (text_equal(text, one->id) || text_equal(text, one->key) ||
            text_equal(text, cell_as_text(pool, one->id))) {
            *found = one;
            return NULL;
        }
        if (*text && (strcasecmp(text, one->name) == 0 || strcasecmp(text, one->id) == 0)) {
            *found = one;
            LIST_PUSH(pool, &ids, one->id);
        }
    }
    if (ids.count > 1)
        return pool_format(pool, "`%s` could be any of %s. Write the id.", text,
                           text_join(pool, ids, ", "));
    return ids.count ? NULL
                     : pool_format(pool,
                                   "no submission has the id or name `%s`. Copy an id or a folder "
                                   "from gradebook.csv.",
                                   text);
}

static Error find_task(Pool *pool, const Lab *lab, const char *text, int *task)
{
    Strings names = {0};
    for (*task = WHOLE_LAB; *task < (int)lab_task_count(lab); ++*task) {
        const char *name = *task == WHOLE_LAB ? "all" : lab->tasks[*task].name;
        if (strcasecmp(text, name) == 0)
            return NULL;
        LIST_PUSH(pool, &names, name);
    }
    return pool_format(pool, "the task `%s` is none of %s", text, text_join(pool, names, ", "));
}

// A bare number is refused: it may be meant as an override, or be a +5 that a spreadsheet saved.
static Error read_points(Pool *pool, const char *text, Adjustment *adjustment)
{
    static const struct {
        const char *prefix;
        double sign;
        AdjustmentKind kind;
    } FORMS[] = {{"-", -1}, {"\u2212", -1}, {"\u2013", -1},
                 {"+", 1},  {"add", 1},     {"set", 1, ADJUST_SET}};
    char *tight = text_join(pool, text_split(pool, text + (*text == '\''), " "), "");
    bool percent = text_ends(tight, "%");
    if (percent)
        tight[strlen(tight) - 1] = '\0';
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        size_t length = strlen(FORMS[i].prefix);
        if (strncasecmp(tight, FORMS[i].prefix, length) != 0 ||
            !cell_to_number(tight + length, &adjustment->amount) ||
            (percent && FORMS[i].kind == ADJUST_SET))
            continue;
        adjustment->amount *= FORMS[i].sign;
        adjustment->kind = percent ? ADJUST_PERCENT : FORMS[i].kind;
        return NULL;
    }
    if (!percent && cell_to_number(tight, &adjustment->amount))
        return pool_format(pool,
                           "the points `%s` could mean two things. Write `add %s` or `set %s`.",
                           text, tight, tight);
    return pool_format(pool,
                       "cannot read the points `%s`. Write -10, -10%%, add 5 or set 15, with at "
                       "most two decimals.",
                       text);
}

static Error read_row(Pool *pool, const ClassRun *run, const char *const cells[COLUMNS],
                      Adjustment *adjustment)
{
    *adjustment = (Adjustment){.reason = cells[REASON]};
    Error error = find_student(pool, run->roster, cells[STUDENT], &adjustment->submission);
    if (error || (error = find_task(pool, run->lab, cells[TASK], &adjustment->task)) ||
        (error = read_points(pool, cells[POINTS], adjustment)))
        return error;
    double most =
        adjustment->kind == ADJUST_PERCENT ? 100 : class_max_points(run, adjustment->task);
    if (adjustment->amount > most || adjustment->amount < -most)
        return pool_format(pool, "`%s` is more than all of the %g points of `%s`", cells[POINTS],
                           class_max_points(run, adjustment->task), cells[TASK]);
    return *cells[REASON] ? NULL : "the reason is empty. The student is shown it.";
}

Error adjustments_read(Pool *pool, const ClassRun *run, Adjustments *adjustments)
{
    *adjustments = (Adjustments){0};
    const char *path = pool_format(pool, "%s/adjustments.csv", run->folder);
    if (!file_exists(path))
        return NULL;
    Table table;
    Error error = table_read(pool, path, is_header,
                             "the first line must be student,task,points,reason", &table);
    for (size_t row = error ? 0 : table.header + 1; !error && row < table.rows.count; row++) {
        if (table_row_is_blank(pool, &table, row))
            continue;
        const char *cells[COLUMNS];
        for (int i = 0; i < COLUMNS; i++)
            cells[i] = table_cell(pool, &table, row, (size_t)table_column(pool, &table, TITLES[i]));
        Adjustment adjustment;
        error = read_row(pool, run, cells, &adjustment);
        if (error)
            return table_error(pool, &table, row, "%s", error);
        LIST_PUSH(pool, adjustments, adjustment);
    }
    return error;
}
