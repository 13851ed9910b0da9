// Deliberate mistake: an atomic guards the value, and a plain store follows it with the index.
// expect: arg_max race global_race
// needs: race-check
#include "topk.h"

enum { THREADS = 256 };

static __global__ void start(const int *d_in, int *d_best, int *d_index)
{
    *d_best = d_in[0];
    *d_index = 0;
}

static __global__ void compete(const int *d_in, int n, int *d_best, int *d_index)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n && atomicMax(d_best, d_in[i]) < d_in[i])
        *d_index = i; // the mistake: a better element may have come and gone by now
}

void arg_max(const int *d_in, int n, int *d_index, void *d_scratch)
{
    start<<<1, 1>>>(d_in, (int *)d_scratch, d_index);
    compete<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, (int *)d_scratch, d_index);
    CUDA_CHECK(cudaGetLastError());
}
