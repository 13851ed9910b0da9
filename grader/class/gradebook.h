// From results and the instructor's adjustments to grades, and the files that show them.
// docs/class-files.md describes each file.
#ifndef WARPLAB_GRADEBOOK_H
#define WARPLAB_GRADEBOOK_H

#include "class/class.h"
#include "class/table.h"

// ---- adjustments.c

enum { WHOLE_LAB = -1 };
typedef enum { ADJUST_ADD, ADJUST_PERCENT, ADJUST_SET } AdjustmentKind;

typedef struct {
    const Submission *submission;
    int task; // in the lab's table, or WHOLE_LAB
    AdjustmentKind kind;
    double amount;
    const char *reason;
} Adjustment;

typedef LIST(Adjustment) Adjustments;

// Of one task, or of the WHOLE_LAB.
double class_max_points(const ClassRun *run, int task);
// A run with no adjustments.csv has none.
Error adjustments_read(Pool *pool, const ClassRun *run, Adjustments *adjustments);

// ---- gradebook.c

// All that is kept of a student once their records are freed. NAN is a blank cell.
typedef struct {
    const Submission *submission;
    double total, tasks[LAB_MAX_TASKS];
    double speedups[LAB_MAX_TASKS]; // 0 if not timed
    Strings adjustments;            // each in words
    const char *review;             // why the total is blank
} Grade;

typedef LIST(Grade) Grades; // in the roster's order

// `result` is NULL if there is none. The grade does not point into it.
Grade grade_of(Pool *pool, const ClassRun *run, const Submission *submission, const Result *result,
               Adjustments adjustments);
// The id, and the name too where it is another.
const char *student_label(Pool *pool, const Submission *submission);
// Why it is blank, and how it was adjusted.
const char *grade_note(Pool *pool, const Grade *grade);
Error gradebook_write(Pool *pool, const ClassRun *run, Grades grades);

// ---- sheet.c and sheet_match.c

typedef struct {
    Table table;
    Platform platform;
    size_t first_row; // of a student
    size_t id_column, name_column, grade_column;
    size_t identity_columns; // those at the left that say who a student is
    double scale;
    const char *scaling; // in words; NULL if the maximum is the rubric's
    bool decimal_comma;
    const char *output;
} Sheet;

Error sheet_read(Pool *pool, const ClassRun *run, Sheet *sheet);
// `unmatched` gets a line for each student who gets no grade through the sheet's own fault.
Error sheet_fill(Pool *pool, const ClassRun *run, Sheet *sheet, Grades grades, Strings *unmatched);

// ---- feedback.c

Error feedback_write(Pool *pool, const ClassRun *run, const Grade *grade, const Result *result);

// ---- survey.c and page.c

// One mistake, and who made it.
typedef struct {
    int task; // WHOLE_LAB for a file that does not compile
    FindingKind kind;
    const char *concept, *example;
    Strings students;
} Tally;

// Starts as {0}.
typedef struct {
    LIST(Tally) tallies;
    size_t statuses[LAB_MAX_TASKS][STATUS_NOT_CHECKED + 1];
    Strings devices;
    const char *scaling; // the sheet's
    Strings notes;       // on files and rows that belong to nobody
} Survey;

void survey_add(Pool *pool, Survey *survey, const Submission *submission, const Result *result);
Error page_write(Pool *pool, const ClassRun *run, Grades grades, Survey *survey);

#endif
