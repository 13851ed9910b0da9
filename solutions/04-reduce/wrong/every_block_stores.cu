// Deliberate mistake: every block stores its own sum in the one output, and the last to do so wins.
// expect: sum_tree wrong_result one_block_result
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
        *d_out = partial[0]; // the mistake
}

void sum_tree(const int *d_in, int n, int *d_sum, void *)
{
    int blocks = (n + THREADS - 1) / THREADS;
    sum_blocks<<<blocks, THREADS>>>(d_in, n, d_sum);
    CUDA_CHECK(cudaGetLastError());
}
