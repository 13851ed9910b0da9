// Lab 04: reduction. The reference solution.
//
// Two ideas, each used twice. sum_tree and compose run a tree in shared memory, pass after pass.
// sum_shuffle and sum_fast do most of the adding in registers, and reduce only what is left: first
// within a warp, then within a block, then across the grid.
#include "reduce.h"

enum {
    TREE_THREADS = 1024, // two passes take 1024 x 1024 values to 1024, and those to one
    BLOCK_THREADS = 256,
    WARP_LANES = 32,
    BLOCK_WARPS = BLOCK_THREADS / WARP_LANES,
};
static_assert((TREE_THREADS & (TREE_THREADS - 1)) == 0, "every step of a tree must halve evenly");
static_assert(BLOCK_THREADS % WARP_LANES == 0, "the shuffles name all the lanes of a warp");
static_assert(BLOCK_WARPS <= WARP_LANES, "one warp adds up the totals of all the warps");

static const unsigned ALL_LANES = 0xffffffff;

static int divide_up(int count, int size)
{
    return (count + size - 1) / size;
}

// ---- Trees in shared memory: sum_tree and compose

// Reduces n values to *d_out with a kernel whose block b reduces TREE_THREADS values to element b.
// Blocks cannot wait for each other, so the end of a launch is the barrier between two passes.
template <typename T>
static void reduce_in_passes(void (*kernel)(const T *, int, T *), const T *d_in, int n, T *d_out,
                             void *d_scratch)
{
    T *d_partials = (T *)d_scratch;
    while (n > TREE_THREADS) {
        int blocks = divide_up(n, TREE_THREADS);
        kernel<<<blocks, TREE_THREADS>>>(d_in, n, d_partials);
        CUDA_CHECK(cudaGetLastError());

        // The next pass writes to fresh scratch. In place, its block 1 could overwrite a value that
        // its block 0 has yet to read.
        d_in = d_partials;
        n = blocks;
        d_partials += blocks;
    }
    kernel<<<1, TREE_THREADS>>>(d_in, n, d_out);
    CUDA_CHECK(cudaGetLastError());
}

static __global__ void sum_tree_kernel(const int *d_in, int n, int *d_out)
{
    __shared__ int partial[TREE_THREADS];
    int t = threadIdx.x;
    int i = blockIdx.x * TREE_THREADS + t;

    // Padding with zeros keeps the tree a power of two wide, whatever n is.
    partial[t] = i < n ? d_in[i] : 0;

    // A step writes the front half and only reads the back half, so it has no race within itself.
    for (int half = TREE_THREADS / 2; half > 0; half /= 2) {
        __syncthreads(); // or partial[t + half] could be read before its owner has written it
        if (t < half)
            partial[t] += partial[t + half];
    }
    if (t == 0) // it wrote partial[0] itself, so it needs no barrier
        d_out[blockIdx.x] = partial[0];
}

void sum_tree(const int *d_in, int n, int *d_sum, void *d_scratch)
{
    reduce_in_passes(sum_tree_kernel, d_in, n, d_sum, d_scratch);
}

// The one map that applies `first` and then `second`.
static __device__ Affine then(Affine first, Affine second)
{
    return Affine{second.a * first.a, second.a * first.b + second.b};
}

static __global__ void compose_kernel(const Affine *d_in, int n, Affine *d_out)
{
    __shared__ Affine partial[TREE_THREADS];
    const Affine identity = {1, 0};
    int t = threadIdx.x;
    int i = blockIdx.x * TREE_THREADS + t;

    partial[t] = i < n ? d_in[i] : identity;

    // Folding halves would put map 512 straight after map 0. Joining neighbours keeps the order:
    // each step turns two adjacent runs of `run` maps into one, held at the left run's start.
    for (int run = 1; run < TREE_THREADS; run *= 2) {
        __syncthreads(); // or the right run could be read before the last step has finished it
        int left = 2 * run * t;
        if (left < TREE_THREADS)
            partial[left] = then(partial[left], partial[left + run]);
    }
    if (t == 0)
        d_out[blockIdx.x] = partial[0];
}

void compose(const Affine *d_in, int n, Affine *d_out, void *d_scratch)
{
    reduce_in_passes(compose_kernel, d_in, n, d_out, d_scratch);
}

// ---- Registers and shuffles: sum_shuffle and sum_fast

// All the lanes of a warp call; only lane 0 gets the total. This is the folding tree again, but a
// shuffle both waits for the other lane and fetches its value.
template <typename T>
static __device__ T warp_sum(T value)
{
    for (int half = WARP_LANES / 2; half > 0; half /= 2)
        value += __shfl_down_sync(ALL_LANES, value, half);
    return value;
}

// All the threads of a block call; only thread 0 gets the total.
// Put a barrier between two calls, since the second would reuse warp_totals.
template <typename T>
static __device__ T block_sum(T value)
{
    __shared__ T warp_totals[BLOCK_WARPS];
    int lane = threadIdx.x % WARP_LANES;
    int warp = threadIdx.x / WARP_LANES;

    value = warp_sum(value);
    if (lane == 0)
        warp_totals[warp] = value;
    __syncthreads(); // or warp 0 could read the total of a warp that is still adding
    if (warp == 0)
        value = warp_sum(lane < BLOCK_WARPS ? warp_totals[lane] : T(0));
    return value;
}

// The grid for a kernel that strides over `items` >= 1 things: no more blocks than the card runs at
// once. More would load no faster, and each would pay for a block_sum.
template <typename Kernel>
static int blocks_to_fill_card(Kernel kernel, int items)
{
    int device, multiprocessors, blocks_each;
    CUDA_CHECK(cudaGetDevice(&device));
    CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
    CUDA_CHECK(
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, kernel, BLOCK_THREADS, 0));
    return min(multiprocessors * blocks_each, divide_up(items, BLOCK_THREADS));
}

// Adds the n elements onto *d_sum.
static __global__ void sum_shuffle_kernel(const int *d_in, int n, long long *d_sum)
{
    // A thread with no element does not return: the shuffles need its zero.
    long long sum = 0;
    for (int i = blockIdx.x * BLOCK_THREADS + threadIdx.x; i < n; i += gridDim.x * BLOCK_THREADS)
        sum += d_in[i];

    sum = block_sum(sum);
    // The 64-bit atomicAdd is unsigned, but two's complement makes it right for signed sums too.
    if (threadIdx.x == 0)
        atomicAdd((unsigned long long *)d_sum, (unsigned long long)sum);
}

void sum_shuffle(const int *d_in, int n, long long *d_sum, void *)
{
    int blocks = blocks_to_fill_card(sum_shuffle_kernel, n);

    // Cleared here, because in the kernel one block could add before another had cleared.
    CUDA_CHECK(cudaMemsetAsync(d_sum, 0, sizeof *d_sum));
    sum_shuffle_kernel<<<blocks, BLOCK_THREADS>>>(d_in, n, d_sum);
    CUDA_CHECK(cudaGetLastError());
}

// Block b writes the sum of its share of the elements to d_out[b]. d_in is aligned to 16 bytes.
static __global__ void sum_fast_kernel(const float *d_in, int n, float *d_out)
{
    const float4 *d_quads = (const float4 *)d_in;
    int quads = n / 4;
    int thread = blockIdx.x * BLOCK_THREADS + threadIdx.x;

    // A running float loses more of each term as it grows, and at 2^24 it ignores a 1 altogether.
    // This is the only long chain of additions, so only this total needs to be a double.
    double running = 0;
    for (int i = thread; i < quads; i += gridDim.x * BLOCK_THREADS) {
        float4 quad = d_quads[i];
        running += (quad.x + quad.y) + (quad.z + quad.w);
    }

    // Up to three elements follow the last whole quad.
    if (thread < n % 4)
        running += d_in[4 * quads + thread];

    float sum = block_sum((float)running);
    if (threadIdx.x == 0)
        d_out[blockIdx.x] = sum;
}

// A second launch costs about as much as clearing *d_sum for atomics would. It also adds in a fixed
// order, so that one input gives the same bits on every run.
void sum_fast(const float *d_in, int n, float *d_sum, void *d_scratch)
{
    float *d_partials = (float *)d_scratch;
    int blocks = blocks_to_fill_card(sum_fast_kernel, divide_up(n, 4));

    sum_fast_kernel<<<blocks, BLOCK_THREADS>>>(d_in, n, d_partials);
    CUDA_CHECK(cudaGetLastError());
    sum_fast_kernel<<<1, BLOCK_THREADS>>>(d_partials, blocks, d_sum);
    CUDA_CHECK(cudaGetLastError());
}
