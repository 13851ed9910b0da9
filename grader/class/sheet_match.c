// Fills in a sheet: finds each submission's rows, and names whoever is on one side only.
#include "base/text.h"
#include "class/gradebook.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

// A student's row.
typedef struct {
    size_t row;
    const char *id, *name;
    Strings identities;
    LIST(const Grade *) grades;
} Seat;

typedef LIST(Seat) Seats;

static Seats seats_of(Pool *pool, const Sheet *sheet)
{
    const Table *table = &sheet->table;
    Seats seats = {0};
    for (size_t row = sheet->first_row; row < table->rows.count; row++) {
        Seat seat = {row, table_cell(pool, table, row, sheet->id_column),
                     table_cell(pool, table, row, sheet->name_column)};
        // Without Moodle's word before it, or a spreadsheet's .0 after it.
        seat.id += strcspn(seat.id, "0123456789");
        seat.id = pool_copy(pool, seat.id, strspn(seat.id, "0123456789"));
        for (size_t i = 0; i < sheet->identity_columns; i++)
            LIST_PUSH(pool, &seat.identities, table_cell(pool, table, row, i));
        if (*seat.id)
            LIST_PUSH(pool, &seats, seat);
    }
    return seats;
}

static bool is_known_as(const Seat *seat, size_t from, const char *text)
{
    for (size_t i = from; i < seat->identities.count; i++)
        if (strcasecmp(seat->identities.at[i], text) == 0)
            return true;
    return false;
}

// Moodle numbers groups, and each assignment's participants, from 1, so its ids alone prove little.
// Names are compared by their letters in any order; other scripts have too many spellings.
static bool names_differ(const char *a, const char *b)
{
    int balance[128] = {0};
    const char *names[] = {a, b};
    for (int side = 0; side < 2; side++)
        for (const char *at = names[side]; *at; at++)
            if (!isascii(*at) || *at == '?')
                return false;
            else if (isalpha(*at))
                balance[tolower(*at)] += side ? 1 : -1;
    return memcmp(balance, (int[128]){0}, sizeof balance) != 0;
}

static size_t seat_group(Pool *pool, Seats seats, const Grade *grade)
{
    enum { AFTER_THE_NAME = 2 };
    size_t count = 0;
    for (size_t i = 0; i < seats.count; i++)
        if (is_known_as(&seats.at[i], AFTER_THE_NAME, grade->submission->name)) {
            LIST_PUSH(pool, &seats.at[i].grades, grade);
            count++;
        }
    return count;
}

// Returns why `id` has no row, or NULL.
static const char *seat_one(Pool *pool, Platform export, const Sheet *sheet, Seats seats,
                            const Grade *grade, const char *id)
{
    Seat *found = NULL;
    for (size_t i = 0; i < seats.count; i++) {
        Seat *seat = &seats.at[i];
        if (export == sheet->platform ? !text_equal(seat->id, id) : !is_known_as(seat, 0, id))
            continue;
        if (found)
            return "several rows of the sheet fit";
        found = seat;
    }
    if (!found)
        return "handed in, but is not on the sheet";
    const char *name = grade->submission->name;
    bool is_blind = !names_differ(found->identities.at[0], name) && !text_equal(found->name, name);
    if (export == PLATFORM_MOODLE && !is_blind && names_differ(found->name, name))
        return pool_format(pool, "the sheet gives this id to %s. Is it another assignment's?",
                           found->name);
    LIST_PUSH(pool, &found->grades, grade);
    return NULL;
}

static void seat_all(Pool *pool, Platform export, const Sheet *sheet, Seats seats,
                     const Grade *grade, Strings *unmatched)
{
    if (export == PLATFORM_MOODLE && seat_group(pool, seats, grade))
        return;
    const Submission *submission = grade->submission;
    Strings ids = text_split(pool, submission->id, export == PLATFORM_GRADESCOPE ? "& " : "");
    for (size_t i = 0; i < ids.count; i++) {
        const char *why = seat_one(pool, export, sheet, seats, grade, ids.at[i]);
        if (why)
            LIST_PUSH(pool, unmatched,
                      pool_format(pool, "%s: %s",
                                  ids.count > 1 ? ids.at[i] : student_label(pool, submission),
                                  why));
    }
}

// Returns what the instructor should know of this row, or NULL.
static const char *fill_seat(Pool *pool, const ClassRun *run, Sheet *sheet, const Seat *seat)
{
    const char *old = table_cell(pool, &sheet->table, seat->row, sheet->grade_column);
    if (strcasecmp(old, "EX") == 0)
        return seat->grades.count ? "handed in, but is excused on the sheet, and stays so" : NULL;
    if (seat->grades.count != 1)
        return seat->grades.count ? "several submissions fit this row of the sheet"
                                  : "is on the sheet, but has no submission";
    const Grade *grade = seat->grades.at[0];
    if (grade->review)
        return *old ? pool_format(pool, "the sheet keeps the %s that it had", old) : NULL;
    char *points = points_text(pool, grade->total * sheet->scale), *point = strchr(points, '.');
    if (point && sheet->decimal_comma)
        *point = ',';
    table_set_cell(pool, &sheet->table, seat->row, sheet->grade_column, points);
    return sheet->platform == PLATFORM_MOODLE &&
                   grade->total > class_max_points(run, WHOLE_LAB) + 0.005
               ? "the grade is above the maximum, so Moodle will skip it"
               : NULL;
}

Error sheet_fill(Pool *pool, const ClassRun *run, Sheet *sheet, Grades grades, Strings *unmatched)
{
    Seats seats = seats_of(pool, sheet);
    for (size_t i = 0; i < grades.count; i++)
        seat_all(pool, run->roster->platform, sheet, seats, &grades.at[i], unmatched);
    for (size_t i = 0; i < seats.count; i++) {
        const char *remark = fill_seat(pool, run, sheet, &seats.at[i]);
        if (remark)
            LIST_PUSH(pool, unmatched,
                      pool_format(pool, "%s (%s): %s", seats.at[i].id, seats.at[i].name, remark));
    }
    return table_write(pool, &sheet->table, sheet->output);
}
