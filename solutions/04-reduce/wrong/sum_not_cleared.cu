// Deliberate mistake: nothing clears *d_sum, so the warps add onto garbage.
// expect: sum_shuffle wrong_result not_cleared
#include "reduce.h"

enum { THREADS = 256 };

static __global__ void add_warps(const int *d_in, int n, long long *d_sum)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    long long sum = i < n ? d_in[i] : 0;
    for (int half = 16; half > 0; half /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, half);
    if (threadIdx.x % 32 == 0)
        atomicAdd((unsigned long long *)d_sum, (unsigned long long)sum);
}

void sum_shuffle(const int *d_in, int n, long long *d_sum, void *)
{
    add_warps<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, d_sum);
    CUDA_CHECK(cudaGetLastError());
}
