// Deliberate mistake: nothing clears *d_count, so the matches are added onto garbage.
// expect: count_atomic wrong_result not_cleared
#include "race.h"

enum { THREADS = 256 };

static __global__ void count_matches(const int *d_in, int n, int target, int *d_count)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n && d_in[i] == target)
        atomicAdd(d_count, 1);
}

void count_atomic(const int *d_in, int n, int target, int *d_count)
{
    count_matches<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, target, d_count);
    CUDA_CHECK(cudaGetLastError());
}
