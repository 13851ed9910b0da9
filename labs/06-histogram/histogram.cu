// Lab 06: histograms. Count how often each value occurs, with atomics and in two ways without.
//
// This is the only file that you edit; histogram.h holds the contract of each task. Follow a task's
// TODOs in order, delete its LAB_TODO line, and check it with, for example:
//
//     ./grade lab06 --task histogram_atomic
//
// Given: a block size, divide_up, sort_keys, and CUDA_CHECK from warplab.h. Change or add whatever
// you like, except the names and parameters of the four launchers.
#include "histogram.h"

// A task that you have not begun uses none of its parameters.
#pragma GCC diagnostic ignored "-Wunused-parameter"

enum { BLOCK_THREADS = 256 };

// How many groups of `size` it takes to hold `count` things.
__host__ __device__ int divide_up(int count, int size)
{
    return (count + size - 1) / size;
}

// ---- Task 1: histogram_atomic. Use atomics.

void histogram_atomic(const unsigned char *d_in, int n, unsigned *d_bins)
{
    LAB_TODO("Write a kernel in which each thread counts one element into its bin.");

    // TODO 1: Above, write a kernel in which each thread counts one element.
    // TODO 2: Launch it here. d_bins starts as garbage.
}

// ---- Task 2: histogram_private. Use no atomics: a counter that nobody shares needs none.

void histogram_private(const unsigned char *d_in, int n, unsigned *d_bins, void *d_scratch)
{
    LAB_TODO("Give each thread 16 counters of its own, and decide where they are kept.");

    // TODO 1: Let each thread count many elements into 16 counters of its own.
    // TODO 2: Reduce the threads' histograms to one for each block, in d_scratch.
    // TODO 3: Reduce those to d_bins.
}

// ---- Task 3: histogram_by_key. Use no atomics. The bins are too many to give each thread its own.

// Copies the keys, and pads them to `width` with the largest key, which sorts to the end.
__global__ void copy_padded(const unsigned short *d_in, int n, int width, unsigned short *d_keys)
{
    int i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i < width)
        d_keys[i] = i < n ? d_in[i] : KEY_BINS - 1;
}

// Each thread orders one pair of keys, `distance` apart. Runs of `run` keys rise and fall in turn.
__global__ void bitonic_step(unsigned short *d_keys, int width, int run, int distance)
{
    int pair = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    int low = 2 * pair - (pair & (distance - 1));
    if (low >= width)
        return;
    unsigned short first = d_keys[low], second = d_keys[low + distance];
    bool rising = (low & run) == 0;
    if ((first > second) == rising) {
        d_keys[low] = second;
        d_keys[low + distance] = first;
    }
}

// Leaves the n keys of d_in, in rising order, at the start of d_keys, which needs room for 2n.
// What follows them there is padding.
void sort_keys(const unsigned short *d_in, int n, unsigned short *d_keys)
{
    int width = 1;
    while (width < n)
        width *= 2;
    copy_padded<<<divide_up(width, BLOCK_THREADS), BLOCK_THREADS>>>(d_in, n, width, d_keys);
    int blocks = divide_up(width / 2, BLOCK_THREADS);
    for (int run = 2; run <= width; run *= 2)
        for (int distance = run / 2; distance > 0; distance /= 2)
            bitonic_step<<<blocks, BLOCK_THREADS>>>(d_keys, width, run, distance);
    CUDA_CHECK(cudaGetLastError());
}

void histogram_by_key(const unsigned short *d_in, int n, unsigned *d_bins, void *d_scratch)
{
    LAB_TODO("Sort 3 1 3 0 3 on paper. How do the places where the key changes give the counts?");

    // TODO 1: Sort the keys into d_scratch with sort_keys.
    // TODO 2: Find where each run of equal keys begins and ends.
    // TODO 3: Store the runs' lengths. What about a key that does not occur?
}

// ---- Task 4: histogram_fast. Any technique. Timed against atomics on global memory.

void histogram_fast(const unsigned char *d_in, int n, unsigned *d_bins, void *d_scratch)
{
    LAB_TODO("Give each block bins of its own in shared memory, and merge them at the end.");

    // TODO 1: Count into shared memory, and add each block's bins onto d_bins.
    // TODO 2: Make it fast: few blocks, and many bytes a load. Mind the bytes that are left over.
}
