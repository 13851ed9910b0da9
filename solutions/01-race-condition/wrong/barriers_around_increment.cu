// Deliberate mistake: barriers around the plain increment, as if they made threads take turns.
// expect: count_atomic wrong_result updates_lost
#include "race.h"

enum { THREADS = 256 };

static __global__ void count_matches(const int *d_in, int n, int target, int *d_count)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    bool matches = i < n && d_in[i] == target;
    __syncthreads();
    if (matches)
        (*d_count)++; // the mistake
    __syncthreads();
}

void count_atomic(const int *d_in, int n, int target, int *d_count)
{
    CUDA_CHECK(cudaMemset(d_count, 0, sizeof *d_count));
    count_matches<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, target, d_count);
    CUDA_CHECK(cudaGetLastError());
}
