// The finding for a process that was ended for going over a cap.
#ifndef WARPLAB_EXCESS_H
#define WARPLAB_EXCESS_H

#include "finding.h"
#include "run/process.h"

// After process_stop, which returned `status`. `who` is "the task" or "the compiler". False if it
// kept within its caps.
bool excess_explain(Pool *pool, const Process *process, int status, const char *who,
                    Finding *finding);

#endif
