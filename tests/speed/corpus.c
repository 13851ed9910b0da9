// See corpus.h.
#include "corpus.h"

#include "course/tasks.h"

#include <string.h>

#define FOLDER "tests/speed/solutions"

typedef struct {
    Pool *pool;
    const Machine *machine;
    Strings parts;
    size_t picked;
    Solutions solutions;
    LIST(size_t) spec_of; // for each solution
    LIST(BuildSpec) specs;
} Corpus;

static void add(Corpus *corpus, Solution solution, BuildSpec spec)
{
    Pool *pool = corpus->pool;
    const char *name =
        pool_format(pool, "%s/%s/%s", solution.task->name, solution.name, solution.set);
    bool is_picked = corpus->parts.count == 0;
    for (size_t i = 0; i < corpus->parts.count; i++)
        is_picked |= strstr(name, corpus->parts.at[i]) != NULL;
    corpus->picked += is_picked;
    if (!is_picked && !solution_is_rival(&solution))
        return;
    size_t at = 0;
    while (at < corpus->specs.count && !text_equal(corpus->specs.at[at].path, spec.path))
        at++;
    if (at == corpus->specs.count)
        LIST_PUSH(pool, &corpus->specs, spec);
    LIST_PUSH(pool, &corpus->spec_of, at);
    LIST_PUSH(pool, &corpus->solutions, solution);
}

static void add_headers(Pool *pool, const char *folder, BuildSpec *spec)
{
    Strings names = folder_list(pool, folder);
    for (size_t i = 0; i < names.count; i++)
        if (text_ends(names.at[i], ".h"))
            LIST_PUSH(pool, &spec->headers, pool_format(pool, "%s/%s", folder, names.at[i]));
}

// One file holds all of a folder's solutions of a task, each under its own name.
static Error add_written_for_timing(Corpus *corpus, const LoadedLab *lab, const LabTask *task,
                                    const char *top, const char *name)
{
    static const char MARK[] = "\nSOLUTION(";
    Pool *pool = corpus->pool;
    const char *folder = pool_format(pool, "%s/%s", top, name);
    const char *set = text_equal(name, "aside") ? "aside" : "seen";
    BuildSpec spec = submission_spec(pool, corpus->machine, lab,
                                     pool_format(pool, "%s/%s.cu", folder, task->name));
    Bytes text;
    Error error = file_read_text(pool, spec.path, MAX_SOURCE_BYTES, &text);
    if (error)
        return error;
    add_headers(pool, top, &spec);
    add_headers(pool, folder, &spec);
    spec.exports = (Strings){0};
    for (const char *at = text.data; (at = strstr(at, MARK));) {
        at += strlen(MARK);
        LIST_PUSH(pool, &spec.exports, pool_copy(pool, at, strcspn(at, ")")));
    }
    for (size_t i = 0; i < spec.exports.count; i++) {
        const char *symbol = spec.exports.at[i];
        add(corpus, (Solution){lab, task, symbol, symbol, set}, spec);
    }
    return NULL;
}

static void add_samples(Corpus *corpus, const LoadedLab *lab, const LabTask *task)
{
    Pool *pool = corpus->pool;
    const char *folder =
        course_path(pool, &corpus->machine->course, "solutions/%s/right", lab->folder);
    Strings names = folder_list(pool, folder);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = pool_format(pool, "%s/%s", folder, names.at[i]);
        Bytes text;
        if (!file_read_text(pool, path, MAX_SOURCE_BYTES, &text) &&
            strstr(text.data, pool_format(pool, "void %s(", task->name)))
            add(corpus, (Solution){lab, task, names.at[i], task->name, "seen"},
                submission_spec(pool, corpus->machine, lab, path));
    }
}

static Error add_task(Corpus *corpus, const LoadedLab *lab, const LabTask *task)
{
    size_t first = corpus->solutions.count, specs = corpus->specs.count;
    corpus->picked = 0;
    add(corpus, (Solution){lab, task, "reference", task->name, "rival"},
        lab_file_spec(corpus->pool, corpus->machine, lab, FILE_REFERENCE));
    add(corpus, (Solution){lab, task, "baseline", task->name, "rival"},
        lab_file_spec(corpus->pool, corpus->machine, lab, FILE_BASELINE));
    add_samples(corpus, lab, task);
    Error error = NULL;
    const char *top = course_path(corpus->pool, &corpus->machine->course, FOLDER);
    Strings names = folder_list(corpus->pool, top);
    for (size_t i = 0; i < names.count && !error; i++)
        if (!strchr(names.at[i], '.'))
            error = add_written_for_timing(corpus, lab, task, top, names.at[i]);
    if (corpus->picked == 0) {
        corpus->solutions.count = corpus->spec_of.count = first;
        corpus->specs.count = specs;
    }
    return error;
}

Error corpus_build(Pool *pool, const Machine *machine, const char *parts, Solutions *solutions)
{
    Corpus corpus = {pool, machine, text_split(pool, parts, " ")};
    Strings folders = folder_list(pool, course_path(pool, &machine->course, "labs"));
    Error error = NULL;
    for (size_t i = 0; i < folders.count && !error; i++) {
        LoadedLab *lab = pool_alloc(pool, sizeof *lab);
        error = lab_load(pool, machine, folders.at[i], lab);
        for (size_t t = 0; !error && t < lab_task_count(lab->table); t++)
            if (task_timed_count(&lab->table->tasks[t]) > 0)
                error = add_task(&corpus, lab, &lab->table->tasks[t]);
    }
    if (error)
        return error;
    const Build *builds = compile_all(pool, machine, corpus.specs.at, corpus.specs.count);
    for (size_t i = 0; i < corpus.solutions.count; i++) {
        size_t at = corpus.spec_of.at[i];
        if (!(corpus.solutions.at[i].library = builds[at].library))
            return pool_format(pool, "%s: %s", corpus.specs.at[at].path,
                               builds[at].failure.message);
    }
    *solutions = corpus.solutions;
    return NULL;
}
