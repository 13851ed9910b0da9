// Lab 04: reduction. Combine n values into one, in about log n steps.
//
// This is the only file that you edit; reduce.h holds the contract of each task. Each task is a
// launcher, which runs on the host, and the kernels that it starts. Follow a task's TODOs in order,
// delete its LAB_TODO line, and check it with, for example:
//
//     ./grade lab04 --task sum_tree
//
// Given: two block sizes, divide_up, then, and CUDA_CHECK from warplab.h. Change or add whatever
// you like, except the names and parameters of the four launchers.
#include "reduce.h"

// A task that you have not begun uses none of its parameters.
#pragma GCC diagnostic ignored "-Wunused-parameter"

enum {
    TREE_THREADS = 1024, // for the trees in shared memory; a power of two
    BLOCK_THREADS = 256, // for the sums by shuffles; a multiple of the warp's 32
};

// How many groups of `size` it takes to hold `count` things.
__host__ __device__ int divide_up(int count, int size)
{
    return (count + size - 1) / size;
}

// ---- Task 1: sum_tree. Use shared memory and no atomics.

// Block b writes the sum of its TREE_THREADS elements to d_out[b].
__global__ void sum_tree_kernel(const int *d_in, int n, int *d_out)
{
    // TODO 1: Copy one element a thread into shared memory. What does a thread past n store?
    // TODO 2: Add the back half onto the front half until one value is left. Who must wait, when?
    // TODO 3: Let one thread write the block's sum.
}

void sum_tree(const int *d_in, int n, int *d_sum, void *d_scratch)
{
    LAB_TODO("Write sum_tree_kernel, then launch it as one block to pass the smallest cases.");

    // TODO 4: Launch one block that writes to d_sum, and then CUDA_CHECK(cudaGetLastError()).
    // TODO 5: For larger n, put the blocks' sums in d_scratch and reduce those, until one is left.
}

// ---- Task 2: sum_shuffle. Use shuffles. Even two ints can overflow an int.

void sum_shuffle(const int *d_in, int n, long long *d_sum, void *d_scratch)
{
    LAB_TODO("Write a __device__ function that sums a warp's values with __shfl_down_sync.");

    // TODO 1: Above, write warp_sum, which adds one long long from each of a warp's 32 lanes.
    // TODO 2: Build block_sum on it: the warps pass their totals through shared memory.
    // TODO 3: Write a kernel in which each thread adds up its elements, then calls block_sum.
    // TODO 4: Launch it here, and combine the blocks' totals. *d_sum starts as garbage.
}

// ---- Task 3: compose. The grouping is free, but the order is not.

// The one map that applies `first` and then `second`.
__host__ __device__ Affine then(Affine first, Affine second)
{
    return Affine{second.a * first.a, second.a * first.b + second.b};
}

void compose(const Affine *d_in, int n, Affine *d_out, void *d_scratch)
{
    LAB_TODO("Work out on paper in which order the tree of sum_tree would apply four maps.");

    // TODO 1: Find the map that changes nothing. It is what a thread past n contributes.
    // TODO 2: Above, write a kernel whose tree keeps the maps in their order.
    // TODO 3: Launch it here, pass after pass, as in sum_tree.
}

// ---- Task 4: sum_fast. Any technique. Timed against a plain tree like that of task 1.

void sum_fast(const float *d_in, int n, float *d_sum, void *d_scratch)
{
    LAB_TODO("Adapt your sum_shuffle to floats, and get it right before you make it fast.");

    // TODO 1: Adapt sum_shuffle to floats. Mind that in a float, 16,777,216 + 1 is 16,777,216.
    // TODO 2: Launch only as many blocks as the card holds at once; let them stride over d_in.
    // TODO 3: Load 16 bytes at a time, as a float4. Which elements are left over?
}
