// Deliberate mistake: the slot is read from the counter, so the lanes of a warp all get the same.
// expect: select_above wrong_result slot_unfilled
#include "atomics.h"

enum { THREADS = 256 };

static __global__ void append(const int *d_in, int n, int limit, int *d_out, int *d_count)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n && d_in[i] > limit) {
        d_out[*d_count] = d_in[i]; // the mistake
        atomicAdd(d_count, 1);
    }
}

void select_above(const int *d_in, int n, int limit, int *d_out, int *d_count, void *)
{
    CUDA_CHECK(cudaMemset(d_count, 0, sizeof *d_count));
    append<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, limit, d_out, d_count);
    CUDA_CHECK(cudaGetLastError());
}
