// The speed model: an observer that works out how long a card would take. docs/speed.md says how.
//
//   model.c         the host and the streams, and the list of costs
//   facts.c         what is known of each operation
//   listing.c       the machine code, with routes.c and sketch.c
//   walk.c          a warp's clock, on its way through that code
//   clocks.c        blocks, barriers and fences
//   instructions.c  what the instructions cost a multiprocessor
//   accesses.c      lines and sectors, with caches.c
//   banks.c         shared memory
//   local.c         arrays in local memory
//   meetings.c      atomics, flags and CAS loops
//   bounds.c        a launch's time, and what bounds it
#ifndef WARPLAB_SIM_SPEED_MODEL_H
#define WARPLAB_SIM_SPEED_MODEL_H

#include "costs.h"
#include "sim/execute/observer.h"

// The card must have rates. The end of each piece of work is stored in `now_us`.
Observer *model_create(const Card *card, double *now_us);
// Starts the timer, with nothing in the caches.
void model_start(Observer *model);
// The time since then. The host's last call, if it is a wait, is the timer's own. After a fault,
// the time is that of the work that was done.
ModelledTime model_stop(Observer *model);

#endif
