// Lab 07: the hooks and cases that the table in grader.c names, and what their files share.
#ifndef LAB07_HOOKS_H
#define LAB07_HOOKS_H

#include "../groups.h"
#include "lab.h"

enum { MAX_BLOCK = 1024 };

static inline int smaller(int a, int b)
{
    return a < b ? a : b;
}

// Element `at` of the result for one run. Only a broadcast has a use for `lane`.
typedef float RunRule(const float *run, int length, int at, int lane);

// ---- inputs.c

extern const LabCase REVERSE_CASES[], SUM_CASES[], ROTATE_CASES[], BROADCAST_CASES[], GRID_CASES[],
    SMOOTH_CASES[];

void shape_runs(LabCall *call);
const char *refuse_block_size(const LabCall *call);
void shape_tiles(LabCall *call);
void shape_tiles_and_lane(LabCall *call);
const char *refuse_tiles(const LabCall *call);
const char *refuse_tiles_and_lane(const LabCall *call);
void shape_steps(LabCall *call);
const char *refuse_steps(const LabCall *call);

// ---- expected.c

float reversed(const float *run, int length, int at, int lane);
float from_next(const float *run, int length, int at, int lane);
float from_lane(const float *run, int length, int at, int lane);
void expect_reversed(LabCall *call);
void expect_sums(LabCall *call);
void expect_rotation(LabCall *call);
void expect_broadcast(LabCall *call);
void expect_first_element(LabCall *call);
// In floats, as the contract words a step.
void take_steps(float *x, int n, int steps);
void expect_smoothed(LabCall *call);

// ---- diagnoses.c

void diagnose_reversed(LabCall *call);
void diagnose_sums(LabCall *call);
void diagnose_rotation(LabCall *call);
void diagnose_broadcast(LabCall *call);
void diagnose_first_element(LabCall *call);
void diagnose_smoothed(LabCall *call);

#endif
