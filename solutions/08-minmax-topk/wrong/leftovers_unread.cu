// Deliberate mistake: elements are loaded four at a time, and those left over are never read.
// expect: min_max wrong_result nothing_seen
#include "topk.h"

#include <limits.h>

enum { THREADS = 256 };

static __global__ void reset(int *d_min, int *d_max)
{
    *d_min = INT_MAX;
    *d_max = INT_MIN;
}

static __global__ void apply(const int *d_in, int n, int *d_min, int *d_max)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n / 4) { // the mistake
        int4 quad = ((const int4 *)d_in)[i];
        atomicMin(d_min, min(min(quad.x, quad.y), min(quad.z, quad.w)));
        atomicMax(d_max, max(max(quad.x, quad.y), max(quad.z, quad.w)));
    }
}

void min_max(const int *d_in, int n, int *d_min, int *d_max, void *)
{
    reset<<<1, 1>>>(d_min, d_max);
    apply<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, d_min, d_max);
    CUDA_CHECK(cudaGetLastError());
}
