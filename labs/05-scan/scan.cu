// Lab 05: scan. Find every running total of an array, in about log n steps.
//
// This is the only file that you edit; scan.h holds the contract of each task. Follow a task's
// TODOs in order, delete its LAB_TODO line, and check it with, for example:
//
//     ./grade lab05 --task scan_hillis_steele
//
// Given: divide_up, next_power_of_two, and CUDA_CHECK from warplab.h. Change or add whatever you
// like, except the names and parameters of the three launchers.
#include "scan.h"

// A task that you have not begun uses none of its parameters.
#pragma GCC diagnostic ignored "-Wunused-parameter"

// How many groups of `size` it takes to hold `count` things.
__host__ __device__ int divide_up(int count, int size)
{
    return (count + size - 1) / size;
}

// The smallest power of two that is at least `count`.
__host__ __device__ int next_power_of_two(int count)
{
    int power = 1;
    while (power < count)
        power *= 2;
    return power;
}

// ---- Task 1: scan_hillis_steele. Inclusive, in one block: 3 1 4 1 becomes 3 4 8 9.

__global__ void hillis_steele_kernel(const unsigned *d_in, int n, unsigned *d_out)
{
    // TODO 1: Copy one element a thread into shared memory.
    // TODO 2: For distance 1, 2, 4 and so on, add in the value that lies that far to the left. Its
    //         owner changes it in the same step. How do you make sure that you read the old one?
    // TODO 3: Write the results.
}

void scan_hillis_steele(const unsigned *d_in, int n, unsigned *d_out)
{
    LAB_TODO("Write hillis_steele_kernel, then launch it as one block.");

    // TODO 4: Launch one block, and then CUDA_CHECK(cudaGetLastError()).
}

// ---- Task 2: scan_blelloch. Exclusive, in one block: 3 1 4 1 becomes 0 3 4 8.

void scan_blelloch(const unsigned *d_in, int n, unsigned *d_out)
{
    LAB_TODO("Run the up-sweep and the down-sweep on paper for eight elements, then for seven.");

    // TODO 1: Above, write a kernel that loads two elements a thread, padded to a power of two.
    // TODO 2: Sweep up: join neighbouring runs, and keep each run's sum in its last cell.
    // TODO 3: Sweep down from a root of 0: give each run the sum of everything to its left.
    // TODO 4: Launch it here.
}

// ---- Task 3: scan_fast. Exclusive, any technique. Timed against task 1 with a launch a step.

void scan_fast(const unsigned *d_in, int n, unsigned *d_out, void *d_scratch)
{
    LAB_TODO("Give each block a tile. What one number does it need from all the earlier tiles?");

    // TODO 1: Reduce each tile to its total, in d_scratch.
    // TODO 2: Scan the totals. There may be more of them than one block can take.
    // TODO 3: Scan each tile, starting from its scanned total.
    // TODO 4: Make it fast: 16 bytes a load, and shuffles in place of most barriers.
}
