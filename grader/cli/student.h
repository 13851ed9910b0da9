// The modes of ./grade LAB that help a student along. Each is in the file that it is named after.
#ifndef WARPLAB_STUDENT_H
#define WARPLAB_STUDENT_H

#include "cli/plan.h"

ExitStatus hint(const Invocation *invocation);
ExitStatus debug(Pool *pool, const Grading *grading);
// Calls `grade_once` now and after each save. It returns only if there is no use in going on.
ExitStatus watch(const Invocation *invocation, ExitStatus (*grade_once)(const Invocation *));

// Notes the result for ./grade alone, if it is of the student's own file under the lab's own
// rubric. A failure to do so is told, and changes no verdict. In overview.c.
void remember_result(const Invocation *invocation, const Result *result);

#endif
