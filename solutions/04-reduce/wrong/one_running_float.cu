// Deliberate mistake: every element is added into one float. At 2^24, adding 1 no longer changes
// it.
// expect: sum_fast wrong_result float_stopped_growing
// needs: gpu
#include "reduce.h"

enum { THREADS = 256 };

static __global__ void add_each(const float *d_in, int n, float *d_sum)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n)
        atomicAdd(d_sum, d_in[i]); // the mistake
}

void sum_fast(const float *d_in, int n, float *d_sum, void *)
{
    CUDA_CHECK(cudaMemset(d_sum, 0, sizeof *d_sum));
    add_each<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, d_sum);
    CUDA_CHECK(cudaGetLastError());
}
