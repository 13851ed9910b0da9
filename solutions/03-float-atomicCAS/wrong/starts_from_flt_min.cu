// Deliberate mistake: FLT_MIN is taken for the lowest float, but it is the least positive normal
// one.
// expect: float_range wrong_result wrong_start
#include "float_atomics.h"

#include <float.h>

enum { THREADS = 128, BLOCKS = 32 };

// Thread t leaves the range of its elements in d_lows[t] and d_highs[t].
static __global__ void thread_ranges(const float *d_in, int n, float *d_lows, float *d_highs)
{
    int thread = blockIdx.x * THREADS + threadIdx.x;
    float low = INFINITY, high = FLT_MIN; // the mistake
    for (int i = thread; i < n; i += BLOCKS * THREADS) {
        low = fminf(low, d_in[i]);
        high = fmaxf(high, d_in[i]);
    }
    d_lows[thread] = low;
    d_highs[thread] = high;
}

static __global__ void join_ranges(const float *d_lows, const float *d_highs, int count,
                                   float *d_min, float *d_max)
{
    float low = INFINITY, high = -INFINITY;
    for (int i = 0; i < count; i++) {
        low = fminf(low, d_lows[i]);
        high = fmaxf(high, d_highs[i]);
    }
    *d_min = low;
    *d_max = high;
}

void float_range(const float *d_in, int n, float *d_min, float *d_max, void *d_scratch)
{
    float *d_lows = (float *)d_scratch, *d_highs = d_lows + BLOCKS * THREADS;
    thread_ranges<<<BLOCKS, THREADS>>>(d_in, n, d_lows, d_highs);
    join_ranges<<<1, 1>>>(d_lows, d_highs, min(n, BLOCKS * THREADS), d_min, d_max);
    CUDA_CHECK(cudaGetLastError());
}
