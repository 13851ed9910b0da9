// Right solutions of top_k, model-written without sight of the speed model.
#include "kit.h"

#include "topk.h"

#define SOLUTION(name)                                                                             \
    extern "C" void name(const int *d_in, int n, int k, int *d_top, void *d_scratch)

// A warp's list has one slot a lane, largest first. INT_MIN pads.

static __device__ int keep(int value, int mask, bool larger)
{
    int other = exchange(value, mask);
    return larger ? max(value, other) : min(value, other);
}

static __device__ int sort_rising(int value)
{
#pragma unroll
    for (int size = 2; size <= 32; size *= 2) {
#pragma unroll
        for (int mask = size / 2; mask > 0; mask /= 2)
            value = keep(value, mask, !(lane_id() & mask) != !(lane_id() & size));
    }
    return value;
}

static __device__ int merge_rising(int slot, int rising)
{
    slot = max(slot, rising);
#pragma unroll
    for (int mask = 16; mask > 0; mask /= 2)
        slot = keep(slot, mask, !(lane_id() & mask));
    return slot;
}

// Whether this is the first lane for which the condition holds.
static __device__ bool first_with(bool condition)
{
    return lane_id() == __ffs(__ballot_sync(WHOLE_WARP, condition)) - 1;
}

// Merges the warps' lists in a tree, and stores the block's k largest.
static __device__ void store_block_list(int slot, int k, int *out)
{
    __shared__ int lists[32][32];
    int warps = blockDim.x / 32;
    lists[warp_id()][lane_id()] = slot;
    for (int gap = 1; gap < warps; gap *= 2) {
        __syncthreads();
        if ((warp_id() & (2 * gap - 1)) == 0 && warp_id() + gap < warps)
            lists[warp_id()][lane_id()] = slot =
                merge_rising(slot, lists[warp_id() + gap][31 - lane_id()]);
    }
    if (threadIdx.x < k)
        out[blockIdx.x * k + threadIdx.x] = slot;
}

enum Method { INSERT_BEST, SORT_ON_VOTE, ALWAYS_SORT };

// A warp takes U rows of packs at a time, the last first if BACKWARDS.
template <Method METHOD, int W, int U, bool BACKWARDS>
static __device__ int warp_list(const int *in, int n, int k, int bar)
{
    int slot = bar, pieces = ceil_div(n, 32 * W * U);
    for (int piece = global_id() / 32; piece < pieces; piece += grid_size() / 32) {
        int first = (BACKWARDS ? pieces - 1 - piece : piece) * 32 * W * U, best = INT_MIN;
        Pack<int, W> held[U];
#pragma unroll
        for (int u = 0; u < U; u++)
            held[u] = load_pack<W>(in, first + (u * 32 + lane_id()) * W, n, INT_MIN);
#pragma unroll
        for (int j = 0; j < U * W; j++)
            best = max(best, held[j / W].at[j % W]);
        if (METHOD != ALWAYS_SORT && !__any_sync(WHOLE_WARP, best > bar))
            continue;
#pragma unroll
        for (int j = U * W - 1; j >= 0; j--) {
            int x = held[j / W].at[j % W];
            if (METHOD == INSERT_BEST) {
                for (int most; (most = __reduce_max_sync(WHOLE_WARP, x)) > bar;) {
                    if (first_with(x == most))
                        x = INT_MIN;
                    int above = __shfl_up_sync(WHOLE_WARP, slot, 1);
                    if (slot < most)
                        slot = lane_id() == 0 ? most : min(above, most);
                    bar = __shfl_sync(WHOLE_WARP, slot, k - 1);
                }
            } else if (METHOD == ALWAYS_SORT || __any_sync(WHOLE_WARP, x > bar)) {
                slot = merge_rising(slot, sort_rising(x));
                bar = __shfl_sync(WHOLE_WARP, slot, k - 1);
            }
        }
    }
    return slot;
}

template <Method METHOD, int W = 1, int U = 1, bool BACKWARDS = false>
static __global__ void __launch_bounds__(1024) warps_kernel(const int *in, int n, int k, int *out)
{
    store_block_list(warp_list<METHOD, W, U, BACKWARDS>(in, n, k, INT_MIN), k, out);
}

// Each thread keeps K in registers, with GUARD only looking at what beats the last.
template <typename Walk, int K, bool GUARD>
static __global__ void registers_kernel(const int *in, int n, int k, int *out)
{
    int list[K], slot = INT_MIN;
#pragma unroll
    for (int j = 0; j < K; j++)
        list[j] = INT_MIN;
    Walk::each(in, n, [&](int x) {
        if (GUARD && x <= list[K - 1])
            return;
#pragma unroll
        for (int j = 0; j < K; j++) {
            int larger = max(list[j], x);
            x = min(list[j], x);
            list[j] = larger;
        }
    });
    for (int rank = 0; rank < k; rank++) {
        int most = __reduce_max_sync(WHOLE_WARP, list[0]);
        if (lane_id() == rank)
            slot = most;
        if (first_with(list[0] == most)) {
#pragma unroll
            for (int j = 0; j < K; j++)
                list[j] = j + 1 < K ? list[(j + 1) % K] : INT_MIN;
        }
    }
    store_block_list(slot, k, out);
}

// Insertion into a list for each thread: a column of shared memory (128 threads), or a local array.
template <typename Walk, bool SHARED>
static __global__ void insertion_kernel(const int *in, int n, int k, int *out)
{
    __shared__ int columns[SHARED ? MAX_K * 128 : 1];
    int local[MAX_K], slot = INT_MIN, bar = INT_MIN, head = 0;
    auto list = [&](int j) -> int & { return SHARED ? columns[j * 128 + threadIdx.x] : local[j]; };
    for (int j = 0; j < k; j++)
        list(j) = INT_MIN;
    Walk::each(in, n, [&](int x) {
        if (x <= bar)
            return;
        int j = k - 1;
        for (; j > 0 && list(j - 1) < x; j--)
            list(j) = list(j - 1);
        list(j) = x;
        bar = list(k - 1);
    });
    for (int rank = 0; rank < k; rank++) {
        int own = list(head), most = __reduce_max_sync(WHOLE_WARP, own);
        if (lane_id() == rank)
            slot = most;
        head += first_with(own == most);
    }
    store_block_list(slot, k, out);
}

// A block holds U elements a thread, and each warp draws its largest k times.
template <int U>
static __global__ void draw_kernel(const int *in, int n, int k, int *out)
{
    int held[U], slot = INT_MIN;
#pragma unroll
    for (int u = 0; u < U; u++) {
        int i = (blockIdx.x * U + u) * blockDim.x + threadIdx.x;
        held[u] = i < n ? in[i] : INT_MIN;
    }
    for (int rank = 0; rank < k; rank++) {
#pragma unroll
        for (int u = U - 1; u > 0; u--) {
            int larger = max(held[u - 1], held[u]);
            held[u] = min(held[u - 1], held[u]);
            held[u - 1] = larger;
        }
        int most = __reduce_max_sync(WHOLE_WARP, held[0]);
        if (lane_id() == rank)
            slot = most;
        if (first_with(held[0] == most))
            held[0] = INT_MIN;
    }
    store_block_list(slot, k, out);
}

// The k largest of some candidates, which have free scratch behind them.
static void finish(int *candidates, int count, int k, int *top)
{
    while (count > 16384) {
        int blocks = ceil_div(count, 2048);
        warps_kernel<SORT_ON_VOTE><<<blocks, 256>>>(candidates, count, k, candidates + count);
        candidates += count;
        count = blocks * k;
    }
    warps_kernel<SORT_ON_VOTE, 1, 2, true><<<1, 1024>>>(candidates, count, k, top);
}

static void run(void (*kernel)(const int *, int, int, int *), int blocks, int threads,
                const int *in, int n, int k, int *top, void *scratch)
{
    kernel<<<blocks, threads>>>(in, n, k, (int *)scratch);
    finish((int *)scratch, blocks * k, k, top);
}

// ---- By a bar that at least k elements reach: gather those above it, and pad with the bar.

struct Search {
    int bar, count, rank, unused;
    int tops[MAX_K];
    unsigned digits[256];
    int above[MAX_K * 2048];
};

static __global__ void pad_kernel(const Search *search, const int *bar, int k, int *top)
{
    store_block_list(warp_list<SORT_ON_VOTE, 1, 2, false>(search->above, search->count, k, *bar), k,
                     top);
}

static Search *new_search(void *scratch)
{
    CUDA_CHECK(cudaMemsetAsync(scratch, 0, offsetof(Search, above)));
    return (Search *)scratch;
}

static __global__ void gather_kernel(const int *in, int n, Search *search)
{
    int bar = search->bar;
    GridStride<4>::each(in, n, [&](int x) {
        if (x > bar)
            search->above[atomicAdd(&search->count, 1)] = x;
    });
}

// A warp finds the maximum of each 2,048 elements.
static __global__ void maxima_kernel(const int *in, int n, int *maxima)
{
    int tile = global_id() / 32, most = INT_MIN;
#pragma unroll 8
    for (int row = 0; row < 16; row++) {
        Pack<int, 4> pack = load_pack<4>(in, tile * 2048 + row * 128 + lane_id() * 4, n, INT_MIN);
        most = max(most, max(max(pack.at[0], pack.at[1]), max(pack.at[2], pack.at[3])));
    }
    most = __reduce_max_sync(WHOLE_WARP, most);
    if (lane_id() == 0)
        maxima[tile] = most;
}

// Fewer than k tiles have a maximum above the bar.
static __global__ void gather_tiles_kernel(const int *in, int n, int k, const int *maxima,
                                           Search *search)
{
    int bar = search->tops[k - 1];
    if (maxima[blockIdx.x] <= bar)
        return;
    for (int i = blockIdx.x * 2048 + threadIdx.x; i < min(n, (int)(blockIdx.x + 1) * 2048);
         i += blockDim.x)
        if (in[i] > bar)
            search->above[atomicAdd(&search->count, 1)] = in[i];
}

static __global__ void reaching_kernel(const int *in, int n, int bar, unsigned *count)
{
    unsigned own = 0, total;
    GridStride<4, 2>::each(in, n, [&](int x) { own += x >= bar; });
    ShuffleScan::run<512>(own, total);
    if (threadIdx.x == 0)
        atomicAdd(count, total);
}

constexpr unsigned SIGN = 0x80000000;

// Counts the byte at `shift` of the elements whose higher bytes are the bar's.
static __global__ void digits_kernel(const int *in, int n, int shift, Search *search)
{
    __shared__ unsigned digits[256];
    digits[threadIdx.x] = 0;
    __syncthreads();
    unsigned bar = search->bar, known = 0xffffff00 << shift;
    GridStride<4>::each(in, n, [&](int x) {
        if (((x ^ bar) & known) == 0)
            atomicAdd(&digits[(x ^ SIGN) >> shift & 255], 1);
    });
    __syncthreads();
    if (digits[threadIdx.x])
        atomicAdd(&search->digits[threadIdx.x], digits[threadIdx.x]);
}

// Fixes the bar's byte at `shift`. `rank` counts the elements known to be above the bar.
static __global__ void pick_kernel(int k, int shift, Search *search)
{
    unsigned digit = 255 - threadIdx.x, own = search->digits[digit], total, above = search->rank;
    search->digits[digit] = 0;
    above += ShuffleScan::run<256>(own, total);
    if (above < k && above + own >= k) {
        search->rank = above;
        search->bar |= (shift == 24 ? digit ^ 128 : digit) << shift;
    }
}

// ---- By a pass for each rank, over keys of value and index.

using Key = unsigned long long;

static __global__ void next_key_kernel(const int *in, int n, int rank, Key *keys)
{
    Key below = rank ? keys[rank - 1] : ~0ull, best = 0;
    for (int i = global_id(); i < n; i += grid_size()) {
        Key key = (Key)(in[i] ^ SIGN) << 32 | (unsigned)i;
        if (key < below)
            best = max(best, key);
    }
    for (int mask = 16; mask > 0; mask /= 2)
        best = max(best, exchange(best, mask));
    if (lane_id() == 0)
        atomicMax(&keys[rank], best);
}

static __global__ void values_kernel(const Key *keys, int *top)
{
    top[threadIdx.x] = (unsigned)(keys[threadIdx.x] >> 32) ^ SIGN;
}

// Warps go backwards by four quads and insert the best first.
SOLUTION(last_first_four_quads_best_first)
{
    run(warps_kernel<INSERT_BEST, 4, 4, true>, 2 * sm_count(), 512, d_in, n, k, d_top, d_scratch);
}

// A block of 1,024 a multiprocessor goes backwards and sorts on a vote.
SOLUTION(last_first_two_quads_sorted)
{
    run(warps_kernel<SORT_ON_VOTE, 4, 2, true>, sm_count(), 1024, d_in, n, k, d_top, d_scratch);
}

// Small blocks go backwards by eight rows of scalars.
SOLUTION(last_first_eight_scalars)
{
    run(warps_kernel<INSERT_BEST, 1, 8, true>, 6 * sm_count(), 192, d_in, n, k, d_top, d_scratch);
}

// Warps go forwards by eight quads, taking the last row first.
SOLUTION(forwards_eight_quads_last_row_first)
{
    run(warps_kernel<SORT_ON_VOTE, 4, 8>, 2 * sm_count(), 256, d_in, n, k, d_top, d_scratch);
}

// The k-th largest of the tiles' maxima picks the few tiles to read again.
SOLUTION(bar_from_warp_tile_maxima)
{
    Search *search = new_search(d_scratch);
    int *maxima = (int *)(search + 1), blocks = ceil_div(n, 4 * 2048);
    maxima_kernel<<<blocks, 128>>>(d_in, n, maxima);
    finish(maxima, 4 * blocks, k, search->tops);
    gather_tiles_kernel<<<4 * blocks, 128>>>(d_in, n, k, maxima, search);
    pad_kernel<<<1, 1024>>>(search, search->tops + k - 1, k, d_top);
}

// Guarded lists of twelve registers, or 32 for a larger k.
SOLUTION(twelve_registers_of_quads)
{
    run(k <= 12 ? registers_kernel<GridStride<4, 2>, 12, true>
                : registers_kernel<GridStride<4, 2>, 32, true>,
        3 * sm_count(), 256, d_in, n, k, d_top, d_scratch);
}

// Two blocks of 256 a multiprocessor go backwards by six pairs.
SOLUTION(last_first_pairs_few_warps)
{
    run(warps_kernel<SORT_ON_VOTE, 2, 6, true>, 2 * sm_count(), 256, d_in, n, k, d_top, d_scratch);
}

// Every element passes through sixteen registers, or 32 for a larger k.
SOLUTION(sixteen_registers_unguarded)
{
    run(k <= 16 ? registers_kernel<BlockShare<1, 4>, 16, false>
                : registers_kernel<BlockShare<1, 4>, 32, false>,
        1024, 128, d_in, n, k, d_top, d_scratch);
}

// Warps go forwards by two pairs and insert the best first.
SOLUTION(forwards_pairs_best_first)
{
    run(warps_kernel<INSERT_BEST, 2, 2>, 4 * sm_count(), 384, d_in, n, k, d_top, d_scratch);
}

// A block for each 8,192 elements sorts the rows that win a vote.
SOLUTION(tiles_of_8192_sort_on_votes)
{
    run(warps_kernel<SORT_ON_VOTE>, ceil_div(n, 8192), 256, d_in, n, k, d_top, d_scratch);
}

// Each warp draws k times from 24 registers a lane.
SOLUTION(warps_draw_from_24_each)
{
    run(draw_kernel<24>, ceil_div(n, 24 * 256), 256, d_in, n, k, d_top, d_scratch);
}

// Four passes fix the k-th largest byte by byte, and a fifth gathers.
SOLUTION(bytes_picked_on_the_device)
{
    Search *search = new_search(d_scratch);
    int blocks = 6 * sm_count();
    for (int shift = 24; shift >= 0; shift -= 8) {
        digits_kernel<<<blocks, 256>>>(d_in, n, shift, search);
        pick_kernel<<<1, 256>>>(k, shift, search);
    }
    gather_kernel<<<blocks, 256>>>(d_in, n, search);
    pad_kernel<<<1, 32>>>(search, &search->bar, k, d_top);
}

// Insertion into a column of shared memory for each thread.
SOLUTION(shared_columns_of_pairs)
{
    run(insertion_kernel<GridStride<2>, true>, 5 * sm_count(), 128, d_in, n, k, d_top, d_scratch);
}

// Each thread passes a run of quads through 32 registers.
SOLUTION(all_32_registers_on_runs)
{
    run(registers_kernel<ThreadShare<4>, 32, true>, 400, 128, d_in, n, k, d_top, d_scratch);
}

// Each warp draws k times from only two elements a lane.
SOLUTION(warps_draw_from_two_each)
{
    run(draw_kernel<2>, ceil_div(n, 256), 128, d_in, n, k, d_top, d_scratch);
}

// An element a thread; every warp sorts, and the block merges.
SOLUTION(a_sort_for_each_warp)
{
    run(warps_kernel<ALWAYS_SORT>, ceil_div(n, 128), 128, d_in, n, k, d_top, d_scratch);
}

// 4,096 threads insert a long run each into a local array.
SOLUTION(local_lists_on_long_runs)
{
    run(insertion_kernel<ThreadShare<1>, false>, 64, 64, d_in, n, k, d_top, d_scratch);
}

// A pass over keys of value and index for each rank, and a wait.
SOLUTION(keys_rank_by_rank_with_waits)
{
    Key *keys = (Key *)d_scratch;
    CUDA_CHECK(cudaMemset(keys, 0, k * sizeof(Key)));
    for (int rank = 0; rank < k; rank++) {
        next_key_kernel<<<240, 512>>>(d_in, n, rank, keys);
        CUDA_CHECK(cudaDeviceSynchronize());
    }
    values_kernel<<<1, k>>>(keys, d_top);
}

// The host fixes the k-th largest by a count for each of its bits.
SOLUTION(host_fixes_bit_after_bit)
{
    Search *search = new_search(d_scratch);
    unsigned key = 0;
    for (int bit = 31; bit >= 0; bit--) {
        unsigned trial = key | 1u << bit;
        reaching_kernel<<<256, 512>>>(d_in, n, (int)(trial ^ SIGN), search->digits + bit);
        if (fetch(search->digits + bit, 1)[0] >= (unsigned)k)
            key = trial;
    }
    int bar = (int)(key ^ SIGN);
    send(&search->bar, &bar, 1);
    gather_kernel<<<256, 512>>>(d_in, n, search);
    pad_kernel<<<1, 32>>>(search, &search->bar, k, d_top);
}

// Ten blocks sort and merge every row.
SOLUTION(ten_blocks_sort_everything)
{
    run(warps_kernel<ALWAYS_SORT, 4>, 10, 512, d_in, n, k, d_top, d_scratch);
}

// Local lists for only sixteen elements a thread, into allocated memory.
SOLUTION(allocated_lists_of_sixteen_each)
{
    int blocks = ceil_div(n, 4096);
    Allocation lists(2 * blocks * MAX_K * sizeof(int));
    run(insertion_kernel<BlockShare<1>, false>, blocks, 256, d_in, n, k, d_top, lists.memory);
}

// A single block goes backwards through the whole input.
SOLUTION(one_block_goes_backwards)
{
    warps_kernel<INSERT_BEST, 2, 1, true><<<1, 1024>>>(d_in, n, k, d_top);
}
