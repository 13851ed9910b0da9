// Lab 04: sum_fast, tuned.
//
// The loads already run at the speed of memory in the reference, so what is left to save is its
// second launch. Here each block adds its total onto *d_sum with one atomic, and a memset, which
// costs less than a launch, clears it first.
#include "reduce.h"

enum {
    BLOCK_THREADS = 512,
    THREAD_QUADS = 4, // 16-byte loads that a thread has in flight
    TILE_QUADS = BLOCK_THREADS * THREAD_QUADS,
    WARP_LANES = 32,
    BLOCK_WARPS = BLOCK_THREADS / WARP_LANES,
    // Each addition may be off by 2^-24, so 1e-4 allows a chain of 1,677. Ours has one for each of
    // a block's tiles, one for each block and under 20 others. 2^28 elements are 32,768 tiles.
    MIN_GRID_BLOCKS = 32,
    MAX_GRID_BLOCKS = 1024,
};
static_assert(BLOCK_THREADS % WARP_LANES == 0 && BLOCK_WARPS <= WARP_LANES, "see block_sum");

// All the lanes of a warp call; only lane 0 gets the total.
static __device__ float warp_sum(float value)
{
    for (int half = WARP_LANES / 2; half > 0; half /= 2)
        value += __shfl_down_sync(0xffffffff, value, half);
    return value;
}

// All the threads of a block call, once; only thread 0 gets the total.
static __device__ float block_sum(float value)
{
    __shared__ float warp_totals[BLOCK_WARPS];
    int lane = threadIdx.x % WARP_LANES;
    int warp = threadIdx.x / WARP_LANES;

    value = warp_sum(value);
    if (lane == 0)
        warp_totals[warp] = value;
    __syncthreads(); // or warp 0 could read the total of a warp that is still adding
    if (warp == 0)
        value = warp_sum(lane < BLOCK_WARPS ? warp_totals[lane] : 0.0f);
    return value;
}

// One thread's share of a tile, from quad `first` on. All the loads are issued before any is used,
// and are marked as streaming, since nothing is read twice.
static __device__ float tile_share(const float4 *d_quads, int quads, int first)
{
    float4 loaded[THREAD_QUADS];
#pragma unroll
    for (int k = 0; k < THREAD_QUADS; k++) {
        int i = first + k * BLOCK_THREADS;
        loaded[k] = i < quads ? __ldcs(d_quads + i) : float4{};
    }
    float sum = 0;
#pragma unroll
    for (int k = 0; k < THREAD_QUADS; k++)
        sum += (loaded[k].x + loaded[k].y) + (loaded[k].z + loaded[k].w);
    return sum;
}

// One thread's share of the whole input.
static __device__ float thread_sum(const float *d_in, int n)
{
    int quads = n / 4;
    int first = blockIdx.x * TILE_QUADS + threadIdx.x;

    // Up to three elements follow the last whole quad.
    float sum = first < n % 4 ? d_in[4 * quads + first] : 0.0f;
#pragma unroll 1 // more loads in flight would cost registers, and so resident blocks
    for (; first < quads; first += gridDim.x * TILE_QUADS)
        sum += tile_share((const float4 *)d_in, quads, first);
    return sum;
}

// As many blocks as the card runs at once, within what the error allows, and none without a tile.
static int grid_blocks(int n)
{
    int device, multiprocessors, threads_each;
    CUDA_CHECK(cudaGetDevice(&device));
    CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
    CUDA_CHECK(
        cudaDeviceGetAttribute(&threads_each, cudaDevAttrMaxThreadsPerMultiProcessor, device));

    int resident = multiprocessors * (threads_each / BLOCK_THREADS);
    int tiles = (n + 4 * TILE_QUADS - 1) / (4 * TILE_QUADS);
    return min(tiles, min(max(resident, MIN_GRID_BLOCKS), MAX_GRID_BLOCKS));
}

static __global__ void __launch_bounds__(BLOCK_THREADS)
    add_blocks(const float *d_in, int n, float *d_sum)
{
    float sum = block_sum(thread_sum(d_in, n));
    if (threadIdx.x == 0)
        atomicAdd(d_sum, sum);
}

void sum_fast(const float *d_in, int n, float *d_sum, void *)
{
    CUDA_CHECK(cudaMemsetAsync(d_sum, 0, sizeof *d_sum));
    add_blocks<<<grid_blocks(n), BLOCK_THREADS>>>(d_in, n, d_sum);
    CUDA_CHECK(cudaGetLastError());
}
