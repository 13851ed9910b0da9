// Lab 08: min_max and top_k, tuned.
//
// Both read the input once, doing no more than comparisons, whatever its order. For top_k that pass
// finds only each thread's and each block's maximum. If t is the k-th largest of some groups'
// maxima, then k elements reach t, and fewer than k groups hold anything above it. So the answer is
// what those groups hold above t, filled up with copies of t. One block applies that to the blocks,
// then to the chosen blocks' threads, and reads the chosen threads' elements again.
#include "topk.h"

#include <limits.h>

enum {
    BLOCK_THREADS = 512,
    THREAD_QUADS = 4, // 16-byte loads that a thread of the pass has in flight
    FINISH_THREADS = 1024,
    FINISH_LOADS = 8,   // 4-byte loads that a thread of the finishing block has in flight
    MAX_INSERTIONS = 8, // for more candidates than this, a warp sorts
    WARP_LANES = 32,
    BLOCK_WARPS = BLOCK_THREADS / WARP_LANES,
    FINISH_WARPS = FINISH_THREADS / WARP_LANES,
};
static_assert((FINISH_WARPS & (FINISH_WARPS - 1)) == 0, "the warps' lists are merged in pairs");
static_assert((int)MAX_K <= WARP_LANES, "a list has one slot a lane");

static const unsigned ALL_LANES = 0xffffffff;

// ---- Launches that overlap, from sm_90 on

// What counts is whether the kernels were compiled with the two calls below, not the card.
static constexpr int COMPILED_FOR[] = {__CUDA_ARCH_LIST__}; // oldest first

static __device__ void let_next_kernel_start()
{
#if __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion();
#endif
}

static __device__ void wait_for_last_kernel()
{
#if __CUDA_ARCH__ >= 900
    cudaGridDependencySynchronize();
#endif
}

// The kernel must call wait_for_last_kernel before it touches what the last one writes.
template <typename... Parameters, typename... Arguments>
static void launch_early(void (*kernel)(Parameters...), int blocks, int threads, Arguments... args)
{
    cudaLaunchAttribute early = {};
    early.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    early.val.programmaticStreamSerializationAllowed = 1;
    cudaLaunchConfig_t config = {dim3(blocks), dim3(threads), 0, 0, &early, COMPILED_FOR[0] >= 900};
    CUDA_CHECK(cudaLaunchKernelEx(&config, kernel, args...));
}

// ---- The pass over the input

// As many blocks as the card runs at once, unless fewer can load the input in one go.
static int pass_blocks(int n)
{
    int device, multiprocessors, threads;
    CUDA_CHECK(cudaGetDevice(&device));
    CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
    CUDA_CHECK(cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerMultiProcessor, device));
    int enough = (n - 1) / (4 * THREAD_QUADS * BLOCK_THREADS) + 1;
    return min(enough, multiprocessors * (threads / BLOCK_THREADS));
}

// Widens low and high by this thread's whole quads: thread t has quads t, t + threads, and so on.
static __device__ void scan_share(const int *d_in, int quads, int &low, int &high)
{
    int threads = gridDim.x * BLOCK_THREADS;
#pragma unroll 1 // more loads in flight would cost registers, and so resident blocks
    for (int i = blockIdx.x * BLOCK_THREADS + threadIdx.x; i < quads; i += THREAD_QUADS * threads) {
        // Past the end, the first quad is loaded again: that changes no extreme and needs no
        // branch.
        int4 loaded[THREAD_QUADS];
#pragma unroll
        for (int j = 0; j < THREAD_QUADS; j++)
            loaded[j] =
                __ldcs((const int4 *)d_in + (i + j * threads < quads ? i + j * threads : i));
#pragma unroll
        for (int4 quad : loaded) {
            low = min(low, min(min(quad.x, quad.y), min(quad.z, quad.w)));
            high = max(high, max(max(quad.x, quad.y), max(quad.z, quad.w)));
        }
    }
}

// All the lanes of a warp call, and all get the maximum.
static __device__ int warp_max(int value)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(ALL_LANES, value);
#else
    for (int half = WARP_LANES / 2; half > 0; half /= 2)
        value = max(value, __shfl_xor_sync(ALL_LANES, value, half));
    return value;
#endif
}

// All the threads of a block call, each time with other `warp_maxima`; all get the maximum.
static __device__ int block_max(int value, int *warp_maxima)
{
    int lane = threadIdx.x % WARP_LANES;
    value = warp_max(value);
    if (lane == 0)
        warp_maxima[threadIdx.x / WARP_LANES] = value;
    __syncthreads(); // or a warp's maximum could be read before it is stored
    return warp_max(warp_maxima[lane % BLOCK_WARPS]);
}

// ---- min_max

static __global__ void reset_extremes(int *d_min, int *d_max)
{
    let_next_kernel_start();
    *d_min = INT_MAX;
    *d_max = INT_MIN;
}

static __global__ void __launch_bounds__(BLOCK_THREADS)
    find_extremes(const int *d_in, int n, int *d_min, int *d_max)
{
    __shared__ int warp_lows[BLOCK_WARPS], warp_highs[BLOCK_WARPS];
    int low = INT_MAX, high = INT_MIN;
    if (blockIdx.x == 0 && (int)threadIdx.x < n % 4) // the elements after the last whole quad
        low = high = d_in[n - 1 - threadIdx.x];
    scan_share(d_in, n / 4, low, high);

    low =
        ~block_max(~low, warp_lows); // ~ reverses the order of ints and, unlike -, cannot overflow
    high = block_max(high, warp_highs);
    if (threadIdx.x == 0) {
        wait_for_last_kernel(); // or reset_extremes could wipe out this block's result
        atomicMin(d_min, low);
        atomicMax(d_max, high);
    }
}

void min_max(const int *d_in, int n, int *d_min, int *d_max, void *)
{
    int blocks = pass_blocks(n);
    reset_extremes<<<1, 1>>>(d_min, d_max);
    CUDA_CHECK(cudaGetLastError());
    launch_early(find_extremes, blocks, BLOCK_THREADS, d_in, n, d_min, d_max);
}

// ---- Lists. A warp holds one in a register, largest in lane 0, and all its lanes call these.
// The finishing block runs once, on a cold instruction cache, so the long ones are not inlined.

// One step of a sorting network: of two lanes that differ by `mask`, the lower gets the larger.
static __device__ int order_pair(int value, int mask, int top_bit)
{
    int other = __shfl_xor_sync(ALL_LANES, value, mask);
    return threadIdx.x & top_bit ? min(value, other) : max(value, other);
}

static __device__ __noinline__ int warp_sort(int value)
{
#pragma unroll
    for (int run = 2; run <= WARP_LANES; run *= 2) {
        value = order_pair(value, run - 1, run / 2); // against the other half, mirrored
#pragma unroll
        for (int distance = run / 4; distance > 0; distance /= 2)
            value = order_pair(value, distance, distance);
    }
    return value;
}

// The 32 largest of two lists, of which one comes mirrored.
static __device__ int warp_merge(int list, int mirrored)
{
    list = max(list, mirrored);
#pragma unroll
    for (int distance = WARP_LANES / 2; distance > 0; distance /= 2)
        list = order_pair(list, distance, distance);
    return list;
}

// Takes in those of the lanes' values that change the list's first k slots.
static __device__ __noinline__ int warp_offer(int list, int value, int k)
{
    unsigned candidates = __ballot_sync(ALL_LANES, value > __shfl_sync(ALL_LANES, list, k - 1));
    if (__popc(candidates) > MAX_INSERTIONS)
        return warp_merge(list, __shfl_xor_sync(ALL_LANES, warp_sort(value), WARP_LANES - 1));
    for (; candidates; candidates &= candidates - 1) {
        int entering = __shfl_sync(ALL_LANES, value, __ffs(candidates) - 1);
        int above = __shfl_up_sync(ALL_LANES, list, 1);
        list = max(list, threadIdx.x % WARP_LANES == 0 ? entering : min(entering, above));
    }
    return list;
}

// All the finishing threads call, and every warp gets the merged list.
static __device__ __noinline__ int block_merge(int list)
{
    __shared__ int lists[FINISH_WARPS][WARP_LANES];
    int lane = threadIdx.x % WARP_LANES, warp = threadIdx.x / WARP_LANES;
#pragma unroll 1
    for (int half = FINISH_WARPS / 2; half > 0; half /= 2) {
        if (warp / half == 1)
            lists[warp][WARP_LANES - 1 - lane] = list;
        __syncthreads(); // or a row could be read before its warp has written it
        if (warp < half)
            list = warp_merge(list, lists[warp + half][lane]);
    }
    // Row 0 is next written behind the barriers of the next call, so every warp has read it by
    // then.
    if (warp == 0)
        lists[0][lane] = list;
    __syncthreads(); // or row 0 could be read early, or the next call overwrite a row still in use
    return lists[0][lane];
}

// ---- top_k

// All the finishing threads call. Offers value_at(0) to value_at(count - 1) to the warps' lists.
template <typename ValueAt>
static __device__ int block_top(int list, int count, int k, ValueAt value_at)
{
    int lane = threadIdx.x % WARP_LANES;
    for (int i = threadIdx.x; i - lane < count; i += FINISH_LOADS * FINISH_THREADS) {
        int loaded[FINISH_LOADS];
#pragma unroll
        for (int j = 0; j < FINISH_LOADS; j++)
            loaded[j] = i + j * FINISH_THREADS < count ? value_at(i + j * FINISH_THREADS) : INT_MIN;
#pragma unroll
        for (int j = 0; j < FINISH_LOADS; j++)
            if (i - lane + j * FINISH_THREADS < count)
                list = warp_offer(list, loaded[j], k);
    }
    return block_merge(list);
}

// The groups whose maximum is above the threshold: fewer than k.
struct Chosen {
    int count, groups[MAX_K];
};

// All the finishing threads call. Among groups group_at(0) to group_at(count - 1), raises the
// threshold to the k-th largest maximum, returns it, and adds the groups above it to *chosen.
template <typename GroupAt>
static __device__ int choose_groups(const int *d_maxima, int count, GroupAt group_at, int k,
                                    int threshold, Chosen *chosen)
{
    int list = block_top(threshold, count, k, [=](int i) { return d_maxima[group_at(i)]; });
    threshold = __shfl_sync(ALL_LANES, list, k - 1);
    for (int i = threadIdx.x; i < count; i += FINISH_THREADS)
        if (d_maxima[group_at(i)] > threshold)
            chosen->groups[atomicAdd(&chosen->count, 1)] = group_at(i);
    __syncthreads(); // or *chosen could be read while it still grows
    return threshold;
}

static __global__ void __launch_bounds__(BLOCK_THREADS)
    find_maxima(const int *d_in, int n, int *d_thread_maxima, int *d_block_maxima)
{
    __shared__ int warp_maxima[BLOCK_WARPS];
    let_next_kernel_start();
    int unused_low = INT_MAX, high = INT_MIN;
    scan_share(d_in, n / 4, unused_low, high);

    d_thread_maxima[blockIdx.x * BLOCK_THREADS + threadIdx.x] = high;
    high = block_max(high, warp_maxima);
    if (threadIdx.x == 0)
        d_block_maxima[blockIdx.x] = high;
}

static __global__ void __launch_bounds__(FINISH_THREADS)
    finish_top(const int *d_in, int n, int k, int grid_blocks, const int *d_thread_maxima,
               const int *d_block_maxima, int *d_top)
{
    __shared__ Chosen blocks, threads;
    if (threadIdx.x == 0) // the barriers in block_merge come before the first use
        blocks.count = threads.count = 0;
    int quads = n / 4, grid_threads = grid_blocks * BLOCK_THREADS;
    int leftover = (int)threadIdx.x < n % 4 ? d_in[4 * quads + threadIdx.x] : INT_MIN;
    wait_for_last_kernel(); // or the maxima could be read before they are written

    auto block_at = [](int i) { return i; };
    int threshold = choose_groups(d_block_maxima, grid_blocks, block_at, k, INT_MIN, &blocks);

    auto thread_at = [&](int i) {
        return blocks.groups[i / BLOCK_THREADS] * BLOCK_THREADS + i % BLOCK_THREADS;
    };
    threshold = choose_groups(d_thread_maxima, blocks.count * BLOCK_THREADS, thread_at, k,
                              threshold, &threads);

    int thread_quads = (quads + grid_threads - 1) / grid_threads;
    auto element_at = [&](int i) {
        int quad = threads.groups[i / 4 / thread_quads] + i / 4 % thread_quads * grid_threads;
        return quad < quads ? d_in[4 * quad + i % 4] : INT_MIN;
    };
    int list = warp_offer(threshold, leftover, k);
    list = block_top(list, threads.count * thread_quads * 4, k, element_at);
    if ((int)threadIdx.x < k)
        d_top[threadIdx.x] = list;
}

void top_k(const int *d_in, int n, int k, int *d_top, void *d_scratch)
{
    int blocks = pass_blocks(n);
    int *d_thread_maxima = (int *)d_scratch;
    int *d_block_maxima = d_thread_maxima + blocks * BLOCK_THREADS;

    find_maxima<<<blocks, BLOCK_THREADS>>>(d_in, n, d_thread_maxima, d_block_maxima);
    CUDA_CHECK(cudaGetLastError());
    launch_early(finish_top, 1, FINISH_THREADS, d_in, n, k, blocks, d_thread_maxima, d_block_maxima,
                 d_top);
}
