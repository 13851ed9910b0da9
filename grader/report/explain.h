// What --explain prints: the simulator's counts for one case, and the largest waste among them.
#ifndef WARPLAB_EXPLAIN_H
#define WARPLAB_EXPLAIN_H

#include "base/pool.h"
#include "run/protocol.h"

#include <stdio.h>

typedef struct {
    const char *source;     // the submission's text
    const Reply *yours;     // with its profile
    const Reply *reference; // NULL if it could not be run; only its totals are used
    double share;           // this case's size over that of a timed one
} Explanation;

// A row for each line of the submission that ran, then its totals and the reference's.
void explain_table(Pool *pool, FILE *out, const Explanation *explanation);

// One sentence. In explain_waste.c, as is the next.
const char *explain_waste(Pool *pool, const Explanation *explanation);
// Zeros for NULL.
LineCounts explain_totals(const Reply *reply);

#endif
