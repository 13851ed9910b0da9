// Grades a batch on this machine.
#ifndef WARPLAB_SCHEDULE_H
#define WARPLAB_SCHEDULE_H

#include "class/batch.h"

// `cards` as cards_find gave them. A grading that fails is a result with its cause; an error is
// what stops the whole batch, such as a full disk.
Error schedule_batch(Pool *pool, const Batch *batch, Strings cards);

#endif
