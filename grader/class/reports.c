// Writes the gradebook and each student's feedback.
#include "base/text.h"
#include "class/class.h"
#include "report/report.h"

Error class_check_inputs(Pool *pool, const ClassRun *run)
{
    return run->sheet ? pool_format(pool, "%s: sheets are not read yet", run->sheet) : NULL;
}

Error class_write_reports(Pool *pool, const ClassRun *run, Strings *for_review)
{
    Text text;
    FILE *out = text_open(&text);
    fputs("id,total\n", out);
    for (size_t i = 0; i < run->roster->submissions.count; i++) {
        const Submission *submission = &run->roster->submissions.at[i];
        Pool own = {0};
        Result result;
        if (!submission->problem && class_result(&own, run, submission, &result) &&
            !result.unchecked_score) {
            fprintf(out, "%s,%g\n", submission->key, result.score);
        } else {
            fprintf(out, "%s,\n", submission->key);
            LIST_PUSH(pool, for_review,
                      pool_format(pool, "%s: %s", submission->id,
                                  submission->problem ? submission->problem : "not checked"));
        }
        pool_free(&own);
    }
    const char *sheet = text_close(&text, pool);
    return file_write(pool, pool_format(pool, "%s/gradebook.csv", run->folder), sheet, text.length);
}
