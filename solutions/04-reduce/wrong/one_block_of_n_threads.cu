// Deliberate mistake: one block with a thread for each element. A block has at most 1024.
// expect: sum_shuffle launch bad_configuration
#include "reduce.h"

static __global__ void add_warps(const int *d_in, int n, long long *d_sum)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    long long sum = i < n ? d_in[i] : 0;
    for (int half = 16; half > 0; half /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, half);
    if (threadIdx.x % 32 == 0)
        atomicAdd((unsigned long long *)d_sum, (unsigned long long)sum);
}

void sum_shuffle(const int *d_in, int n, long long *d_sum, void *)
{
    CUDA_CHECK(cudaMemset(d_sum, 0, sizeof *d_sum));
    add_warps<<<1, (n + 31) / 32 * 32>>>(d_in, n, d_sum); // the mistake
    CUDA_CHECK(cudaGetLastError());
}
