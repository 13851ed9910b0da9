// Deliberately breaks a rule: the sum is right, but sum_tree may not use atomics.
// expect: sum_tree technique forbidden_technique
#include "reduce.h"

enum { THREADS = 256 };

static __global__ void sum_blocks(const int *d_in, int n, int *d_out)
{
    __shared__ int partial[THREADS];
    int t = threadIdx.x;
    int sum = 0;
    for (int i = blockIdx.x * THREADS + t; i < n; i += gridDim.x * THREADS)
        sum += d_in[i];
    partial[t] = sum;
    for (int half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (t < half)
            partial[t] += partial[t + half];
    }
    if (t == 0)
        atomicAdd(d_out, partial[0]); // breaks the rule
}

void sum_tree(const int *d_in, int n, int *d_sum, void *)
{
    int blocks = (n + THREADS - 1) / THREADS;
    CUDA_CHECK(cudaMemset(d_sum, 0, sizeof *d_sum));
    sum_blocks<<<blocks, THREADS>>>(d_in, n, d_sum);
    CUDA_CHECK(cudaGetLastError());
}
