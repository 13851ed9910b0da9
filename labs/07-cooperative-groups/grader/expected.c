// Lab 07: what each task must leave in d_data.
#include "hooks.h"

#include <float.h>
#include <math.h>

// ---- Tasks that treat each run of `size` elements alike. The last run may be short.

float reversed(const float *run, int length, int at, int lane)
{
    (void)lane;
    return run[length - 1 - at];
}

float from_next(const float *run, int length, int at, int lane)
{
    (void)lane;
    return run[(at + 1) % length];
}

float from_lane(const float *run, int length, int at, int lane)
{
    (void)at;
    return run[lane % length];
}

static void expect_runs(LabCall *call, RunRule *rule, int size, int lane)
{
    const float *in = lab_input(call, "d_data");
    float *out = lab_expected(call, "d_data");
    for (int first = 0; first < call->n; first += size) {
        int length = smaller(size, call->n - first);
        for (int at = 0; at < length; at++)
            out[first + at] = rule(in + first, length, at, lane);
    }
}

void expect_reversed(LabCall *call)
{
    expect_runs(call, reversed, lab_int(call, "block_size"), 0);
}

// A call has one tolerance, which is that of its largest tile.
void expect_sums(LabCall *call)
{
    const float *in = lab_input(call, "d_data");
    float *out = lab_expected(call, "d_data");
    int size = lab_int(call, "tile_size");
    for (int first = 0; first < call->n; first += size) {
        double sum;
        call->tolerance = fmax(call->tolerance, lab_float_sum(in + first, (size_t)size, &sum));
        for (int at = 0; at < size; at++)
            out[first + at] = (float)sum;
    }
}

void expect_rotation(LabCall *call)
{
    expect_runs(call, from_next, lab_int(call, "tile_size"), 0);
}

void expect_broadcast(LabCall *call)
{
    expect_runs(call, from_lane, lab_int(call, "tile_size"), lab_int(call, "lane"));
}

void expect_first_element(LabCall *call)
{
    expect_runs(call, from_lane, call->n, 0);
}

// ---- smooth

void take_steps(float *x, int n, int steps)
{
    for (int step = 0; step < steps; step++) {
        float first = x[0];
        for (int i = 0; i < n - 1; i++)
            x[i] = (x[i] + x[i + 1]) * 0.5f;
        x[n - 1] = (x[n - 1] + first) * 0.5f;
    }
}

void expect_smoothed(LabCall *call)
{
    const float *in = lab_input(call, "d_data");
    float *out = lab_expected(call, "d_data"), largest = 0;
    for (int i = 0; i < call->n; i++) {
        out[i] = in[i];
        largest = fabsf(in[i]) > largest ? fabsf(in[i]) : largest;
    }
    take_steps(out, call->n, lab_int(call, "steps"));
    call->tolerance = 1e-5 * largest + FLT_MIN;
}
