// In the style of Kirk and Hwu: coarsened threads update a private copy, which the block commits.
#include "atomics.h"
#include <limits.h>

#define BLOCK_DIM 256
#define COARSE_FACTOR 4

__host__ __device__ Tally empty_tally(int remaining)
{
    return Tally{0u, remaining, INT_MAX, INT_MIN, ~0u, 0u, 0u};
}

__device__ void commit(Tally *to, const Tally &from)
{
    atomicAdd(&to->sum, from.sum);
    atomicAdd(&to->remaining, from.remaining);
    atomicMin(&to->min, from.min);
    atomicMax(&to->max, from.max);
    atomicAnd(&to->and_bits, from.and_bits);
    atomicOr(&to->or_bits, from.or_bits);
    atomicXor(&to->xor_bits, from.xor_bits);
}

__global__ void tally_kernel(const int *in, unsigned n, Tally *out)
{
    __shared__ Tally tally_s;
    if (threadIdx.x == 0)
        tally_s = empty_tally(0);
    __syncthreads();
    unsigned tid = blockIdx.x * blockDim.x + threadIdx.x;
    for (unsigned i = tid * COARSE_FACTOR; i < min((tid + 1) * COARSE_FACTOR, n); ++i) {
        int v = in[i];
        unsigned u = v;
        commit(&tally_s, Tally{u, v < 0 ? -1 : 0, v, v, u, u, u});
    }
    __syncthreads();
    if (threadIdx.x == 0)
        commit(out, tally_s);
}

void tally(const int *d_in, int n, Tally *d_out)
{
    Tally start = empty_tally(n);
    CUDA_CHECK(cudaMemcpy(d_out, &start, sizeof start, cudaMemcpyHostToDevice));
    tally_kernel<<<(n - 1) / (BLOCK_DIM * COARSE_FACTOR) + 1, BLOCK_DIM>>>(d_in, n, d_out);
    CUDA_CHECK(cudaGetLastError());
}
