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
    TILE_QUADS = BLOCK_THREADS * THREAD_QUADS,
    WAVES = 2,         // of resident blocks: with more than one, faster multiprocessors take more
    FINISH_LOADS = 16, // 4-byte loads that a thread of the finishing block has in flight
    MAX_SURVIVORS = 256,
    NO_GROUP = -1,
    WARP_LANES = 32,
    BLOCK_WARPS = BLOCK_THREADS / WARP_LANES,
};
static_assert((int)MAX_K <= WARP_LANES, "k lanes set a threshold, and a block has k warps");
static_assert(WARP_LANES / 4 % THREAD_QUADS == 0, "a warp visits whole batches");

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

// WAVES times the blocks that the card runs at once, unless fewer can load the input in one go.
static int pass_blocks(int n)
{
    int device, multiprocessors, threads;
    CUDA_CHECK(cudaGetDevice(&device));
    CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
    CUDA_CHECK(cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerMultiProcessor, device));
    int enough = (n - 1) / (4 * TILE_QUADS) + 1;
    return min(enough, WAVES * multiprocessors * (threads / BLOCK_THREADS));
}

static __device__ int first_quad()
{
    return blockIdx.x * TILE_QUADS + threadIdx.x;
}

// Widens low and high by this thread's whole quads. The blocks take tiles in turn, and a thread's
// quads in a tile lie BLOCK_THREADS apart.
static __device__ void scan_share(const int *d_in, int quads, int &low, int &high)
{
#pragma unroll 1 // more loads in flight would cost registers, and so resident blocks
    for (int i = first_quad(); i < quads; i += gridDim.x * TILE_QUADS) {
        int4 loaded[THREAD_QUADS];
#pragma unroll
        for (int j = 0; j < THREAD_QUADS; j++) {
            int quad = i + j * BLOCK_THREADS; // past the end, quad i again changes no extreme
            loaded[j] = __ldcs((const int4 *)d_in + (quad < quads ? quad : i));
        }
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

// ---- top_k

static __global__ void __launch_bounds__(BLOCK_THREADS)
    find_maxima(const int *d_in, int n, int *d_thread_maxima, int *d_block_maxima)
{
    __shared__ int warp_maxima[BLOCK_WARPS];
    let_next_kernel_start();
    int quads = n / 4;
    int unused_low = INT_MAX, high = INT_MIN;
    scan_share(d_in, quads, unused_low, high);
    // The last, partial quad goes to the thread whose turn it is.
    if (threadIdx.x == quads % BLOCK_THREADS && blockIdx.x == quads / TILE_QUADS % gridDim.x)
        for (int i = 4 * quads; i < n; i++)
            high = max(high, d_in[i]);

    d_thread_maxima[first_quad()] = high; // so that its index tells where its elements lie
    high = block_max(high, warp_maxima);
    if (threadIdx.x == 0)
        d_block_maxima[blockIdx.x] = high;
}

// The blocks' maxima, the threads' maxima or the input. The index of a value in one level names a
// group of the next: batches of THREAD_QUADS quads, within `span` of group * group_stride.
struct Level {
    const int *d_values;
    int size, group_stride, span;
    int quad_stride = 4, batch_stride = 4 * THREAD_QUADS;
};

struct Entry {
    int value, index;
};

// The finishing block's shared memory for one level.
struct Sieve {
    int lane_maxima[WARP_LANES];
    int found; // values above the threshold, of which `survivors` has the first
    Entry survivors[MAX_SURVIVORS];
    Entry top[MAX_K]; // the largest survivors, in order
};

// At least k elements reach the threshold, and all above it are in the groups of the k warps.
struct Choice {
    int threshold;
    int group; // this warp's, or NO_GROUP
};

// Calls visit(value, index) for this lane's share of a group, and for some padding of INT_MIN.
template <typename Visit>
static __device__ void visit_group(const Level &level, int group, Visit visit)
{
    int lane = threadIdx.x % WARP_LANES, quad = lane / 4;
    int offset = quad / THREAD_QUADS * level.batch_stride + quad % THREAD_QUADS * level.quad_stride;
    int step = WARP_LANES / 4 / THREAD_QUADS * level.batch_stride;
    int start = group * level.group_stride;
    int end = group == NO_GROUP ? start : min(start + level.span, level.size);
#pragma unroll 1
    for (int i = start + offset + lane % 4; i < end; i += FINISH_LOADS * step) {
        int loaded[FINISH_LOADS];
#pragma unroll
        for (int j = 0; j < FINISH_LOADS; j++)
            loaded[j] = i + j * step < end ? level.d_values[i + j * step] : INT_MIN;
#pragma unroll
        for (int j = 0; j < FINISH_LOADS; j++)
            visit(loaded[j], i + j * step);
    }
}

// All the finishing threads call. The k-th largest of the 32 lanes' maxima is a cheap threshold,
// which seldom leaves many more than k values above it.
static __device__ int rough_threshold(const Level &level, int group, int k, Sieve *sieve)
{
    int lane = threadIdx.x % WARP_LANES, high = INT_MIN;
    visit_group(level, group, [&](int value, int) { high = max(high, value); });
    atomicMax(&sieve->lane_maxima[lane], high);
    __syncthreads(); // or a lane's maximum could be read while another warp still raises it

    int own = sieve->lane_maxima[lane], reaching = 0;
#pragma unroll 8
    for (int other : sieve->lane_maxima)
        reaching += other >= own;
    return warp_max(reaching >= k ? own : INT_MIN);
}

// All the finishing threads call. A survivor's place is the number of survivors that beat it.
static __device__ void rank_survivors(int count, int k, Sieve *sieve)
{
#pragma unroll 1
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
        Entry entry = sieve->survivors[i];
        int place = 0;
#pragma unroll 4
        for (int j = 0; j < count; j++) {
            int other = sieve->survivors[j].value;
            place += other > entry.value || (other == entry.value && j < i);
        }
        if (place < k)
            sieve->top[place] = entry;
    }
}

// All the finishing threads call. Finds the k largest values of the chosen groups, and chooses the
// groups that they name. The levels share one copy of this code, since the cache is cold.
static __device__ __noinline__ Choice narrow(Level level, Choice choice, int k, Sieve *sieve)
{
    int threshold = max(choice.threshold, rough_threshold(level, choice.group, k, sieve));
    for (;;) {
        visit_group(level, choice.group, [&](int value, int index) {
            int slot = value > threshold ? atomicAdd(&sieve->found, 1) : MAX_SURVIVORS;
            if (slot < MAX_SURVIVORS)
                sieve->survivors[slot] = Entry{value, index};
        });
        __syncthreads(); // or the survivors could be ranked before all are there
        int found = sieve->found, warp = threadIdx.x / WARP_LANES;
        rank_survivors(min(found, MAX_SURVIVORS), k, sieve);
        __syncthreads(); // or the top could be read before it is written

        if (found >= k)
            threshold = sieve->top[k - 1].value;
        if (found <= MAX_SURVIVORS)
            return Choice{threshold, warp < found ? sieve->top[warp].index : NO_GROUP};
        // Some had no room. Those that had have raised the threshold, so fewer will pass it now.
        if (threadIdx.x == 0)
            sieve->found = 0;
        __syncthreads(); // or the count could be cleared after a thread has added to it
    }
}

// One block of k warps.
static __global__ void __launch_bounds__(MAX_K *WARP_LANES)
    finish_top(Level blocks, Level threads, Level elements, int k, int *d_top)
{
    __shared__ Sieve sieves[3];
    int lane = threadIdx.x % WARP_LANES, warp = threadIdx.x / WARP_LANES;
    for (int level = warp; level < 3; level += k) {
        sieves[level].lane_maxima[lane] = INT_MIN;
        if (lane == 0)
            sieves[level].found = 0;
    }
    __syncthreads();        // or a sieve could be cleared after its first use
    wait_for_last_kernel(); // or the maxima could be read before they are written

    Choice choice = {INT_MIN, warp == 0 ? 0 : NO_GROUP};
    choice = narrow(blocks, choice, k, &sieves[0]);
    choice = narrow(threads, choice, k, &sieves[1]);
    choice = narrow(elements, choice, k, &sieves[2]);
    if (lane == 0)
        d_top[warp] = choice.group == NO_GROUP ? choice.threshold : sieves[2].top[warp].value;
}

void top_k(const int *d_in, int n, int k, int *d_top, void *d_scratch)
{
    int blocks = pass_blocks(n), grid_quads = blocks * TILE_QUADS;
    int *d_thread_maxima = (int *)d_scratch, *d_block_maxima = d_thread_maxima + grid_quads;

    find_maxima<<<blocks, BLOCK_THREADS>>>(d_in, n, d_thread_maxima, d_block_maxima);
    CUDA_CHECK(cudaGetLastError());
    launch_early(finish_top, 1, k * WARP_LANES, Level{d_block_maxima, blocks, 0, blocks},
                 Level{d_thread_maxima, grid_quads, TILE_QUADS, BLOCK_THREADS},
                 Level{d_in, n, 4, n, 4 * BLOCK_THREADS, 4 * grid_quads}, k, d_top);
}
