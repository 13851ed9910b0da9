// Writes all that a run shows, with one student's records in memory at a time.
#include "base/text.h"
#include "class/gradebook.h"

static Error read_inputs(Pool *pool, const ClassRun *run, Adjustments *adjustments, Sheet *sheet)
{
    Error error = adjustments_read(pool, run, adjustments);
    return error || !run->sheet ? error : sheet_read(pool, run, sheet);
}

Error class_check_inputs(Pool *pool, const ClassRun *run)
{
    Adjustments adjustments;
    Sheet sheet;
    return read_inputs(pool, run, &adjustments, &sheet);
}

static Error report_student(Pool *pool, const ClassRun *run, const Submission *submission,
                            Adjustments adjustments, Grades *grades, Survey *survey)
{
    Pool own = {0};
    Result found;
    const Result *result =
        !submission->problem && class_result(&own, run, submission, &found) ? &found : NULL;
    LIST_PUSH(pool, grades, grade_of(pool, run, submission, result, adjustments));
    if (result)
        survey_add(pool, survey, submission, result);
    Error error = feedback_write(&own, run, &grades->at[grades->count - 1], result);
    error = error ? pool_format(pool, "%s", error) : NULL;
    pool_free(&own);
    return error;
}

Error class_write_reports(Pool *pool, const ClassRun *run, Strings *for_review)
{
    Adjustments adjustments;
    Sheet sheet;
    Grades grades = {0};
    Survey survey = {0};
    Error error = read_inputs(pool, run, &adjustments, &sheet);
    for (size_t i = 0; i < run->roster->submissions.count && !error; i++)
        error = report_student(pool, run, &run->roster->submissions.at[i], adjustments, &grades,
                               &survey);
    if (error || (error = gradebook_write(pool, run, grades)) ||
        (run->sheet && (error = sheet_fill(pool, run, &sheet, grades, &survey.notes))))
        return error;

    if (run->sheet) {
        survey.scaling = sheet.scaling;
        printf("Filled in `%s` of %s, as %s\n",
               table_cell(pool, &sheet.table, sheet.table.header, sheet.grade_column),
               file_base_name(run->sheet), sheet.output);
    }
    if (survey.scaling)
        printf("note: %s\n", survey.scaling);
    for (size_t i = 0; i < grades.count; i++)
        if (grades.at[i].review)
            LIST_PUSH(pool, for_review,
                      pool_format(pool, "%s: %s", student_label(pool, grades.at[i].submission),
                                  grades.at[i].review));
    for (size_t i = 0; i < survey.notes.count; i++)
        LIST_PUSH(pool, for_review, survey.notes.at[i]);
    for (size_t i = 0; i < run->roster->notes.count; i++)
        LIST_PUSH(pool, &survey.notes, run->roster->notes.at[i]);
    return page_write(pool, run, grades, &survey);
}
