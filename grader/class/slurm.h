// Grades a batch as a Slurm job array. Every node must see the course and the run folder.
#ifndef WARPLAB_SLURM_H
#define WARPLAB_SLURM_H

#include "class/batch.h"

// Submits the array and waits for it. It is an error if that leaves a student with no result.
Error slurm_grade(Pool *pool, Batch *batch, Strings sbatch_options);

// One task of the array. `batch` as for batch_read_plan.
Error slurm_run_task(Pool *pool, Batch *batch);

// Cancels what is left of the arrays that earlier runs in the folder submitted.
void slurm_cancel_earlier(Pool *pool, const Batch *batch);

#endif
