// The right solutions that the speed model is held against: those in the folders of
// tests/speed/solutions/, and each lab's reference, baseline and files in solutions/*/right/.
#ifndef WARPLAB_CORPUS_H
#define WARPLAB_CORPUS_H

#include "base/text.h"
#include "build/artifacts.h"

typedef struct {
    const LoadedLab *lab;
    const LabTask *task;
    const char *name;
    const char *symbol; // the function that stands for the task
    const char *set;    // "rival", "seen", or "aside" for those in tests/speed/solutions/aside/
    const char *library;
} Solution;

// The reference or the baseline.
static inline bool solution_is_rival(const Solution *solution)
{
    return text_equal(solution->set, "rival");
}

typedef LIST(Solution) Solutions;

// Compiles those whose "task/name/set" holds one of the words of `parts`, or all if it has none,
// and the rivals of their tasks. Each task's solutions lie together, after its reference and its
// baseline.
Error corpus_build(Pool *pool, const Machine *machine, const char *parts, Solutions *solutions);

#endif
