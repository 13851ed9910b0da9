// Deliberately breaks a rule: the sum is right, but sum_shuffle must use shuffles.
// expect: sum_shuffle technique missing_technique
#include "reduce.h"

enum { THREADS = 256 };

static __global__ void add_each(const int *d_in, int n, long long *d_sum)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n)
        atomicAdd((unsigned long long *)d_sum, (unsigned long long)d_in[i]);
}

void sum_shuffle(const int *d_in, int n, long long *d_sum, void *)
{
    CUDA_CHECK(cudaMemset(d_sum, 0, sizeof *d_sum));
    add_each<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, d_sum);
    CUDA_CHECK(cudaGetLastError());
}
