// Deliberate mistake: the kernel clears *d_sum itself. The barrier holds back only block 0, so
// another block's total can be wiped out.
// expect: sum_shuffle race global_race
// needs: race-check
#include "reduce.h"

enum { THREADS = 256 };

static __global__ void add_warps(const int *d_in, int n, long long *d_sum)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i == 0) // the mistake
        *d_sum = 0;
    __syncthreads();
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
