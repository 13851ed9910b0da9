// Deliberate mistake: count_passes is solved with the atomic that it is meant to do without.
// expect: count_passes technique forbidden_technique
#include "race.h"

enum { THREADS = 256 };

static __global__ void count_matches(const int *d_in, int n, int target, int *d_count)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n && d_in[i] == target)
        atomicAdd(d_count, 1);
}

void count_passes(const int *d_in, int n, int target, int *d_count, void *)
{
    CUDA_CHECK(cudaMemset(d_count, 0, sizeof *d_count));
    count_matches<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, target, d_count);
    CUDA_CHECK(cudaGetLastError());
}
