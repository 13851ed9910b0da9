// Deliberate mistake: the grid rounds down, so no block takes the elements after the last full one.
// expect: select_above wrong_result tail_dropped
#include "atomics.h"

enum { THREADS = 32 };

static __global__ void append(const int *d_in, int n, int limit, int *d_out, int *d_count)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n && d_in[i] > limit)
        d_out[atomicAdd(d_count, 1)] = d_in[i];
}

void select_above(const int *d_in, int n, int limit, int *d_out, int *d_count, void *)
{
    CUDA_CHECK(cudaMemset(d_count, 0, sizeof *d_count));
    append<<<max(1, n / THREADS), THREADS>>>(d_in, n, limit, d_out, d_count); // the mistake
    CUDA_CHECK(cudaGetLastError());
}
