// Deliberate mistake: every block stores its own extremes in the outputs, and the last one wins.
// expect: min_max wrong_result one_block_result
#include "topk.h"

enum { THREADS = 256 };

static __global__ void apply(const int *d_in, int n, int *d_min, int *d_max)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    __shared__ int low, high;
    if (threadIdx.x == 0)
        low = high = d_in[i];
    __syncthreads();
    if (i < n) {
        atomicMin(&low, d_in[i]);
        atomicMax(&high, d_in[i]);
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        *d_min = low; // the mistake
        *d_max = high;
    }
}

void min_max(const int *d_in, int n, int *d_min, int *d_max, void *)
{
    apply<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, d_min, d_max);
    CUDA_CHECK(cudaGetLastError());
}
