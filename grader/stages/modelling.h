// Models the time of one call, at a task's real size, on the card that the simulator stands in for.
#ifndef WARPLAB_MODELLING_H
#define WARPLAB_MODELLING_H

#include "build/artifacts.h"
#include "cases/cases.h"
#include "score/records.h"

// Every student's file meets the same input and the same schedule.
enum { MODEL_SEED = 1 };
// Raise it with any change to a modelled time, and run `make speed-rivals`.
enum { MODEL_VERSION = 3 };

typedef struct {
    const Machine *machine;
    const LabTask *task;
    Case c;
    double time_limit_s; // for host code
    const char *symbol;  // the function to call in place of the task's own, or NULL
} Modelling;

// Also checks the outputs. The record's rivals are left at 0.
ModelRecord model_call(Pool *pool, const Modelling *modelling, const char *library);

#endif
