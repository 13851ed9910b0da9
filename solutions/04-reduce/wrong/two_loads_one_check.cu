// Deliberate mistake: each thread loads two elements but checks only the first index, so it adds
// whatever lies past the end.
// expect: sum_tree wrong_result mismatch
#include "reduce.h"

enum { THREADS = 256 };

static __global__ void sum_blocks(const int *d_in, int n, int *d_out)
{
    __shared__ int partial[THREADS];
    int t = threadIdx.x;
    int i = blockIdx.x * 2 * THREADS + t;
    partial[t] = i < n ? d_in[i] + d_in[i + THREADS] : 0; // the mistake
    for (int half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (t < half)
            partial[t] += partial[t + half];
    }
    if (t == 0)
        d_out[blockIdx.x] = partial[0];
}

void sum_tree(const int *d_in, int n, int *d_sum, void *d_scratch)
{
    int *d_partials = (int *)d_scratch;
    while (n > 2 * THREADS) {
        int blocks = (n + 2 * THREADS - 1) / (2 * THREADS);
        sum_blocks<<<blocks, THREADS>>>(d_in, n, d_partials);
        d_in = d_partials;
        n = blocks;
        d_partials += blocks;
    }
    sum_blocks<<<1, THREADS>>>(d_in, n, d_sum);
    CUDA_CHECK(cudaGetLastError());
}
