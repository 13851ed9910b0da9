// Deliberate mistake: only the threads that add reach the tree's barrier. The others wait at a
// different one.
// expect: sum_tree sync divergent_barrier
// needs: race-check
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
        if (t < half) {
            __syncthreads(); // the mistake
            partial[t] += partial[t + half];
        }
    }
    __syncthreads();
    if (t == 0)
        d_out[blockIdx.x] = partial[0];
}

void sum_tree(const int *d_in, int n, int *d_sum, void *d_scratch)
{
    int blocks = (n + THREADS - 1) / THREADS;
    sum_blocks<<<blocks, THREADS>>>(d_in, n, (int *)d_scratch);
    sum_blocks<<<1, THREADS>>>((int *)d_scratch, blocks, d_sum);
    CUDA_CHECK(cudaGetLastError());
}
