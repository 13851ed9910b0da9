// Lab 01: the baseline that the speedup of count_fast is counted from. One atomicAdd for each
// match: correct, but the atomics all go to one cell, where they take turns.
#include "race.h"

enum { BLOCK_THREADS = 256 };

static __global__ void add_each_match(const int *d_in, int n, int target, int *d_count)
{
    int i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i < n && d_in[i] == target)
        atomicAdd(d_count, 1);
}

void count_fast(const int *d_in, int n, int target, int *d_count, void *)
{
    int blocks = (n + BLOCK_THREADS - 1) / BLOCK_THREADS;
    CUDA_CHECK(cudaMemsetAsync(d_count, 0, sizeof *d_count));
    add_each_match<<<blocks, BLOCK_THREADS>>>(d_in, n, target, d_count);
    CUDA_CHECK(cudaGetLastError());
}
