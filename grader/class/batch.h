// A batch is the students whom one ./grade class has to grade, with all that grading them needs.
// Its files lie in jobs/NAME/, where the tasks of a job array find its plan.
#ifndef WARPLAB_BATCH_H
#define WARPLAB_BATCH_H

#include "build/artifacts.h"
#include "class/class.h"

typedef struct {
    Machine *machine;
    LoadedLab lab;
    ClassRun run;
    const char *submissions; // absolute
    bool gpu, sim, unconfined;
    int jobs; // 0 for one a core

    const char *name;
    LIST(Submission) students;
    size_t tasks; // of a job array
} Batch;

// Sets `lab`, and what the run says of it.
Error batch_load_lab(Pool *pool, const char *lab_folder, Batch *batch);

// Ends every earlier batch of the run, wherever it may still be at work, and names this one.
Error batch_begin(Pool *pool, Batch *batch);
void batch_remove(Pool *pool, const Batch *batch);

const char *batch_folder(Pool *pool, const Batch *batch);
// A file of this process for one student.
const char *batch_path(Pool *pool, const Batch *batch, const Submission *student, const char *what);

Error batch_write_plan(Pool *pool, const Batch *batch);
// Completes a batch that has its machine, its name and the run's folder.
Error batch_read_plan(Pool *pool, Batch *batch);
bool batch_has_plan(Pool *pool, const char *folder);

#endif
