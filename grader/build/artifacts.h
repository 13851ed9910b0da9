// What there is to build for a lab: its grader, the files that define its tasks, and the worker's
// own kernels.
#ifndef WARPLAB_ARTIFACTS_H
#define WARPLAB_ARTIFACTS_H

#include "build/compile.h"
#include "lab.h"

typedef struct {
    const char *folder; // "04-reduce"
    const Lab *table;
    const char *warnings; // from compiling its grader.c
} LoadedLab;

// Compiles and loads the lab's grader.c. It stays loaded.
Error lab_load(Pool *pool, const Machine *machine, const char *folder, LoadedLab *lab);

typedef enum { FILE_SKELETON, FILE_REFERENCE, FILE_BASELINE, FILE_TUNED, FILE_PEER } LabFile;

// Where the file lies, if the course has it.
const char *lab_file_path(Pool *pool, const Machine *machine, const LoadedLab *lab, LabFile file);

// How to build the file at `path` as a submission to the lab.
BuildSpec submission_spec(Pool *pool, const Machine *machine, const LoadedLab *lab,
                          const char *path);
BuildSpec lab_file_spec(Pool *pool, const Machine *machine, const LoadedLab *lab, LabFile file);
// The same file, for the race check.
BuildSpec debug_spec(BuildSpec spec);
BuildSpec device_helpers_spec(Pool *pool, const Machine *machine);

#endif
