// Deliberate mistake: a thread past the end holds 0, which is a match when the target is 0.
// expect: count_fast wrong_result padding_counted
#include "race.h"

enum { THREADS = 256 };

static __global__ void count_matches(const int *d_in, int n, int target, int *d_count)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    int value = i < n ? d_in[i] : 0; // the mistake
    int count = __syncthreads_count(value == target);
    if (threadIdx.x == 0)
        atomicAdd(d_count, count);
}

void count_fast(const int *d_in, int n, int target, int *d_count, void *)
{
    CUDA_CHECK(cudaMemset(d_count, 0, sizeof *d_count));
    count_matches<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, target, d_count);
    CUDA_CHECK(cudaGetLastError());
}
