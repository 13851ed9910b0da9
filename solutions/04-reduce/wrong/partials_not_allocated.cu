// Deliberate mistake: the pointer for the blocks' sums is never given any memory.
// expect: sum_tree out_of_bounds illegal_address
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
        d_out[blockIdx.x] = partial[0];
}

void sum_tree(const int *d_in, int n, int *d_sum, void *)
{
    int blocks = (n + THREADS - 1) / THREADS;
    int *d_partials = NULL; // the mistake
    sum_blocks<<<blocks, THREADS>>>(d_in, n, d_partials);
    sum_blocks<<<1, THREADS>>>(d_partials, blocks, d_sum);
    CUDA_CHECK(cudaGetLastError());
}
