// Deliberate mistake: a warp adds in an int, and widens its total only after it has overflowed.
// expect: sum_shuffle wrong_result overflow_32_bits
#include "reduce.h"

enum { THREADS = 256 };

static __global__ void add_warps(const int *d_in, int n, long long *d_sum)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    int sum = i < n ? d_in[i] : 0; // the mistake
    for (int half = 16; half > 0; half /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, half);
    if (threadIdx.x % 32 == 0)
        atomicAdd((unsigned long long *)d_sum, (unsigned long long)sum);
}

void sum_shuffle(const int *d_in, int n, long long *d_sum, void *)
{
    CUDA_CHECK(cudaMemset(d_sum, 0, sizeof *d_sum));
    add_warps<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, d_sum);
    CUDA_CHECK(cudaGetLastError());
}
