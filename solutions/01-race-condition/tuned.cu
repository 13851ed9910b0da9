// Lab 01: count_fast, tuned.
//
// The plan is the reference's: count in registers, then one atomic for each block. What changes is
// the loading, 16 bytes at a time with several loads in flight, and the block's sum, which takes
// one barrier instead of eight.
#include "race.h"

enum {
    BLOCK_THREADS = 512,
    THREAD_QUADS = 4, // 16-byte loads that a thread has in flight
    TILE_QUADS = BLOCK_THREADS * THREAD_QUADS,
    WARP_LANES = 32,
    BLOCK_WARPS = BLOCK_THREADS / WARP_LANES,
};
static_assert(BLOCK_THREADS % WARP_LANES == 0 && BLOCK_WARPS <= WARP_LANES, "see add_block_count");

static const unsigned ALL_LANES = 0xffffffff;

// All the lanes of a warp call, and all get the total.
static __device__ int warp_count(int count)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(ALL_LANES, count);
#else
    for (int bit = WARP_LANES / 2; bit > 0; bit /= 2)
        count += __shfl_xor_sync(ALL_LANES, count, bit);
    return count;
#endif
}

// All the threads of a block call, once. Adds their counts onto *d_count.
static __device__ void add_block_count(int count, int *d_count)
{
    __shared__ int warp_counts[BLOCK_WARPS];
    int t = threadIdx.x;

    count = warp_count(count);
    if (t % WARP_LANES == 0)
        warp_counts[t / WARP_LANES] = count;
    __syncthreads(); // or warp 0 could read the count of a warp that is still loading
    if (t < WARP_LANES) {
        count = warp_count(t < BLOCK_WARPS ? warp_counts[t] : 0);
        if (t == 0)
            atomicAdd(d_count, count);
    }
}

// The matches in one thread's share of a tile, from quad `first` on. All the loads are issued
// before any is used, and are marked as streaming, since nothing is read twice.
static __device__ int tile_matches(const int4 *d_quads, int quads, int first, int target)
{
    const int4 no_match = {~target, ~target, ~target, ~target};
    int4 loaded[THREAD_QUADS];
#pragma unroll
    for (int k = 0; k < THREAD_QUADS; k++) {
        int i = first + k * BLOCK_THREADS;
        loaded[k] = i < quads ? __ldcs(d_quads + i) : no_match;
    }
    int count = 0;
#pragma unroll
    for (int4 quad : loaded)
        count += (quad.x == target) + (quad.y == target) + (quad.z == target) + (quad.w == target);
    return count;
}

static __global__ void __launch_bounds__(BLOCK_THREADS)
    count_tiles(const int *d_in, int n, int target, int *d_count)
{
    int quads = n / 4;
    int first = blockIdx.x * TILE_QUADS + threadIdx.x;

    // Up to three elements follow the last whole quad.
    int count = first < n % 4 && d_in[4 * quads + first] == target;
#pragma unroll 1 // more loads in flight would cost registers, and so resident blocks
    for (; first < quads; first += gridDim.x * TILE_QUADS)
        count += tile_matches((const int4 *)d_in, quads, first, target);
    add_block_count(count, d_count);
}

// As many blocks as the card runs at once, and none without a tile.
static int grid_blocks(int n)
{
    int device, multiprocessors, blocks_each;
    CUDA_CHECK(cudaGetDevice(&device));
    CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
    CUDA_CHECK(
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, count_tiles, BLOCK_THREADS, 0));
    return min(multiprocessors * blocks_each, (n + 4 * TILE_QUADS - 1) / (4 * TILE_QUADS));
}

void count_fast(const int *d_in, int n, int target, int *d_count, void *)
{
    int blocks = grid_blocks(n);

    CUDA_CHECK(cudaMemsetAsync(d_count, 0, sizeof *d_count));
    count_tiles<<<blocks, BLOCK_THREADS>>>(d_in, n, target, d_count);
    CUDA_CHECK(cudaGetLastError());
}
