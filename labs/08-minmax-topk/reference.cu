// Lab 08: minimum, maximum and the k largest. The reference solution.
//
// Each task is the reduction of lab 04 with another partial result: two ints for min_max, a value
// packed with its index for arg_max, and a sorted list, one slot a lane, for top_k.
#include "topk.h"

#include <limits.h>

enum {
    BLOCK_THREADS = 512,
    WARP_LANES = 32,
    BLOCK_WARPS = BLOCK_THREADS / WARP_LANES,
};
static_assert((BLOCK_WARPS & (BLOCK_WARPS - 1)) == 0, "the warps' lists are merged in pairs");
static_assert(BLOCK_WARPS <= WARP_LANES, "one warp combines the results of all the warps");
static_assert((int)MAX_K <= WARP_LANES, "a list has one slot a lane");

static const unsigned ALL_LANES = 0xffffffff;

// The grid for a kernel that strides over n elements, `per_load` at a time: at most what the card
// runs at once.
template <typename Kernel>
static int grid_for(Kernel kernel, int n, int per_load)
{
    int device, multiprocessors, resident;
    CUDA_CHECK(cudaGetDevice(&device));
    CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
    CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, BLOCK_THREADS, 0));
    return min(multiprocessors * resident, (n - 1) / (per_load * BLOCK_THREADS) + 1);
}

// All the threads of a block call; only thread 0 gets the best value. `better` picks one of two.
// It does no harm to meet a value twice, so unlike a sum this needs no padding.
// Put a barrier between two calls with one `better`, since the second would reuse warp_results.
template <typename T, typename Better>
static __device__ T block_best(T value, Better better)
{
    __shared__ T warp_results[BLOCK_WARPS];
    int lane = threadIdx.x % WARP_LANES;
    int warp = threadIdx.x / WARP_LANES;

    for (int half = WARP_LANES / 2; half > 0; half /= 2)
        value = better(value, __shfl_xor_sync(ALL_LANES, value, half));
    if (lane == 0)
        warp_results[warp] = value;
    __syncthreads(); // or warp 0 could read the result of a warp that has not stored it yet
    if (warp == 0) {
        value = warp_results[lane % BLOCK_WARPS];
        for (int half = BLOCK_WARPS / 2; half > 0; half /= 2)
            value = better(value, __shfl_xor_sync(ALL_LANES, value, half));
    }
    return value;
}

// ---- min_max

// A kernel, since cudaMemset sets bytes, and neither of these ints is one byte four times over.
static __global__ void reset_extremes(int *d_min, int *d_max)
{
    *d_min = INT_MAX;
    *d_max = INT_MIN;
}

static __global__ void min_max_kernel(const int *d_in, int n, int *d_min, int *d_max)
{
    int thread = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    int quads = n / 4;

    // Up to three elements follow the last whole quad. Any element is a safe start for both.
    int low = d_in[min(4 * quads + thread, n - 1)], high = low;
    for (int i = thread; i < quads; i += gridDim.x * BLOCK_THREADS) {
        int4 quad = ((const int4 *)d_in)[i];
        low = min(low, min(min(quad.x, quad.y), min(quad.z, quad.w)));
        high = max(high, max(max(quad.x, quad.y), max(quad.z, quad.w)));
    }

    low = block_best(low, [](int a, int b) { return min(a, b); });
    high = block_best(high, [](int a, int b) { return max(a, b); });
    if (threadIdx.x == 0) {
        atomicMin(d_min, low);
        atomicMax(d_max, high);
    }
}

void min_max(const int *d_in, int n, int *d_min, int *d_max, void *)
{
    int blocks = grid_for(min_max_kernel, n, 4);

    reset_extremes<<<1, 1>>>(d_min, d_max);
    CUDA_CHECK(cudaGetLastError());
    min_max_kernel<<<blocks, BLOCK_THREADS>>>(d_in, n, d_min, d_max);
    CUDA_CHECK(cudaGetLastError());
}

// ---- arg_max

// A value and its index in one word, so that one shuffle or one atomic moves both. The larger key
// has the larger value or, in a tie, the lower index. Every element's key is above 0.
typedef unsigned long long Key;

static __device__ Key key_of(int value, int index)
{
    // Flipping the sign bit turns the order of ints into the order of unsigned ints.
    return (Key)((unsigned)value ^ 0x80000000u) << 32 | ~(unsigned)index;
}

static __global__ void arg_max_kernel(const int *d_in, int n, Key *d_best)
{
    Key best = 0;
    for (int i = blockIdx.x * BLOCK_THREADS + threadIdx.x; i < n; i += gridDim.x * BLOCK_THREADS)
        best = max(best, key_of(d_in[i], i));

    best = block_best(best, [](Key a, Key b) { return max(a, b); });
    if (threadIdx.x == 0)
        atomicMax(d_best, best);
}

static __global__ void store_index(const Key *d_best, int *d_index)
{
    *d_index = (int)~(unsigned)*d_best;
}

void arg_max(const int *d_in, int n, int *d_index, void *d_scratch)
{
    Key *d_best = (Key *)d_scratch;
    int blocks = grid_for(arg_max_kernel, n, 1);

    CUDA_CHECK(cudaMemsetAsync(d_best, 0, sizeof *d_best));
    arg_max_kernel<<<blocks, BLOCK_THREADS>>>(d_in, n, d_best);
    CUDA_CHECK(cudaGetLastError());
    store_index<<<1, 1>>>(d_best, d_index);
    CUDA_CHECK(cudaGetLastError());
}

// ---- top_k
//
// A warp holds a list in one register: lane 0 has the largest value, lane 1 the next, and so on.
// Empty slots hold INT_MIN. As k <= n, one reaches the result only in place of a real INT_MIN.
// All the lanes of a warp call each of the warp_ functions.

// Sorts each run of `run` lanes, whose values rise and then fall, or fall and then rise.
static __device__ int warp_sort_bitonic(int value, int run, bool rising)
{
    for (int distance = run / 2; distance > 0; distance /= 2) {
        int other = __shfl_xor_sync(ALL_LANES, value, distance);
        bool is_upper = threadIdx.x & distance;
        value = is_upper == rising ? max(value, other) : min(value, other);
    }
    return value;
}

// Lane 0 gets the smallest value. Each round sorts neighbouring runs in opposite directions, which
// makes them one bitonic run for the next.
static __device__ int warp_sort_rising(int value)
{
    int lane = threadIdx.x % WARP_LANES;
    for (int run = 2; run <= WARP_LANES; run *= 2)
        value = warp_sort_bitonic(value, run, (lane & run) == 0);
    return value;
}

// The list of the 32 largest of both. Slot by slot, two falling lists would set their two best
// against each other and lose one. With one of them rising, each of the 32 largest meets one of the
// 32 smallest, and the winners fall and then rise.
static __device__ int warp_merge(int list, int rising)
{
    return warp_sort_bitonic(max(list, rising), WARP_LANES, false);
}

// Takes one value a lane into the list, unless none of them would change its first k slots.
static __device__ int warp_offer(int list, int value, int k)
{
    int threshold = __shfl_sync(ALL_LANES, list, k - 1);
    if (__any_sync(ALL_LANES, value > threshold))
        list = warp_merge(list, warp_sort_rising(value));
    return list;
}

// All the threads of a block call, once; only warp 0 gets the merged list.
static __device__ int block_merge(int list)
{
    __shared__ int lists[BLOCK_WARPS][WARP_LANES];
    int lane = threadIdx.x % WARP_LANES;
    int warp = threadIdx.x / WARP_LANES;

    // A warp hands its list over once, in a row of its own, so no row is ever overwritten.
    for (int half = BLOCK_WARPS / 2; half > 0; half /= 2) {
        if (warp >= half && warp < 2 * half)
            lists[warp][lane] = list;
        __syncthreads(); // or a row could be read before its warp has written it
        if (warp < half)
            list = warp_merge(list, lists[warp + half][WARP_LANES - 1 - lane]);
    }
    return list;
}

// Block b writes the k largest of its share to d_out[b * k] onwards. d_in is aligned to 16 bytes.
static __global__ void top_k_kernel(const int *d_in, int n, int k, int *d_out)
{
    const int4 nothing = {INT_MIN, INT_MIN, INT_MIN, INT_MIN};
    int lane = threadIdx.x % WARP_LANES;
    int thread = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    int quads = n / 4;

    // The loop tests lane 0's index, so that a warp stays together for its shuffles.
    int list = INT_MIN;
    for (int i = thread; i - lane < quads; i += gridDim.x * BLOCK_THREADS) {
        int4 quad = i < quads ? ((const int4 *)d_in)[i] : nothing;
        list = warp_offer(list, quad.x, k);
        list = warp_offer(list, quad.y, k);
        list = warp_offer(list, quad.z, k);
        list = warp_offer(list, quad.w, k);
    }
    // Duplicates count here, so each leftover element is offered exactly once.
    list = warp_offer(list, thread < n % 4 ? d_in[4 * quads + thread] : INT_MIN, k);

    list = block_merge(list);
    if ((int)threadIdx.x < k)
        d_out[blockIdx.x * k + threadIdx.x] = list;
}

// Each of the k largest is among the k largest of its own block, so the blocks' lists are the input
// of the same task again.
void top_k(const int *d_in, int n, int k, int *d_top, void *d_scratch)
{
    int *d_lists = (int *)d_scratch;
    int blocks = grid_for(top_k_kernel, n, 4);

    top_k_kernel<<<blocks, BLOCK_THREADS>>>(d_in, n, k, d_lists);
    CUDA_CHECK(cudaGetLastError());
    top_k_kernel<<<1, BLOCK_THREADS>>>(d_lists, blocks * k, k, d_top);
    CUDA_CHECK(cudaGetLastError());
}
