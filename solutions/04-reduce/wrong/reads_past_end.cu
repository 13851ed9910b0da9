// Deliberate mistake: the bounds check guards the additions but not the load. The sum is right,
// yet the last block reads past the input.
// expect: sum_tree out_of_bounds read_out_of_bounds
// needs: race-check
#include "reduce.h"

enum { THREADS = 256 };

static __global__ void sum_blocks(const int *d_in, int n, int *d_out)
{
    __shared__ int partial[THREADS];
    int t = threadIdx.x;
    int i = blockIdx.x * THREADS + t;
    partial[t] = d_in[i]; // the mistake
    for (int half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (t < half && i + half < n)
            partial[t] += partial[t + half];
    }
    if (t == 0)
        d_out[blockIdx.x] = partial[0];
}

void sum_tree(const int *d_in, int n, int *d_sum, void *d_scratch)
{
    int *d_partials = (int *)d_scratch;
    while (n > THREADS) {
        int blocks = (n + THREADS - 1) / THREADS;
        sum_blocks<<<blocks, THREADS>>>(d_in, n, d_partials);
        d_in = d_partials;
        n = blocks;
        d_partials += blocks;
    }
    sum_blocks<<<1, THREADS>>>(d_in, n, d_sum);
    CUDA_CHECK(cudaGetLastError());
}
