// Deliberate mistake: the grid is sized for n / 4 threads, so below four elements it has no blocks.
// expect: sum_fast launch bad_configuration
#include "reduce.h"

enum { THREADS = 256 };

static __global__ void add_quads(const float *d_in, int n, float *d_sum)
{
    int thread = blockIdx.x * THREADS + threadIdx.x;
    float sum = thread < n % 4 ? d_in[n / 4 * 4 + thread] : 0.0f;
    for (int i = thread; i < n / 4; i += gridDim.x * THREADS) {
        float4 quad = ((const float4 *)d_in)[i];
        sum += (quad.x + quad.y) + (quad.z + quad.w);
    }
    for (int half = 16; half > 0; half /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, half);
    if (threadIdx.x % 32 == 0)
        atomicAdd(d_sum, sum);
}

void sum_fast(const float *d_in, int n, float *d_sum, void *)
{
    int blocks = min((n / 4 + THREADS - 1) / THREADS, 128); // the mistake
    CUDA_CHECK(cudaMemset(d_sum, 0, sizeof *d_sum));
    add_quads<<<blocks, THREADS>>>(d_in, n, d_sum);
    CUDA_CHECK(cudaGetLastError());
}
