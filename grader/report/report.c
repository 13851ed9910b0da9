// What the writers of reports share.
#include "report/report.h"

#include "course/course.h"

const Format FORMATS[] = {{"text", report_text}, {"json", report_json}};
const size_t FORMAT_COUNT = COUNT_OF(FORMATS);

const char *const STATUS_NAMES[] = {"passed", "failed", "not_attempted", "not_checked"};

Result report_total(const Report *report)
{
    Result total = {0};
    for (size_t i = 0; i < report->results.count; i++) {
        total.score += report->results.at[i].score;
        total.max_score += report->results.at[i].max_score;
        total.unchecked_score += report->results.at[i].unchecked_score;
    }
    return total;
}

char *replay_command(Pool *pool, const Result *result, const TaskResult *task)
{
    const Records *records = result->records;
    return pool_format(pool, "./grade %s --task %s%s --seed %llu",
                       lab_short_name(pool, records->lab), task->task->name, records->options,
                       (unsigned long long)records->seed);
}
