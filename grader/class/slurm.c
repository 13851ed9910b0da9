// See slurm.h. Task t of n takes students t, t + n, t + 2n and so on, and adds their results to the
// run itself, so that nothing is lost with the process that submitted it.
#include "class/slurm.h"

#include "base/text.h"
#include "class/cards.h"
#include "class/command.h"
#include "class/options.h"
#include "class/results.h"
#include "class/schedule.h"

#include <stdlib.h>
#include <string.h>

// A task waits in the queue and looks for its card, which one student alone would not repay.
enum { STUDENTS_A_TASK = 8, MAX_LOG_BYTES = 1 << 20 };

// All that varies reaches the script as arguments, so no shell ever reads it. It opens its own log,
// since Slurm takes a % or a backslash anywhere in the path of --output for part of a pattern.
static const char SCRIPT[] = "#!/bin/sh\nexec \"$@\" >>\"task-$SLURM_ARRAY_TASK_ID.log\" 2>&1\n";

static Error read_max_array_size(Pool *pool, const Course *course, long long *size)
{
    const char *config;
    Error error = command_run(pool, course, WORDS("scontrol", "show", "config"), NULL, &config);
    if (error)
        return pool_format(pool, "cannot ask Slurm for its limits: %s", error);
    const char *line = strstr(config, "\nMaxArraySize");
    if (!line || sscanf(line, " MaxArraySize = %lld", size) != 1)
        return "`scontrol show config` gives no MaxArraySize";
    return *size > 0 ? NULL : "this cluster allows no job arrays: its MaxArraySize is 0";
}

// With `settled`, a result that a fault of the machine left open does not count.
static bool is_graded(const Batch *batch, const Submission *student, bool settled)
{
    Pool pool = {0};
    StoredResult stored;
    bool graded = results_latest(&pool, &batch->run, student, &stored) &&
                  text_equal(stored.batch, batch->name) &&
                  !(settled && result_is_open(&pool, &stored.result, batch->machine->has_card));
    pool_free(&pool);
    return graded;
}

typedef struct {
    const Batch *batch;
    bool *graded;
    size_t *count;
} Tally;

static void count_results(const void *context)
{
    const Tally *tally = context;
    const Batch *batch = tally->batch;
    size_t before = *tally->count;
    for (size_t i = 0; i < batch->students.count; i++)
        if (!tally->graded[i] && is_graded(batch, &batch->students.at[i], false)) {
            tally->graded[i] = true;
            ++*tally->count;
        }
    if (*tally->count == before)
        return;
    printf("[%zu/%zu]\n", *tally->count, batch->students.count);
}

// Options that the user may replace go before the user's, and those that must hold go after.
static Strings sbatch_command(Pool *pool, const Batch *batch, Strings options, const char *script)
{
    Strings words = {0};
    words_append(pool, &words, WORDS("sbatch", "--requeue", "--output=/dev/null"));
    words_append(pool, &words, options);
    words_append(pool, &words,
                 WORDS("--wait", "--chdir", batch_folder(pool, batch), "--job-name", batch->name,
                       pool_format(pool, "--array=0-%zu", batch->tasks - 1), script,
                       course_path(pool, &batch->machine->course, "build/bin/class"), TASK_FLAG,
                       batch->run.folder, batch->name));
    return words;
}

static Error explain_missing(Pool *pool, const Tally *tally, Error from_sbatch)
{
    const Batch *batch = tally->batch;
    size_t first = 0;
    while (tally->graded[first])
        first++;
    const char *path =
        pool_format(pool, "%s/task-%zu.log", batch_folder(pool, batch), first % batch->tasks);
    Bytes log;
    const char *said =
        file_read(pool, path, MAX_LOG_BYTES, &log)
            ? pool_format(pool, "sbatch says: %s", from_sbatch ? from_sbatch : "nothing is amiss")
            : pool_format(pool, "%s says:\n%s", path,
                          text_trim(text_clean(pool, log.data, log.length)));
    return pool_format(pool, "Slurm left %zu of %zu ungraded, whom the next run takes up. %s",
                       batch->students.count - *tally->count, batch->students.count, said);
}

Error slurm_grade(Pool *pool, Batch *batch, Strings sbatch_options)
{
    const Course *course = &batch->machine->course;
    size_t count = batch->students.count, graded = 0;
    long long most;
    Error error = read_max_array_size(pool, course, &most);
    if (error)
        return error;
    size_t wanted = (count + STUDENTS_A_TASK - 1) / STUDENTS_A_TASK;
    batch->tasks = wanted < (size_t)most ? wanted : (size_t)most;
    const char *script = pool_format(pool, "%s/task.sh", batch_folder(pool, batch));
    if ((error = file_write(pool, script, SCRIPT, strlen(SCRIPT))) ||
        (error = batch_write_plan(pool, batch)))
        return error;
    printf("Grading %zu through Slurm, as the job %s with %zu task%s\n", count, batch->name,
           batch->tasks, batch->tasks == 1 ? "" : "s");

    // sbatch's status tells neither way: a task that was requeued or cancelled may have any.
    Tally tally = {batch, pool_alloc(pool, count * sizeof(bool)), &graded};
    setenv("WARPLAB_CACHE", course->cache, 1);
    error = command_run(pool, course, sbatch_command(pool, batch, sbatch_options, script),
                        &(Ticker){count_results, &tally}, NULL);
    count_results(&tally);
    return graded == count ? NULL : explain_missing(pool, &tally, error);
}

Error slurm_run_task(Pool *pool, Batch *batch)
{
    const char *index = getenv("SLURM_ARRAY_TASK_ID");
    long long task;
    Strings cards;
    Error error = batch_read_plan(pool, batch);
    if (error || (error = cards_find(pool, batch, &cards)))
        return error;
    if (!index || !text_to_integer(index, 0, (long long)batch->tasks - 1, &task))
        return "SLURM_ARRAY_TASK_ID names no task of this array";
    // After a requeue, some of the task's students are done.
    size_t kept = 0;
    for (size_t i = (size_t)task; i < batch->students.count; i += batch->tasks)
        if (!is_graded(batch, &batch->students.at[i], true))
            batch->students.at[kept++] = batch->students.at[i];
    batch->students.count = kept;
    return kept > 0 ? schedule_batch(pool, batch, cards) : NULL;
}

// This only spares the cluster, so a failure is no error: batch_begin makes such tasks harmless.
void slurm_cancel_earlier(Pool *pool, const Batch *batch)
{
    const char *jobs = pool_format(pool, "%s/jobs", batch->run.folder);
    Strings names = folder_list(pool, jobs);
    for (size_t i = 0; i < names.count; i++)
        if (batch_has_plan(pool, pool_format(pool, "%s/%s", jobs, names.at[i])))
            command_run(pool, &batch->machine->course, WORDS("scancel", "--name", names.at[i]),
                        NULL, NULL);
}
