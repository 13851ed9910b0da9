// Deliberate mistake: the last warp's steps have no barrier, as if its lanes ran in lockstep.
// expect: sum_tree race shared_race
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
    __syncthreads();
    for (int half = THREADS / 2; half > 32; half /= 2) {
        if (t < half)
            partial[t] += partial[t + half];
        __syncthreads();
    }
    for (int half = 32; half > 0; half /= 2) // the mistake: no __syncwarp between steps
        if (t < half)
            partial[t] += partial[t + half];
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
