// Lab 04: the baseline that the speedup of sum_fast is counted from. The plain tree in shared
// memory, one element a thread: correct, but each 4-byte load is followed by eight barriers.
#include "reduce.h"

enum { BLOCK_THREADS = 256 };

// Block b writes the sum of its BLOCK_THREADS elements to d_out[b].
static __global__ void sum_blocks(const float *d_in, int n, float *d_out)
{
    __shared__ float partial[BLOCK_THREADS];
    int t = threadIdx.x;
    int i = blockIdx.x * BLOCK_THREADS + t;

    partial[t] = i < n ? d_in[i] : 0.0f;
    for (int half = BLOCK_THREADS / 2; half > 0; half /= 2) {
        __syncthreads(); // or partial[t + half] could be read before its owner has written it
        if (t < half)
            partial[t] += partial[t + half];
    }
    if (t == 0)
        d_out[blockIdx.x] = partial[0];
}

void sum_fast(const float *d_in, int n, float *d_sum, void *d_scratch)
{
    float *d_partials = (float *)d_scratch;
    int blocks;
    do {
        blocks = (n + BLOCK_THREADS - 1) / BLOCK_THREADS;
        sum_blocks<<<blocks, BLOCK_THREADS>>>(d_in, n, blocks == 1 ? d_sum : d_partials);
        CUDA_CHECK(cudaGetLastError());
        d_in = d_partials;
        n = blocks;
        d_partials += blocks;
    } while (blocks > 1);
}
