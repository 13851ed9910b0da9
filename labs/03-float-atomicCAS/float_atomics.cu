// Lab 03: float atomics from atomicCAS. CUDA has no atomicMax for floats; you can build one.
//
// This is the only file that you edit; float_atomics.h holds the contract of each task. Follow a
// task's TODOs in order, delete its LAB_TODO line, and check it with, for example:
//
//     ./grade lab03 --task max_into
//
// atomicCAS(address, expected, wanted) does this in one indivisible step, on an int:
//
//     old = *address;  if (old == expected) *address = wanted;  return old;
//
// __float_as_int and __int_as_float turn a float into an int with the same 32 bits, and back.
//
// Given: the kernel and launchers of the first three tasks, and two helpers for the last. Change or
// add whatever you like, except the names and parameters of the four launchers.
#include "float_atomics.h"

enum { BLOCK_THREADS = 256 };
static_assert((BLOCK_THREADS & (BLOCK_THREADS - 1)) == 0, "block_range must halve evenly");

static int divide_up(int count, int size)
{
    return (count + size - 1) / size;
}

// Thread i applies element i to the cell with the function `update`, and records what that returns.
template <float update(float *, float)>
static __global__ void apply_each(const float *d_in, int n, float *d_cell, float *d_old)
{
    int i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i < n)
        d_old[i] = update(d_cell, d_in[i]);
}

// ---- Task 1: max_into. In tasks 1 to 3, your own atomicCAS is the only atomic.

// Sets *cell to fmaxf(*cell, value) atomically, and returns what it held just before.
__device__ float atomic_max_float(float *cell, float value)
{
    // TODO 1: Read the cell's bits through an int pointer. Others may change them at any moment.
    // TODO 2: Work out the new float from those bits, and offer its bits to atomicCAS.
    // TODO 3: If the cell held something else, try again from that. Compare bits, not floats: why?
    // TODO 4: Return the float that your update replaced.
    return 0;
}

void max_into(const float *d_in, int n, float *d_cell, float *d_old)
{
    LAB_TODO("Write atomic_max_float: read the cell, then swap in the larger value.");

    apply_each<atomic_max_float>
        <<<divide_up(n, BLOCK_THREADS), BLOCK_THREADS>>>(d_in, n, d_cell, d_old);
    CUDA_CHECK(cudaGetLastError());
}

// ---- Task 2: min_into

// Sets *cell to fminf(*cell, value) atomically, and returns what it held just before.
__device__ float atomic_min_float(float *cell, float value)
{
    // TODO 1: Adapt atomic_max_float.
    // TODO 2: Most values leave the cell as it is. Can those return without any atomicCAS?
    return 0;
}

void min_into(const float *d_in, int n, float *d_cell, float *d_old)
{
    LAB_TODO("Write atomic_min_float, on the pattern of atomic_max_float.");

    apply_each<atomic_min_float>
        <<<divide_up(n, BLOCK_THREADS), BLOCK_THREADS>>>(d_in, n, d_cell, d_old);
    CUDA_CHECK(cudaGetLastError());
}

// ---- Task 3: add_into

// Adds value to *cell atomically, and returns what it held just before.
__device__ float atomic_add_float(float *cell, float value)
{
    // TODO 1: Use the same loop. Once a NaN is in this cell it stays: does your loop still end?
    return 0;
}

void add_into(const float *d_in, int n, float *d_cell, float *d_old)
{
    LAB_TODO("Write atomic_add_float, without atomicAdd.");

    apply_each<atomic_add_float>
        <<<divide_up(n, BLOCK_THREADS), BLOCK_THREADS>>>(d_in, n, d_cell, d_old);
    CUDA_CHECK(cudaGetLastError());
}

// ---- Task 4: float_range. Any technique. Timed against a CAS loop for each element.

typedef struct {
    float low, high;
} Range;

// All BLOCK_THREADS threads of a block call, once; only thread 0 gets the range that spans all of
// theirs. Lab 04 explains how it works.
__device__ Range block_range(Range own)
{
    __shared__ float lows[BLOCK_THREADS], highs[BLOCK_THREADS];
    int t = threadIdx.x;

    lows[t] = own.low;
    highs[t] = own.high;
    for (int half = BLOCK_THREADS / 2; half > 0; half /= 2) {
        __syncthreads(); // or element t + half could be read before its owner has written it
        if (t < half) {
            lows[t] = own.low = fminf(own.low, lows[t + half]);
            highs[t] = own.high = fmaxf(own.high, highs[t + half]);
        }
    }
    return own;
}

// The grid for a kernel that strides over n elements: no more blocks than the card runs at once.
int blocks_to_fill_card(int n)
{
    int device, multiprocessors, threads_each;
    CUDA_CHECK(cudaGetDevice(&device));
    CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
    CUDA_CHECK(
        cudaDeviceGetAttribute(&threads_each, cudaDevAttrMaxThreadsPerMultiProcessor, device));
    return min(multiprocessors * (threads_each / BLOCK_THREADS), divide_up(n, BLOCK_THREADS));
}

void float_range(const float *d_in, int n, float *d_min, float *d_max, void *d_scratch)
{
    LAB_TODO("Give *d_min and *d_max starting values, then update them with your float atomics.");

    // TODO 1: Set both outputs in a launch of one thread. Which values lose to every element?
    // TODO 2: Write a kernel whose threads stride over d_in, each keeping a Range of its own.
    // TODO 3: End it with block_range, and let thread 0 alone call your two atomics.
    // TODO 4: Launch it with blocks_to_fill_card(n) blocks of BLOCK_THREADS threads.
}
