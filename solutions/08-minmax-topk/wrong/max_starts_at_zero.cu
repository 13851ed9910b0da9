// Deliberate mistake: the maximum starts from 0, which no negative element beats.
// expect: min_max wrong_result wrong_start
#include "topk.h"

#include <limits.h>

enum { THREADS = 256 };

static __global__ void reset(int *d_min, int *d_max)
{
    *d_min = INT_MAX;
    *d_max = 0; // the mistake
}

static __global__ void apply(const int *d_in, int n, int *d_min, int *d_max)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n) {
        atomicMin(d_min, d_in[i]);
        atomicMax(d_max, d_in[i]);
    }
}

void min_max(const int *d_in, int n, int *d_min, int *d_max, void *)
{
    reset<<<1, 1>>>(d_min, d_max);
    apply<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, d_min, d_max);
    CUDA_CHECK(cudaGetLastError());
}
