// In the style of the threadFenceReduction sample: the last block to retire merges the ranges.
#include "float_atomics.h"
#include <math.h>

constexpr int THREADS = 128, MAX_BLOCKS = 64;

__device__ unsigned retired = 0;

// Thread 0 ends with the block's range.
__device__ void block_range(float &lo, float &hi)
{
    __shared__ float los[THREADS], his[THREADS];
    int t = threadIdx.x;
    for (int half = THREADS / 2; half > 0; half /= 2) {
        los[t] = lo;
        his[t] = hi;
        __syncthreads();
        if (t < half) {
            lo = fminf(lo, los[t + half]);
            hi = fmaxf(hi, his[t + half]);
        }
        __syncthreads();
    }
}

__global__ void range_kernel(const float *in, int n, volatile float *parts, float *least,
                             float *greatest)
{
    __shared__ bool last;
    float lo = INFINITY, hi = -INFINITY;
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS) {
        lo = fminf(lo, in[i]);
        hi = fmaxf(hi, in[i]);
    }
    block_range(lo, hi);
    if (threadIdx.x == 0) {
        parts[2 * blockIdx.x] = lo;
        parts[2 * blockIdx.x + 1] = hi;
        __threadfence();
        last = atomicInc(&retired, gridDim.x) == gridDim.x - 1;
        __threadfence();
    }
    __syncthreads();
    if (!last)
        return;
    if (threadIdx.x < gridDim.x) {
        lo = parts[2 * threadIdx.x];
        hi = parts[2 * threadIdx.x + 1];
    }
    block_range(lo, hi);
    if (threadIdx.x == 0) {
        *least = lo;
        *greatest = hi;
        retired = 0;
    }
}

void float_range(const float *d_in, int n, float *d_min, float *d_max, void *d_scratch)
{
    int blocks = min(MAX_BLOCKS, (n + THREADS - 1) / THREADS);
    range_kernel<<<blocks, THREADS>>>(d_in, n, (float *)d_scratch, d_min, d_max);
    CUDA_CHECK(cudaGetLastError());
}
