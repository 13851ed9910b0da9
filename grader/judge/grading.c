// See grading.h.
#include "judge/grading.h"

#include "base/digest.h"
#include "base/text.h"
#include "course/tasks.h"
#include "judge/check.h"
#include "judge/score.h"
#include "report/progress.h"
#include "timing/rounds.h"

#include <string.h>

enum { BUILT_SUBMISSION, BUILT_HELPERS, BUILT_COUNT };

static Finding unsupported(const char *concept, Error error)
{
    return (Finding){FINDING_UNSUPPORTED, concept, error};
}

static Error read_ptx(Pool *pool, const char *library, PtxModule *ptx)
{
    Bytes bytes;
    const char *text;
    Error error = file_read(pool, library, SIZE_MAX, &bytes);
    if (!error)
        error = ptx_extract(pool, bytes.data, bytes.length, &text);
    return error ? error : ptx_parse(pool, text, ptx);
}

static Cases cases_for(Pool *pool, const Grading *grading, const LabTask *task)
{
    if (grading->single_case)
        return (Cases){(Case *)grading->single_case, 1};
    return cases_of(pool, task, grading->machine->resident_threads);
}

// Only a correct task is timed, and the scoring decides what is correct.
static void time_correct_tasks(Pool *pool, const Grading *grading, const Checker *checker,
                               Records *records)
{
    const Lab *table = grading->lab->table;
    Result so_far = score(pool, table, records, grading->rubric);
    Timing timing = {grading->machine, grading->lab, checker};
    for (size_t i = 0; i < so_far.tasks.count; i++) {
        const TaskResult *task = &so_far.tasks.at[i];
        for (int input = 0; input < task_timed_count(task->task); input++)
            if (task->timed && task->status == STATUS_PASSED)
                LIST_PUSH(pool, &timing.inputs,
                          (TimedInput){task->task, task->task->timed[input], task->rubric,
                                       &records->tasks[task->task - table->tasks].timings[input]});
    }
    time_in_rounds(pool, &timing);
}

static void run_on_gpu(Pool *pool, const Grading *grading, const Build *builds, Records *records)
{
    const Machine *machine = grading->machine;
    const Lab *table = grading->lab->table;
    PtxModule ptx;
    Session session;
    WorkerSpec spec = {MODE_GUARDED, machine->toolchain.cudart, builds[BUILT_HELPERS].library};
    Error error = read_ptx(pool, builds[BUILT_SUBMISSION].library, &ptx);
    if (error || (error = session_open(pool, &machine->course, &spec, &session))) {
        records->build_failure = unsupported("cannot_start", error);
        return;
    }
    Checker checker = {&session, builds[BUILT_SUBMISSION].library, &ptx, grading->seed,
                       grading->rubric->time_limit_s};
    for (size_t i = 0; i < lab_task_count(table); i++)
        if (grading->selected[i])
            records->tasks[i].outputs = check_task(pool, &checker, &table->tasks[i],
                                                   cases_for(pool, grading, &table->tasks[i]));
    if (!records->untimed)
        time_correct_tasks(pool, grading, &checker, records);
    session_close(&session);
}

static void quote_source(Pool *pool, const char *source, Finding *finding)
{
    for (FindingSite *site = finding->sites; site < finding->sites + FINDING_MAX_SITES; site++)
        site->source = text_line(pool, source, site->line);
}

static void quote_sources(Pool *pool, const char *source, CheckRecord *check)
{
    quote_source(pool, source, &check->reason);
    for (int group = 0; group < CASE_GROUPS; group++)
        quote_source(pool, source, &check->findings[group]);
}

static Records begin_records(Pool *pool, const Grading *grading)
{
    const Machine *machine = grading->machine;
    Records records = {.lab = grading->lab->folder,
                       .file = text_clean(pool, grading->file, strlen(grading->file)),
                       .digest = digest_of(pool, grading->source, strlen(grading->source)),
                       .options = grading->options,
                       .version = WARPLAB_VERSION,
                       .toolkit = machine->toolchain.nvcc_version,
                       .seed = grading->seed,
                       .on_gpu = true,
                       .device_name = machine->has_card ? machine->card_name : "no GPU",
                       .single_case = grading->single_case != NULL,
                       .untimed = grading->skip_speed ? "--no-speed was given" : NULL};
    for (size_t i = 0; i < LAB_MAX_TASKS; i++)
        records.tasks[i].selected = grading->selected[i];
    return records;
}

Records grade(Pool *pool, const Grading *grading)
{
    const Machine *machine = grading->machine;
    Records records = begin_records(pool, grading);
    BuildSpec specs[BUILT_COUNT] = {submission_spec(pool, machine, grading->lab, grading->file),
                                    device_helpers_spec(pool, machine)};
    specs[BUILT_SUBMISSION].text = grading->source;
    progress_show("compiling %s", grading->lab->table->source);
    const Build *builds = compile_all(pool, machine, specs, BUILT_COUNT);

    if (!builds[BUILT_HELPERS].library) {
        // Our own file is known to be right, so the toolchain is at fault whatever was said.
        records.build_failure = builds[BUILT_HELPERS].failure;
        if (records.build_failure.kind != FINDING_UNSUPPORTED)
            records.build_failure =
                (Finding){FINDING_UNSUPPORTED, "broken_toolkit",
                          "the toolchain cannot compile the grader's own kernels",
                          "Run `make` again, so that it checks the toolchain.",
                          .listing = records.build_failure.message};
    } else if (!builds[BUILT_SUBMISSION].library) {
        records.build_failure = builds[BUILT_SUBMISSION].failure;
    } else if (!machine->has_card) {
        records.build_failure = machine->no_card;
    } else {
        run_on_gpu(pool, grading, builds, &records);
    }
    for (size_t i = 0; i < LAB_MAX_TASKS; i++)
        quote_sources(pool, grading->source, &records.tasks[i].outputs);
    progress_clear();
    return records;
}
