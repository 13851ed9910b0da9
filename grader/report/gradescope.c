// Gradescope's results.json. It has no way to mark a test as unchecked, and adds up whatever scores
// it finds, so a report that is not complete has none at all.
#include "base/text.h"
#include "report/json_writer.h"
#include "report/report.h"

static const char *heading(Pool *pool, const Report *report)
{
    Strings lines = {0};
    if (!report_is_complete(report))
        LIST_PUSH(pool, &lines, "Not all of this could be checked, so it has no score.");
    for (size_t i = 0; i < report->results.count; i++) {
        const Records *records = report->results.at[i].records;
        LIST_PUSH(pool, &lines,
                  pool_format(pool, "%s: %s on %s, seed %llu", records->lab, records->file,
                              records->device_name, (unsigned long long)records->seed));
    }
    return text_join(pool, lines, "\n");
}

static void write_tests(Pool *pool, Json *json, const Report *report, const Result *result)
{
    for (size_t i = 0; i < result->tasks.count; i++) {
        const TaskResult *task = &result->tasks.at[i];
        json_open(json, NULL, '{');
        json_text(json, "name", report_task_name(pool, report, result, task));
        if (report_is_complete(report))
            json_number(json, "score", task->score);
        json_number(json, "max_score", task->max_score);
        json_text(json, "status", task_passed(task) ? "passed" : "failed");
        json_text(json, "output", report_text_task(pool, result, task));
        json_close(json, '}');
    }
}

void report_gradescope(Pool *pool, FILE *out, const Report *report)
{
    Json json = {out};
    json_open(&json, NULL, '{');
    if (report_is_complete(report))
        json_number(&json, "score", report_total(report).score);
    json_text(&json, "output", heading(pool, report));
    // Gradescope's default for the first of these would read a student's text as HTML.
    json_text(&json, "output_format", "text");
    json_text(&json, "test_output_format", "text");
    json_text(&json, "test_name_format", "text");
    json_open(&json, "tests", '[');
    for (size_t i = 0; i < report->results.count; i++)
        write_tests(pool, &json, report, &report->results.at[i]);
    json_close(&json, ']');
    json_close(&json, '}');
}
