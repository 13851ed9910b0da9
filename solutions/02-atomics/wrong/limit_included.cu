// Deliberate mistake: elements equal to the limit are kept too.
// expect: select_above wrong_result limit_included
#include "atomics.h"

enum { THREADS = 256 };

static __global__ void append(const int *d_in, int n, int limit, int *d_out, int *d_count)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n && d_in[i] >= limit) // the mistake
        d_out[atomicAdd(d_count, 1)] = d_in[i];
}

void select_above(const int *d_in, int n, int limit, int *d_out, int *d_count, void *)
{
    CUDA_CHECK(cudaMemset(d_count, 0, sizeof *d_count));
    append<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, limit, d_out, d_count);
    CUDA_CHECK(cudaGetLastError());
}
