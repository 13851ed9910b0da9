// Lab 02: the baseline that the speedup of select_above is counted from. One atomic for each kept
// element: correct, but every warp on the card queues for the same counter.
#include "atomics.h"

enum { BLOCK_THREADS = 256 };

static __global__ void append_each(const int *d_in, int n, int limit, int *d_out, int *d_count)
{
    int i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i < n && d_in[i] > limit)
        d_out[atomicAdd(d_count, 1)] = d_in[i];
}

void select_above(const int *d_in, int n, int limit, int *d_out, int *d_count, void *)
{
    int blocks = (n + BLOCK_THREADS - 1) / BLOCK_THREADS;
    CUDA_CHECK(cudaMemsetAsync(d_count, 0, sizeof *d_count));
    append_each<<<blocks, BLOCK_THREADS>>>(d_in, n, limit, d_out, d_count);
    CUDA_CHECK(cudaGetLastError());
}
