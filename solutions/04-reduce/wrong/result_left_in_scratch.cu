// Deliberate mistake: the last pass writes to scratch like the one before it, so the sum never
// reaches the output.
// expect: sum_tree wrong_result never_written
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

void sum_tree(const int *d_in, int n, int *, void *d_scratch)
{
    int blocks = (n + THREADS - 1) / THREADS;
    int *d_partials = (int *)d_scratch;
    sum_blocks<<<blocks, THREADS>>>(d_in, n, d_partials);
    sum_blocks<<<1, THREADS>>>(d_partials, blocks, d_partials + blocks); // the mistake
    CUDA_CHECK(cudaGetLastError());
}
