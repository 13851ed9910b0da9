// Deliberate mistake: the comparisons are written so that a NaN wins them.
// expect: float_range wrong_result nan_not_ignored
#include "float_atomics.h"

enum { THREADS = 128, BLOCKS = 32 };

// Thread t leaves the range of its elements in d_lows[t] and d_highs[t].
static __global__ void thread_ranges(const float *d_in, int n, float *d_lows, float *d_highs)
{
    int thread = blockIdx.x * THREADS + threadIdx.x;
    float low = INFINITY, high = -INFINITY;
    for (int i = thread; i < n; i += BLOCKS * THREADS) {
        low = low < d_in[i] ? low : d_in[i]; // the mistake, here and below
        high = high > d_in[i] ? high : d_in[i];
    }
    d_lows[thread] = low;
    d_highs[thread] = high;
}

static __global__ void join_ranges(const float *d_lows, const float *d_highs, int count,
                                   float *d_min, float *d_max)
{
    float low = INFINITY, high = -INFINITY;
    for (int i = 0; i < count; i++) {
        low = low < d_lows[i] ? low : d_lows[i];
        high = high > d_highs[i] ? high : d_highs[i];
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
