// In the style of Harris's reduction: a template unrolls the tree, and the last warp uses
// __syncwarp.
#include "reduce.h"

template <unsigned Size, unsigned Half>
__device__ void block_step(int *s, unsigned t)
{
    if (Size >= 2 * Half) {
        if (t < Half)
            s[t] += s[t + Half];
        __syncthreads();
    }
}

template <unsigned Size>
__global__ void reduce(const int *in, int *out, unsigned n)
{
    extern __shared__ int s[];
    unsigned t = threadIdx.x;
    int sum = 0;
    for (unsigned i = blockIdx.x * 2 * Size + t; i < n; i += 2 * Size * gridDim.x) {
        sum += in[i];
        if (i + Size < n)
            sum += in[i + Size];
    }
    s[t] = sum;
    __syncthreads();
    block_step<Size, 256>(s, t);
    block_step<Size, 128>(s, t);
    block_step<Size, 64>(s, t);
    if (t < 32) {
        volatile int *v = s;
        sum = v[t];
#pragma unroll
        for (int half = 32; half > 0; half >>= 1) {
            sum += v[t + half];
            __syncwarp();
            v[t] = sum;
            __syncwarp();
        }
    }
    if (t == 0)
        out[blockIdx.x] = sum;
}

void sum_tree(const int *d_in, int n, int *d_sum, void *d_scratch)
{
    int blocks = min(64, (n + 511) / 512);
    reduce<256><<<blocks, 256, 256 * sizeof(int)>>>(d_in, (int *)d_scratch, n);
    reduce<64><<<1, 64, 64 * sizeof(int)>>>((int *)d_scratch, d_sum, blocks);
    CUDA_CHECK(cudaGetLastError());
}
