// Technique rules: predicates over what a task used.
#ifndef WARPLAB_TECHNIQUE_H
#define WARPLAB_TECHNIQUE_H

#include "base/pool.h"
#include "finding.h"
#include "lab.h"
#include "usage.h"

// Whether the task breaks one of its rules, or one that holds for every task. Unless the usage is
// `typical`, it may come from too small a case to show a technique, so nothing is demanded of it.
bool technique_is_broken(Pool *pool, const LabTask *task, const Usage *usage, bool typical,
                         Finding *finding);

#endif
