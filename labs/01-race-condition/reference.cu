// Lab 01: race conditions. The reference solution.
//
// Two accesses race when they touch one cell, one of them writes, and nothing orders them. Each of
// the first three tasks removes a race in its own way: make the update indivisible, give each
// thread a cell of its own, or make the readers wait. count_fast uses all three.
#include "race.h"

enum { BLOCK_THREADS = 256 };
static_assert((BLOCK_THREADS & (BLOCK_THREADS - 1)) == 0, "block_sum must halve evenly");

static int divide_up(int count, int size)
{
    return (count + size - 1) / size;
}

// ---- An indivisible update: count_atomic

static __global__ void count_atomic_kernel(const int *d_in, int n, int target, int *d_count)
{
    int i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i < n && d_in[i] == target)
        atomicAdd(d_count, 1); // no other update can come between its read and its write
}

void count_atomic(const int *d_in, int n, int target, int *d_count)
{
    // Cleared here, because in the kernel one block could add before another had cleared.
    CUDA_CHECK(cudaMemsetAsync(d_count, 0, sizeof *d_count));
    count_atomic_kernel<<<divide_up(n, BLOCK_THREADS), BLOCK_THREADS>>>(d_in, n, target, d_count);
    CUDA_CHECK(cudaGetLastError());
}

// ---- A cell for each thread: count_passes

static __global__ void write_flags(const int *d_in, int n, int target, int *d_flags)
{
    int i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i < n)
        d_flags[i] = d_in[i] == target;
}

// Of the `length` values, adds those from index `kept` on to those at the front. The back is only
// read, and each cell of the front belongs to one thread, so a pass has no race within itself.
static __global__ void add_halves(int *d_values, int length, int kept)
{
    int i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i + kept < length)
        d_values[i] += d_values[i + kept];
}

void count_passes(const int *d_in, int n, int target, int *d_count, void *d_scratch)
{
    int *d_values = (int *)d_scratch;
    write_flags<<<divide_up(n, BLOCK_THREADS), BLOCK_THREADS>>>(d_in, n, target, d_values);
    CUDA_CHECK(cudaGetLastError());

    // Blocks cannot wait for each other, so the end of a launch is the barrier between two passes.
    for (int length = n; length > 1;) {
        int kept = divide_up(length, 2); // the middle of an odd length has no partner, and stays
        add_halves<<<divide_up(kept, BLOCK_THREADS), BLOCK_THREADS>>>(d_values, length, kept);
        CUDA_CHECK(cudaGetLastError());
        length = kept;
    }
    CUDA_CHECK(cudaMemcpyAsync(d_count, d_values, sizeof *d_count, cudaMemcpyDeviceToDevice));
}

// ---- Readers that wait: window_sum

static __device__ int element_or_zero(const int *d_in, int n, int i)
{
    return i >= 0 && i < n ? d_in[i] : 0;
}

// A block copies its elements to `tile`, with one more on each side: the halo.
static __global__ void window_sum_kernel(const int *d_in, int n, int *d_out)
{
    __shared__ int tile[1 + BLOCK_THREADS + 1];
    int i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    int cell = 1 + threadIdx.x;

    // A thread past n does not return: the last element needs its zero.
    tile[cell] = element_or_zero(d_in, n, i);
    if (threadIdx.x == 0)
        tile[cell - 1] = element_or_zero(d_in, n, i - 1);
    if (threadIdx.x == BLOCK_THREADS - 1)
        tile[cell + 1] = element_or_zero(d_in, n, i + 1);

    __syncthreads(); // or a neighbour's cell could be read before the neighbour has written it
    if (i < n)
        d_out[i] = tile[cell - 1] + tile[cell] + tile[cell + 1];
}

void window_sum(const int *d_in, int n, int *d_out)
{
    window_sum_kernel<<<divide_up(n, BLOCK_THREADS), BLOCK_THREADS>>>(d_in, n, d_out);
    CUDA_CHECK(cudaGetLastError());
}

// ---- All three: count_fast

// All the threads of a block call, once; only thread 0 gets the total. These are the passes of
// count_passes within one block, where a barrier can stand in for the end of a launch.
static __device__ int block_sum(int value)
{
    __shared__ int partial[BLOCK_THREADS];
    int t = threadIdx.x;

    partial[t] = value;
    for (int half = BLOCK_THREADS / 2; half > 0; half /= 2) {
        __syncthreads(); // or partial[t + half] could be read before its owner has written it
        if (t < half)
            partial[t] += partial[t + half];
    }
    return partial[t];
}

// As many blocks as the card runs at once, but no more than n elements can keep busy.
static int blocks_to_fill_card(int n)
{
    int device, multiprocessors, threads_each;
    CUDA_CHECK(cudaGetDevice(&device));
    CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
    CUDA_CHECK(
        cudaDeviceGetAttribute(&threads_each, cudaDevAttrMaxThreadsPerMultiProcessor, device));
    return min(multiprocessors * (threads_each / BLOCK_THREADS), divide_up(n, BLOCK_THREADS));
}

// Atomics on one cell take turns, so there is one for each block, however many elements match.
static __global__ void count_fast_kernel(const int *d_in, int n, int target, int *d_count)
{
    int count = 0;
    for (int i = blockIdx.x * BLOCK_THREADS + threadIdx.x; i < n; i += gridDim.x * BLOCK_THREADS)
        count += d_in[i] == target;

    count = block_sum(count);
    if (threadIdx.x == 0)
        atomicAdd(d_count, count);
}

void count_fast(const int *d_in, int n, int target, int *d_count, void *)
{
    int blocks = blocks_to_fill_card(n);

    CUDA_CHECK(cudaMemsetAsync(d_count, 0, sizeof *d_count));
    count_fast_kernel<<<blocks, BLOCK_THREADS>>>(d_in, n, target, d_count);
    CUDA_CHECK(cudaGetLastError());
}
