// Deliberate mistake: cudaMemset gets the address of the pointer, which lies on the host.
// expect: select_above launch invalid_argument
#include "atomics.h"

enum { THREADS = 256 };

static __global__ void append(const int *d_in, int n, int limit, int *d_out, int *d_count)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n && d_in[i] > limit)
        d_out[atomicAdd(d_count, 1)] = d_in[i];
}

void select_above(const int *d_in, int n, int limit, int *d_out, int *d_count, void *)
{
    CUDA_CHECK(cudaMemset(&d_count, 0, sizeof *d_count)); // the mistake
    append<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, limit, d_out, d_count);
    CUDA_CHECK(cudaGetLastError());
}
