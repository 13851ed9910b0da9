// Lab 07: cooperative groups. Name the threads that work together: a block, a tile, the whole grid.
//
// This is the only file that you edit; groups.h holds the contract of each task. Follow a task's
// TODOs, delete its LAB_TODO line, and check it with, for example:
//
//     ./grade lab07 --task tile_broadcast --input '0 1 2 3 4 5 6 7' --args 'tile_size=4 lane=1'
//     ./grade lab07 --task tile_broadcast
//
// Given: two sizes, divide_up, LAUNCH_TILES, and CUDA_CHECK from warplab.h. Change or add whatever
// you like, except the names and parameters of the six launchers.
#include "groups.h"

#include <cooperative_groups.h>

namespace cg = cooperative_groups;

enum {
    MAX_RUN = 1024,      // the largest block_size
    BLOCK_THREADS = 512, // for the other tasks
};
static_assert(BLOCK_THREADS % 32 == 0, "a block must split into whole tiles of every size");

int divide_up(int count, int size)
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

// ---- Task 1: block_reverse. The group is a block: cg::this_thread_block().

void block_reverse(float *d_data, int n, int block_size)
{
    LAB_TODO("Write a kernel in which one block reverses one run, through shared memory.");

    // TODO 1: Above, write the kernel. Who must have read an element before anyone overwrites it?
    // TODO 2: Launch a block for each run. The last run may be short.
}

// ---- Tasks 2 to 4: tiles. Exchange values by shuffles.

template <int TILE_SIZE>
__global__ void tile_sum_kernel(float *d_data, int n)
{
    // TODO 1: Split the block with cg::tiled_partition<TILE_SIZE>. Which tiles have no elements?
    // TODO 2: Add up the tile so that every thread gets the sum. Compare shfl_down with shfl_xor.
}

void tile_sum(float *d_data, int n, int tile_size)
{
    LAB_TODO("Write tile_sum_kernel.");

    LAUNCH_TILES(tile_sum_kernel, tile_size, n, d_data, n);
}

void tile_rotate(float *d_data, int n, int tile_size)
{
    LAB_TODO("Write a kernel in which each thread fetches the value of the next in its tile.");

    // TODO 1: Write and launch the kernel. One shuffle is enough, for the last thread too.
}

void tile_broadcast(float *d_data, int n, int tile_size, int lane)
{
    LAB_TODO("Write a kernel in which every thread of a tile fetches the same thread's value.");

    // TODO 1: Write and launch the kernel.
}

// ---- Tasks 5 and 6: the grid, cg::this_grid(). One cooperative launch each.

void grid_broadcast(float *d_data, int n)
{
    LAB_TODO("Write a kernel in which thread 0 stores element 0 in a __device__ variable.");

    // TODO 1: Above, write the kernel: publish, sync the grid, then stride over the elements.
    // TODO 2: Find how many of its blocks the card holds at once, with cudaDeviceGetAttribute and
    //         cudaOccupancyMaxActiveBlocksPerMultiprocessor.
    // TODO 3: Launch no more than that, with cudaLaunchCooperativeKernel. It takes the kernel as a
    //         (void *), and an array that holds the address of each argument.
}

// Timed against one launch a step.
void smooth(float *d_data, int n, int steps, void *d_scratch)
{
    LAB_TODO("Work out where a step can write, while other threads still read the last one.");

    // TODO 1: Write a kernel that takes all the steps, with one grid sync for each.
    // TODO 2: Leave the result in d_data, whether the steps are even or odd in number.
}
