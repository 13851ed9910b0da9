// Classroom 50's result.json, whose scores are whole numbers. A report that is not complete has
// none, so the platform cannot accept it.
#include "base/text.h"
#include "report/json_writer.h"
#include "report/report.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

static const struct {
    const char *key, *variable;
} IDENTITY[] = {{"classroom", "CLASSROOM"},
                {"assignment", "ASSIGNMENT"},
                {"submission", "SUBMISSION_TAG"},
                {"commit", "COMMIT_URL"},
                {"release", "RELEASE_URL"}};

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

Error classroom50_check(Pool *pool)
{
    Strings missing = {0};
    for (size_t i = 0; i < COUNT_OF(IDENTITY); i++)
        if (!variable(IDENTITY[i].variable))
            LIST_PUSH(pool, &missing, IDENTITY[i].variable);
    return missing.count ? pool_format(pool,
                                       "--format classroom50 needs these variables, which "
                                       "Classroom 50's runner sets: %s",
                                       text_join(pool, missing, ", "))
                         : NULL;
}

// Rounds down, so that only full marks become full marks. The margin absorbs the error of a sum.
static double whole_score(const TaskResult *task)
{
    if (task->max_score == 0)
        return 0;
    return floor(task->score / task->max_score * round(task->max_score) + 1e-9);
}

static void write_scores(Json *json, const Report *report, double score, double max_score)
{
    if (report_is_complete(report))
        json_number(json, "score", score);
    json_number(json, "max-score", max_score);
}

static void write_tests(Pool *pool, Json *json, const Report *report)
{
    double score = 0, max_score = 0;
    json_open(json, "tests", '[');
    for (size_t lab = 0; lab < report->results.count; lab++) {
        const Result *result = &report->results.at[lab];
        for (size_t i = 0; i < result->tasks.count; i++) {
            const TaskResult *task = &result->tasks.at[i];
            json_open(json, NULL, '{');
            json_text(json, "test-name", report_task_name(pool, report, result, task));
            json_bool(json, "passed", task_passed(task));
            write_scores(json, report, whole_score(task), round(task->max_score));
            json_text(json, "output", report_text_task(pool, result, task));
            json_close(json, '}');
            score += whole_score(task);
            max_score += round(task->max_score);
        }
    }
    json_close(json, ']');
    write_scores(json, report, score, max_score);
}

void report_classroom50(Pool *pool, FILE *out, const Report *report)
{
    Json json = {out};
    json_open(&json, NULL, '{');
    json_text(&json, "schema", "classroom50/result/v1");
    for (size_t i = 0; i < COUNT_OF(IDENTITY); i++)
        json_text(&json, IDENTITY[i].key, variable(IDENTITY[i].variable));
    json_text(&json, "review", variable(variable("REVIEW_URL") ? "REVIEW_URL" : "COMMIT_URL"));
    char now[32];
    strftime(now, sizeof now, "%Y-%m-%dT%H:%M:%SZ",
             gmtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    json_text(&json, "datetime", now);
    write_tests(pool, &json, report);
    json_close(&json, '}');
}
