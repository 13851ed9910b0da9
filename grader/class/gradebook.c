// One student's grade, from their result and the adjustments, and gradebook.csv.
#include "class/gradebook.h"

#include "base/text.h"
#include "course/tasks.h"

#include <math.h>

// A blank stays blank unless it is set: nobody knows what a penalty would be taken from.
static double adjusted(double points, const Adjustment *adjustment)
{
    if (adjustment->kind == ADJUST_SET)
        return adjustment->amount;
    points += adjustment->amount * (adjustment->kind == ADJUST_PERCENT ? points / 100 : 1);
    return points < 0 ? 0 : points;
}

static const char *in_words(Pool *pool, const Adjustment *adjustment)
{
    const char *verb = adjustment->kind == ADJUST_SET ? "set to "
                       : adjustment->amount >= 0      ? "+"
                                                      : "";
    return pool_format(pool, "%s%s%s", verb, points_text(pool, adjustment->amount),
                       adjustment->kind == ADJUST_PERCENT ? "%" : "");
}

// Rounded, so that the tasks as shown add up to the total as shown.
static double adjust(Pool *pool, const Lab *lab, Adjustments adjustments, int task, double points,
                     Grade *grade)
{
    for (size_t i = 0; i < adjustments.count; i++) {
        const Adjustment *adjustment = &adjustments.at[i];
        if (adjustment->submission != grade->submission || adjustment->task != task)
            continue;
        points = adjusted(points, adjustment);
        LIST_PUSH(pool, &grade->adjustments,
                  pool_format(pool, "%s %s (%s)",
                              task == WHOLE_LAB ? "total" : lab->tasks[task].name,
                              in_words(pool, adjustment), adjustment->reason));
    }
    return round(points * 100) / 100;
}

static const TaskResult *result_of_task(const Result *result, const LabTask *task)
{
    for (size_t i = 0; result && i < result->tasks.count; i++)
        if (text_equal(result->tasks.at[i].task->name, task->name))
            return &result->tasks.at[i];
    return NULL;
}

// Why a task has no score yet, or NULL.
static const char *obstacle(Pool *pool, const LabTask *task, const TaskResult *result)
{
    if (!result)
        return pool_format(pool, "%s was not graded", task->name);
    if (result->status == STATUS_NOT_CHECKED)
        return pool_format(pool, "%s was not checked: %s", task->name,
                           result->findings.at[result->findings.count - 1].message);
    if (result->unchecked_score > 0)
        return pool_format(pool,
                           "the speed of %s was not checked: %s (time it on an idle GPU, or put "
                           "`speed = off` in the rubric)",
                           task->name, result->untimed);
    return NULL;
}

Grade grade_of(Pool *pool, const ClassRun *run, const Submission *submission, const Result *result,
               Adjustments adjustments)
{
    Grade grade = {submission};
    Strings obstacles = {0};
    for (int i = 0; i < (int)lab_task_count(run->lab); i++) {
        const TaskResult *task = result_of_task(result, &run->lab->tasks[i]);
        const char *why = result ? obstacle(pool, &run->lab->tasks[i], task) : "";
        grade.tasks[i] = adjust(pool, run->lab, adjustments, i, why ? NAN : task->score, &grade);
        grade.speedups[i] = task && task->speeds.count ? task->speeds.at[0].speedup : 0;
        grade.total += grade.tasks[i];
        if (isnan(grade.tasks[i]))
            LIST_PUSH(pool, &obstacles, why);
    }
    grade.total = adjust(pool, run->lab, adjustments, WHOLE_LAB, grade.total, &grade);
    if (isnan(grade.total))
        grade.review =
            submission->problem ? submission->problem
            : result
                ? text_join(pool, text_split(pool, text_join(pool, obstacles, "; "), "\n"), " ")
                : "not graded yet";
    return grade;
}

const char *grade_note(Pool *pool, const Grade *grade)
{
    const char *why = grade->review ? grade->review : grade->submission->problem;
    return pool_format(pool, "%s%s%s", why ? why : "", why && grade->adjustments.count ? "; " : "",
                       text_join(pool, grade->adjustments, "; "));
}

static Row row_of(Pool *pool, const Lab *lab, const Grade *grade)
{
    const Submission *submission = grade ? grade->submission : NULL;
    Row row = {0};
    LIST_PUSH(pool, &row.cells, grade ? cell_as_text(pool, submission->id) : "id");
    LIST_PUSH(pool, &row.cells, grade ? cell_as_text(pool, submission->name) : "name");
    LIST_PUSH(pool, &row.cells, grade ? points_text(pool, grade->total) : "total");
    for (size_t i = 0; i < lab_task_count(lab); i++)
        LIST_PUSH(pool, &row.cells,
                  grade ? points_text(pool, grade->tasks[i]) : lab->tasks[i].name);
    LIST_PUSH(pool, &row.cells, !grade ? "late" : submission->late ? "yes" : "");
    LIST_PUSH(pool, &row.cells, grade ? cell_as_text(pool, grade_note(pool, grade)) : "note");
    LIST_PUSH(pool, &row.cells, grade ? submission->key : "folder");
    return row;
}

Error gradebook_write(Pool *pool, const ClassRun *run, Grades grades)
{
    // Without the mark, Excel garbles every name that is not ASCII.
    Table table = {.separator = ',', .has_mark = true};
    LIST_PUSH(pool, &table.rows, row_of(pool, run->lab, NULL));
    for (size_t i = 0; i < grades.count; i++)
        LIST_PUSH(pool, &table.rows, row_of(pool, run->lab, &grades.at[i]));
    return table_write(pool, &table, pool_format(pool, "%s/gradebook.csv", run->folder));
}

const char *student_label(Pool *pool, const Submission *submission)
{
    return text_equal(submission->id, submission->name)
               ? submission->id
               : pool_format(pool, "%s (%s)", submission->id, submission->name);
}
