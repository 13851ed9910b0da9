// Lab 02: select_above, tuned.
//
// As in the reference, a block gathers its tile's kept elements in shared memory and reserves room
// for them with one atomic. Here it loads the whole tile at once and counts before it gathers. So
// slots come from a prefix sum and not from atomics, and the gathering hides the wait for the one
// atomic that is left. The order is free, so no block waits for another.
#include "atomics.h"

enum {
    BLOCK_THREADS = 256,
    THREAD_QUADS = 4, // 16-byte loads that a thread has in flight
    THREAD_ELEMENTS = 4 * THREAD_QUADS,
    TILE_ELEMENTS = BLOCK_THREADS * THREAD_ELEMENTS,
    WARP_LANES = 32,
    BLOCK_WARPS = BLOCK_THREADS / WARP_LANES,
    LINE_ELEMENTS = 128 / sizeof(int), // in one line of the cache
};
static_assert(BLOCK_THREADS % WARP_LANES == 0, "the shuffles name all the lanes of a warp");

// One thread's share of this block's tile. Beyond n it gets `padding`.
static __device__ void load_share(const int *d_in, int n, int padding,
                                  int (&values)[THREAD_ELEMENTS])
{
    int first = blockIdx.x * TILE_ELEMENTS;
    if (first + TILE_ELEMENTS <= n) {
        const int4 *d_quads = (const int4 *)(d_in + first) + threadIdx.x;
#pragma unroll
        for (int k = 0; k < THREAD_QUADS; k++) {
            int4 quad = __ldcs(d_quads + k * BLOCK_THREADS); // streaming: nothing is read twice
            values[4 * k] = quad.x;
            values[4 * k + 1] = quad.y;
            values[4 * k + 2] = quad.z;
            values[4 * k + 3] = quad.w;
        }
    } else {
#pragma unroll
        for (int k = 0; k < THREAD_ELEMENTS; k++) {
            int i = first + k * BLOCK_THREADS + threadIdx.x;
            values[k] = i < n ? d_in[i] : padding;
        }
    }
}

// All the lanes of a warp call. Each gets the sum of the counts up to its own, that one included.
static __device__ int warp_prefix(int count)
{
#pragma unroll
    for (int distance = 1; distance < WARP_LANES; distance *= 2) {
        int earlier = __shfl_up_sync(0xffffffff, count, distance);
        if ((int)threadIdx.x % WARP_LANES >= distance)
            count += earlier;
    }
    return count;
}

// All the threads of a block call, once. Each gets the first of `count` slots of its own in the
// block's list, and the length of that list.
static __device__ int block_slots(int count, int *length)
{
    __shared__ int warp_counts[BLOCK_WARPS];
    int warp = threadIdx.x / WARP_LANES;

    int end = warp_prefix(count);
    if (threadIdx.x % WARP_LANES == WARP_LANES - 1)
        warp_counts[warp] = end;
    __syncthreads(); // or a warp could read the count of one that is still loading

    *length = 0;
#pragma unroll
    for (int other = 0; other < BLOCK_WARPS; other++) {
        end += other < warp ? warp_counts[other] : 0;
        *length += warp_counts[other];
    }
    return end - count;
}

// All the threads of a block call. They begin at the start of a line of d_out, before the list if
// need be, so that a warp's store fills one line and does not straddle two.
static __device__ void store_list(const int *list, int length, int *d_out, int start)
{
    for (int i = (int)threadIdx.x - start % LINE_ELEMENTS; i < length; i += BLOCK_THREADS)
        if (i >= 0)
            d_out[start + i] = list[i];
}

static __global__ void __launch_bounds__(BLOCK_THREADS)
    select_tiles(const int *d_in, int n, int limit, int *d_out, int *d_count)
{
    __shared__ int kept[TILE_ELEMENTS];
    __shared__ int start;

    int values[THREAD_ELEMENTS];
    load_share(d_in, n, limit, values); // the limit is not above itself, so padding is never kept
    int count = 0;
#pragma unroll
    for (int value : values)
        count += value > limit;

    int length;
    int slot = block_slots(count, &length);
    int reserved = threadIdx.x == 0 ? atomicAdd(d_count, length) : 0;
#pragma unroll
    for (int value : values)
        if (value > limit)
            kept[slot++] = value;
    if (threadIdx.x == 0) // only here does it wait for the atomic
        start = reserved;
    __syncthreads(); // or the list and its start could be read before they are written

    store_list(kept, length, d_out, start);
}

void select_above(const int *d_in, int n, int limit, int *d_out, int *d_count, void *)
{
    int tiles = (n + TILE_ELEMENTS - 1) / TILE_ELEMENTS;

    CUDA_CHECK(cudaMemsetAsync(d_count, 0, sizeof *d_count));
    select_tiles<<<tiles, BLOCK_THREADS>>>(d_in, n, limit, d_out, d_count);
    CUDA_CHECK(cudaGetLastError());
}
