// Deliberate mistake: the grid rounds down, so no block takes the elements after the last full one.
// expect: count_atomic wrong_result tail_dropped
#include "race.h"

enum { THREADS = 64 };

static __global__ void count_matches(const int *d_in, int n, int target, int *d_count)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n && d_in[i] == target)
        atomicAdd(d_count, 1);
}

void count_atomic(const int *d_in, int n, int target, int *d_count)
{
    CUDA_CHECK(cudaMemset(d_count, 0, sizeof *d_count));
    count_matches<<<max(1, n / THREADS), THREADS>>>(d_in, n, target, d_count); // the mistake
    CUDA_CHECK(cudaGetLastError());
}
