// Deliberate mistake: each block stores its count in *d_count, over that of the others.
// expect: count_fast wrong_result one_block_result
#include "race.h"

enum { THREADS = 256 };

static __global__ void count_matches(const int *d_in, int n, int target, int *d_count)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    int count = __syncthreads_count(i < n && d_in[i] == target);
    if (threadIdx.x == 0)
        *d_count = count; // the mistake
}

void count_fast(const int *d_in, int n, int target, int *d_count, void *)
{
    count_matches<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, target, d_count);
    CUDA_CHECK(cudaGetLastError());
}
