// Lab 07: cooperative groups. The reference solution.
//
// Every task works in place, so no element may be overwritten while another thread still needs it.
// Each uses the smallest group that holds all such threads: a block, a tile, or the grid.
#include "groups.h"

#include <cooperative_groups.h>

namespace cg = cooperative_groups;

enum {
    MAX_RUN = 1024,      // the largest block_size
    BLOCK_THREADS = 512, // for the other tasks
};
static_assert(BLOCK_THREADS % 32 == 0, "a block must split into whole tiles of every size");

static int divide_up(int count, int size)
{
    return (count + size - 1) / size;
}

// Launches kernel<tile_size>(...) with a thread for each of the n elements. A tile that
// can shuffle has its size in its type, so each size is a kernel of its own.
#define LAUNCH_TILES(kernel, tile_size, n, ...)                                                    \
    do {                                                                                           \
        int blocks = divide_up(n, BLOCK_THREADS);                                                  \
        switch (tile_size) {                                                                       \
        case 2: kernel<2><<<blocks, BLOCK_THREADS>>>(__VA_ARGS__); break;                          \
        case 4: kernel<4><<<blocks, BLOCK_THREADS>>>(__VA_ARGS__); break;                          \
        case 8: kernel<8><<<blocks, BLOCK_THREADS>>>(__VA_ARGS__); break;                          \
        case 16: kernel<16><<<blocks, BLOCK_THREADS>>>(__VA_ARGS__); break;                        \
        case 32: kernel<32><<<blocks, BLOCK_THREADS>>>(__VA_ARGS__); break;                        \
        }                                                                                          \
        CUDA_CHECK(cudaGetLastError());                                                            \
    } while (0)

// ---- A block: block_reverse

// Block b reverses run b, and has a thread for each element of a whole run.
static __global__ void block_reverse_kernel(float *d_data, int n)
{
    __shared__ float run[MAX_RUN];
    cg::thread_block block = cg::this_thread_block();
    int rank = block.thread_rank();
    int first = blockIdx.x * blockDim.x;
    int length = min((int)blockDim.x, n - first);

    if (rank < length)
        run[rank] = d_data[first + rank];
    block.sync(); // or the mirror element could be read before its owner has written it
    if (rank < length)
        d_data[first + rank] = run[length - 1 - rank];
}

void block_reverse(float *d_data, int n, int block_size)
{
    block_reverse_kernel<<<divide_up(n, block_size), block_size>>>(d_data, n);
    CUDA_CHECK(cudaGetLastError());
}

// ---- Tiles: tile_sum, tile_rotate and tile_broadcast
//
// A thread touches only its own element, and gets the others' by shuffles. TILE_SIZE divides n, so
// a tile lies past the end whole or not at all, and a tile's shuffle waits for no other tile.

template <int TILE_SIZE>
static __global__ void tile_sum_kernel(float *d_data, int n)
{
    auto tile = cg::tiled_partition<TILE_SIZE>(cg::this_thread_block());
    int i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i >= n)
        return;

    // Partners swap their sums, so each step doubles what every thread holds. With shfl_down, only
    // rank 0 would end with the whole.
    float sum = d_data[i];
    for (int bit = 1; bit < TILE_SIZE; bit *= 2)
        sum += tile.shfl_xor(sum, bit);
    d_data[i] = sum;
}

void tile_sum(float *d_data, int n, int tile_size)
{
    LAUNCH_TILES(tile_sum_kernel, tile_size, n, d_data, n);
}

template <int TILE_SIZE>
static __global__ void tile_rotate_kernel(float *d_data, int n)
{
    auto tile = cg::tiled_partition<TILE_SIZE>(cg::this_thread_block());
    int i = blockIdx.x * BLOCK_THREADS + threadIdx.x;

    // Not shfl_down, which does not wrap: it would give the last thread its own value back.
    if (i < n)
        d_data[i] = tile.shfl(d_data[i], (tile.thread_rank() + 1) % TILE_SIZE);
}

void tile_rotate(float *d_data, int n, int tile_size)
{
    LAUNCH_TILES(tile_rotate_kernel, tile_size, n, d_data, n);
}

template <int TILE_SIZE>
static __global__ void tile_broadcast_kernel(float *d_data, int n, int lane)
{
    auto tile = cg::tiled_partition<TILE_SIZE>(cg::this_thread_block());
    int i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i < n)
        d_data[i] = tile.shfl(d_data[i], lane);
}

void tile_broadcast(float *d_data, int n, int tile_size, int lane)
{
    LAUNCH_TILES(tile_broadcast_kernel, tile_size, n, d_data, n, lane);
}

// ---- The grid: grid_broadcast and smooth

// Launches a kernel that strides over n elements and may sync its grid. A block that waits there
// keeps its place on the card, so the grid can be no larger than what the card holds at once.
static void launch_resident(const void *kernel, int n, void **arguments)
{
    int device, multiprocessors, blocks_each;
    CUDA_CHECK(cudaGetDevice(&device));
    CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
    CUDA_CHECK(
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, kernel, BLOCK_THREADS, 0));

    int blocks = min(multiprocessors * blocks_each, divide_up(n, BLOCK_THREADS));
    CUDA_CHECK(cudaLaunchCooperativeKernel(kernel, blocks, BLOCK_THREADS, arguments));
}

static __device__ float published;

static __global__ void grid_broadcast_kernel(float *d_data, int n)
{
    cg::grid_group grid = cg::this_grid();
    int rank = grid.thread_rank(), threads = grid.size();

    if (rank == 0)
        published = d_data[0];
    grid.sync(); // or another block could read what the previous call published

    float value = published;
    for (int i = rank; i < n; i += threads)
        d_data[i] = value;
}

void grid_broadcast(float *d_data, int n)
{
    void *arguments[] = {&d_data, &n};
    launch_resident((const void *)grid_broadcast_kernel, n, arguments);
}

// Each step reads one buffer and writes the other. In place it would need a second grid sync,
// between its reads and its writes.
static __global__ void smooth_kernel(float *d_data, int n, int steps, float *d_spare)
{
    cg::grid_group grid = cg::this_grid();
    int rank = grid.thread_rank(), threads = grid.size();
    float *d_from = d_data, *d_to = d_spare;

    for (int step = 0; step < steps; step++) {
        for (int i = rank; i < n; i += threads)
            d_to[i] = (d_from[i] + d_from[i + 1 < n ? i + 1 : 0]) * 0.5f;

        // Or the next step could read d_to before it is written, and overwrite d_from while it is
        // still being read.
        grid.sync();
        float *d_written = d_to;
        d_to = d_from;
        d_from = d_written;
    }

    // An odd number of steps ends in d_spare.
    if (d_from != d_data)
        for (int i = rank; i < n; i += threads)
            d_data[i] = d_from[i];
}

void smooth(float *d_data, int n, int steps, void *d_scratch)
{
    float *d_spare = (float *)d_scratch;
    void *arguments[] = {&d_data, &n, &steps, &d_spare};
    launch_resident((const void *)smooth_kernel, n, arguments);
}
