// Deliberate mistake: the value and its index are updated by two separate atomics.
// expect: arg_max wrong_result not_the_maximum|one_block_result|later_tie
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
        atomicExch(d_index, i); // the mistake: a better element may have come and gone by now
}

void arg_max(const int *d_in, int n, int *d_index, void *d_scratch)
{
    start<<<1, 1>>>(d_in, (int *)d_scratch, d_index);
    compete<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, (int *)d_scratch, d_index);
    CUDA_CHECK(cudaGetLastError());
}
