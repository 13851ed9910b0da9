// Counts, over a class, how each task went and who made which mistake.
#include "base/text.h"
#include "class/gradebook.h"

static Tally *tally_of(Pool *pool, Survey *survey, int task, const Finding *finding)
{
    const char *concept = finding->concept ? finding->concept : FINDING_NAMES[finding->kind];
    for (size_t i = 0; i < survey->tallies.count; i++) {
        Tally *tally = &survey->tallies.at[i];
        if (tally->task == task && text_equal(tally->concept, concept))
            return tally;
    }
    LIST_PUSH(pool, &survey->tallies,
              (Tally){task, finding->kind, pool_format(pool, "%s", concept),
                      pool_format(pool, "%s %s", finding->message,
                                  finding->advice ? pool_format(pool, "\u2014 %s", finding->advice)
                                                  : "")});
    return &survey->tallies.at[survey->tallies.count - 1];
}

static void add_device(Pool *pool, Survey *survey, const char *device)
{
    for (size_t i = 0; i < survey->devices.count; i++)
        if (text_equal(survey->devices.at[i], device))
            return;
    LIST_PUSH(pool, &survey->devices, pool_format(pool, "%s", device));
}

void survey_add(Pool *pool, Survey *survey, const Submission *submission, const Result *result)
{
    if (result->records->device_name)
        add_device(pool, survey, result->records->device_name);
    for (size_t i = 0; i < result->tasks.count; i++) {
        const TaskResult *task = &result->tasks.at[i];
        int index = (int)(task->task - result->lab->tasks);
        survey->statuses[index][task->status]++;
        for (size_t f = 0; f < task->findings.count; f++) {
            int scope = result->records->build_failure.message ? WHOLE_LAB : index;
            Strings *students = &tally_of(pool, survey, scope, &task->findings.at[f])->students;
            if (!students->count || students->at[students->count - 1] != submission->name)
                LIST_PUSH(pool, students, submission->name);
        }
    }
}
