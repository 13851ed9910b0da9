// From the command line to a grading of one lab: which file, rubric, tasks and cases.
#ifndef WARPLAB_PLAN_H
#define WARPLAB_PLAN_H

#include "cli/commands.h"
#include "judge/grading.h"

// Each complains itself if the call is wrong.
ExitStatus plan_rubric(const Invocation *invocation, const LoadedLab *lab, const Rubric **rubric);
ExitStatus plan_grading(const Invocation *invocation, const LoadedLab *lab, uint64_t seed,
                        Grading *grading);
// Marks the task that --task names, or else every task.
ExitStatus plan_tasks(const Invocation *invocation, const Lab *lab, bool selected[LAB_MAX_TASKS]);

// For --sanitize. In sanitize.c.
ExitStatus sanitize(Pool *pool, const Grading *grading);
// For --explain. In explain.c.
ExitStatus explain(Pool *pool, const Grading *grading);
// For bench --sim. In bench_sim.c.
ExitStatus bench_simulator(const Invocation *invocation);

#endif
