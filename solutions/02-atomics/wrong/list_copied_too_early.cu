// Deliberate mistake: no barrier between filling the block's list and reading its length.
// expect: select_above race shared_race
// needs: race-check
#include "atomics.h"

enum { THREADS = 256 };

static __global__ void append(const int *d_in, int n, int limit, int *d_out, int *d_count)
{
    __shared__ int kept[THREADS];
    __shared__ int length, start;
    int t = threadIdx.x;
    int i = blockIdx.x * THREADS + t;
    if (t == 0)
        length = 0;
    __syncthreads();
    if (i < n && d_in[i] > limit)
        kept[atomicAdd(&length, 1)] = d_in[i];
    if (t == 0) // the mistake
        start = atomicAdd(d_count, length);
    __syncthreads();
    if (t < length)
        d_out[start + t] = kept[t];
}

void select_above(const int *d_in, int n, int limit, int *d_out, int *d_count, void *)
{
    CUDA_CHECK(cudaMemset(d_count, 0, sizeof *d_count));
    append<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, limit, d_out, d_count);
    CUDA_CHECK(cudaGetLastError());
}
