// Correct: tally gathers in shared memory first, and then in a __device__ variable. select_above
// takes slots a warp at a time, in a stream of its own, and fills the tail of d_out with zeros.
#include "atomics.h"

#include <limits.h>

enum { THREADS = 128, MAX_BLOCKS = 200, WARP_LANES = 32 };

static __device__ Tally grid_tally;

static __host__ __device__ Tally empty_tally()
{
    return Tally{0, 0, INT_MAX, INT_MIN, ~0u, 0, 0};
}

static __device__ void merge(Tally *into, Tally part)
{
    atomicAdd(&into->sum, part.sum);
    atomicAdd(&into->remaining, part.remaining);
    atomicMin(&into->min, part.min);
    atomicMax(&into->max, part.max);
    atomicAnd(&into->and_bits, part.and_bits);
    atomicOr(&into->or_bits, part.or_bits);
    atomicXor(&into->xor_bits, part.xor_bits);
}

static __global__ void tally_by_block(const int *d_in, int n)
{
    __shared__ Tally block_tally;
    if (threadIdx.x == 0)
        block_tally = empty_tally();
    __syncthreads(); // or the start could wipe out an element
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS) {
        int value = d_in[i];
        unsigned bits = value;
        merge(&block_tally, Tally{bits, value >= 0, value, value, bits, bits, bits});
    }
    __syncthreads(); // or thread 0 could read the tally while others still add to it
    if (threadIdx.x == 0)
        merge(&grid_tally, block_tally);
}

void tally(const int *d_in, int n, Tally *d_out)
{
    Tally start = empty_tally();
    CUDA_CHECK(cudaMemcpyToSymbol(grid_tally, &start, sizeof start));
    tally_by_block<<<min((n + THREADS - 1) / THREADS, MAX_BLOCKS), THREADS>>>(d_in, n);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpyFromSymbol(d_out, grid_tally, sizeof *d_out, 0, cudaMemcpyDeviceToDevice));
}

static __global__ void append_by_warp(const int *d_in, int n, int limit, int *d_out, int *d_count)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    int lane = threadIdx.x % WARP_LANES;
    int value = i < n ? d_in[i] : limit;

    unsigned keepers = __ballot_sync(0xffffffff, value > limit);
    int start = lane == 0 ? atomicAdd(d_count, __popc(keepers)) : 0;
    start = __shfl_sync(0xffffffff, start, 0);
    if (value > limit)
        d_out[start + __popc(keepers & ((1u << lane) - 1))] = value;
}

void select_above(const int *d_in, int n, int limit, int *d_out, int *d_count, void *)
{
    // A stream made without flags waits for earlier work in the default stream.
    cudaStream_t stream;
    CUDA_CHECK(cudaStreamCreate(&stream));
    CUDA_CHECK(cudaMemsetAsync(d_count, 0, sizeof *d_count, stream));
    CUDA_CHECK(cudaMemsetAsync(d_out, 0, n * sizeof *d_out, stream));
    int blocks = (n + THREADS - 1) / THREADS;
    append_by_warp<<<blocks, THREADS, 0, stream>>>(d_in, n, limit, d_out, d_count);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaStreamSynchronize(stream));
    CUDA_CHECK(cudaStreamDestroy(stream));
}
