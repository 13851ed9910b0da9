// Deliberate mistake: nothing clears the block's counter. Shared memory does not start at zero.
// expect: count_atomic uninitialized read_before_write
// needs: race-check
#include "race.h"

enum { THREADS = 256 };

static __global__ void count_matches(const int *d_in, int n, int target, int *d_count)
{
    __shared__ int block_count; // the mistake
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n && d_in[i] == target)
        atomicAdd(&block_count, 1);
    __syncthreads();
    if (threadIdx.x == 0)
        atomicAdd(d_count, block_count);
}

void count_atomic(const int *d_in, int n, int target, int *d_count)
{
    CUDA_CHECK(cudaMemset(d_count, 0, sizeof *d_count));
    count_matches<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, target, d_count);
    CUDA_CHECK(cudaGetLastError());
}
