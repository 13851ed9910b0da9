// Right solutions of top_k. Padding with INT_MIN is harmless, since k <= n.
#include "basics.h"
#include "topk.h"

#define SOLUTION(name)                                                                             \
    extern "C" void name(const int *d_in, int n, int k, int *d_top, void *d_scratch)

static __device__ int warp_max(int value)
{
    for (int mask = 16; mask > 0; mask /= 2)
        value = max(value, __shfl_xor_sync(WHOLE_WARP, value, mask));
    return value;
}

// A block is one warp. It holds 512 elements, and draws the largest k times.
__global__ void draw_largest(const int *in, int n, int k, int *out)
{
    int held[16], lane = threadIdx.x;
    for (int j = 0; j < 16; j++) {
        int i = blockIdx.x * 512 + j * 32 + lane;
        held[j] = i < n ? in[i] : INT_MIN;
    }
    for (int rank = 0; rank < k; rank++) {
        int mine = held[0];
        for (int j = 1; j < 16; j++)
            mine = max(mine, held[j]);
        int best = warp_max(mine);
        bool owes = lane == __ffs(__ballot_sync(WHOLE_WARP, mine == best)) - 1;
        if (owes)
            out[blockIdx.x * k + rank] = best;
        for (int j = 0; j < 16; j++)
            if (owes && held[j] == best) {
                held[j] = INT_MIN;
                owes = false;
            }
    }
}

static void draw_in_levels(const int *d_list, int count, int k, int *d_top, int *d_free)
{
    while (count > 512) {
        int warps = ceil_div(count, 512);
        draw_largest<<<warps, 32>>>(d_list, count, k, d_free);
        d_list = d_free;
        count = warps * k;
        d_free += count;
    }
    draw_largest<<<1, 32>>>(d_list, count, k, d_top);
}

// Finishes from the candidates at the front of the scratch space.
static void finish(void *d_scratch, int count, int k, int *d_top)
{
    draw_in_levels((int *)d_scratch, count, k, d_top, (int *)d_scratch + count);
}

// Warps draw their k largest from registers, level after level.
SOLUTION(draws_from_registers)
{
    draw_in_levels(d_in, n, k, d_top, (int *)d_scratch);
}

__global__ void count_at_least(const int *in, int n, int bound, int *count)
{
    int mine = 0;
    for (int i = global_id(); i < n; i += grid_size())
        mine += in[i] >= bound;
    mine = warp_total(mine);
    if (threadIdx.x % 32 == 0 && mine > 0)
        atomicAdd(count, mine);
}

// The elements above the k-th largest, which are fewer than k, and copies of it for the rest.
struct Winners {
    int kth, count, values[MAX_K];
};

__global__ void gather_winners(const int *in, int n, Winners *winners)
{
    int kth = winners->kth;
    for (int i = global_id(); i < n; i += grid_size())
        if (in[i] > kth)
            winners->values[atomicAdd(&winners->count, 1)] = in[i];
}

__global__ void order_winners(const Winners *winners, int *top)
{
    int me = threadIdx.x, rank = 0;
    if (me >= winners->count) {
        top[me] = winners->kth;
        return;
    }
    int mine = winners->values[me];
    for (int j = 0; j < winners->count; j++)
        rank += winners->values[j] > mine || (winners->values[j] == mine && j < me);
    top[rank] = mine;
}

// The host finds the k-th largest by bisection, with a pass and a round trip for each bit.
SOLUTION(bisects_the_value)
{
    int blocks = min(1024, ceil_div(n, 2048)), *d_count = (int *)d_scratch;
    Winners start = {INT_MIN, 0, {}}, *d_winners = (Winners *)d_scratch;
    for (long long step = 1LL << 31; step > 0; step /= 2) {
        int bound = (int)(start.kth + step), count;
        cudaMemset(d_count, 0, sizeof count);
        count_at_least<<<blocks, 256>>>(d_in, n, bound, d_count);
        cudaMemcpy(&count, d_count, sizeof count, cudaMemcpyDeviceToHost);
        if (count >= k)
            start.kth = bound;
    }
    cudaMemcpy(d_winners, &start, sizeof start, cudaMemcpyHostToDevice);
    gather_winners<<<blocks, 256>>>(d_in, n, d_winners);
    order_winners<<<1, k>>>(d_winners, d_top);
}

struct Radix {
    Winners winners;
    unsigned prefix; // of the k-th largest, with its sign bit flipped
    int above, digits[4][256];
};

__global__ void count_digits(const int *in, int n, int pass, Radix *radix)
{
    __shared__ int counts[256];
    counts[threadIdx.x] = 0;
    __syncthreads();
    unsigned prefix = radix->prefix;
    for (int i = global_id(); i < n; i += grid_size()) {
        unsigned leading = (in[i] ^ 0x80000000u) >> (24 - 8 * pass);
        if (leading >> 8 == prefix)
            atomicAdd(&counts[leading & 255], 1);
    }
    __syncthreads();
    if (counts[threadIdx.x] > 0)
        atomicAdd(&radix->digits[pass][threadIdx.x], counts[threadIdx.x]);
}

__global__ void choose_digit(int k, int pass, Radix *radix)
{
    int digit = 255, above = radix->above;
    while (above + radix->digits[pass][digit] < k)
        above += radix->digits[pass][digit--];
    radix->above = above;
    radix->prefix = radix->prefix << 8 | digit;
    radix->winners.kth = radix->prefix ^ 0x80000000u;
}

// Finds the k-th largest a byte at a time, by four histograms. A fifth pass gathers.
SOLUTION(radix_select)
{
    Radix *d_radix = (Radix *)d_scratch;
    int blocks = min(8 * sm_count(), ceil_div(n, 2048));
    cudaMemsetAsync(d_radix, 0, sizeof(Radix));
    for (int pass = 0; pass < 4; pass++) {
        count_digits<<<blocks, 256>>>(d_in, n, pass, d_radix);
        choose_digit<<<1, 1>>>(k, pass, d_radix);
    }
    gather_winners<<<blocks, 256>>>(d_in, n, &d_radix->winners);
    order_winners<<<1, k>>>(&d_radix->winners, d_top);
}

__global__ void bitonic_tile(const int *in, int n, int k, int *out)
{
    __shared__ int tile[1024];
    int t = threadIdx.x;
    tile[t] = global_id() < n ? in[global_id()] : INT_MIN;
    __syncthreads();
    for (int size = 2; size <= 1024; size *= 2)
        for (int gap = size / 2; gap > 0; gap /= 2) {
            int other = t ^ gap;
            if (other > t) {
                int a = tile[t], b = tile[other];
                if ((t & size) == 0 ? a < b : a > b) {
                    tile[t] = b;
                    tile[other] = a;
                }
            }
            __syncthreads();
        }
    if (t < k)
        out[blockIdx.x * k + t] = tile[t];
}

// Sorts every tile of 1024 in full, by a bitonic network.
SOLUTION(bitonic_tiles)
{
    int tiles = ceil_div(n, 1024);
    bitonic_tile<<<tiles, 1024>>>(d_in, n, k, (int *)d_scratch);
    finish(d_scratch, tiles * k, k, d_top);
}

__global__ void rank_in_tile(const int *in, int n, int k, int *out)
{
    __shared__ int tile[256];
    int t = threadIdx.x, mine = global_id() < n ? in[global_id()] : INT_MIN, rank = 0;
    tile[t] = mine;
    __syncthreads();
    for (int j = 0; j < 256 && rank < k; j++)
        if (tile[j] > mine || (tile[j] == mine && j < t))
            rank++;
    if (rank < k)
        out[blockIdx.x * k + rank] = mine;
}

// Each element counts those that beat it in its tile, and gives up at k. Lanes leave one by one.
SOLUTION(counts_its_rank)
{
    int tiles = ceil_div(n, 256);
    rank_in_tile<<<tiles, 256>>>(d_in, n, k, (int *)d_scratch);
    finish(d_scratch, tiles * k, k, d_top);
}

__global__ void sift_into_heaps(const int *in, int n, int k, int *heaps)
{
    int *heap = heaps + global_id() * k;
    for (int j = 0; j < k; j++)
        heap[j] = INT_MIN;
    for (int i = global_id(); i < n; i += grid_size()) {
        int value = in[i], at = 0;
        if (value <= heap[0])
            continue;
        for (int child = 1; child < k; child = 2 * at + 1) {
            if (child + 1 < k && heap[child + 1] < heap[child])
                child++;
            if (heap[child] >= value)
                break;
            heap[at] = heap[child];
            at = child;
        }
        heap[at] = value;
    }
}

// Each thread keeps a heap of k in global memory.
SOLUTION(heaps_in_global_memory)
{
    int blocks = min(400, ceil_div(n, 8192));
    sift_into_heaps<<<blocks, 128>>>(d_in, n, k, (int *)d_scratch);
    finish(d_scratch, blocks * 128 * k, k, d_top);
}

static __device__ int exchange(int value, int gap, bool keeps_larger)
{
    int other = __shfl_xor_sync(WHOLE_WARP, value, gap);
    return keeps_larger ? max(value, other) : min(value, other);
}

__global__ void merge_in_warps(const int *in, int n, int k, int *out)
{
    int lane = threadIdx.x % 32, best = INT_MIN, bar = INT_MIN; // best falls from lane to lane
    for (int i = global_id(); i - lane < n; i += grid_size()) {
        int value = i < n ? in[i] : INT_MIN;
        if (!__any_sync(WHOLE_WARP, value > bar))
            continue;
        for (int size = 2; size <= 32; size *= 2)
            for (int gap = size / 2; gap > 0; gap /= 2)
                value = exchange(value, gap, !(lane & gap) != !(lane & size));
        best = max(best, value);
        for (int gap = 16; gap > 0; gap /= 2)
            best = exchange(best, gap, !(lane & gap));
        bar = __shfl_sync(WHOLE_WARP, best, k - 1);
    }
    if (lane < k)
        out[global_id() / 32 * k + lane] = best;
}

// If any of 32 new elements is good enough, the warp sorts them and merges them with its best.
SOLUTION(warps_sort_and_merge)
{
    int blocks = min(4 * sm_count(), ceil_div(n, 4096));
    merge_in_warps<<<blocks, 256>>>(d_in, n, k, (int *)d_scratch);
    finish(d_scratch, blocks * 8 * k, k, d_top);
}

constexpr int PEAK_TILE = 4096;

// A peak holds a tile's maximum above the tile's number, so no two are equal.
__global__ void find_peaks(const int *__restrict__ in, int n, long long *peaks)
{
    __shared__ int of_warp[8];
    int best = INT_MIN;
#pragma unroll
    for (int j = 0; j < PEAK_TILE; j += 256)
        best = max(best, in[min(n - 1, (int)(blockIdx.x * PEAK_TILE + j + threadIdx.x))]);
    best = warp_max(best);
    if (threadIdx.x % 32 == 0)
        of_warp[threadIdx.x / 32] = best;
    __syncthreads();
    if (threadIdx.x == 0) {
        for (int other : of_warp)
            best = max(best, other);
        peaks[blockIdx.x] = best * (1LL << 32) + blockIdx.x;
    }
}

// Block r copies the tile with the r-th highest peak.
__global__ void copy_best_tiles(const int *in, int n, const long long *peaks, int tiles, int *out)
{
    __shared__ long long of_warp[8];
    long long chosen = LLONG_MAX;
    for (unsigned rank = 0; rank <= blockIdx.x; rank++) {
        long long best = LLONG_MIN;
        for (int i = threadIdx.x; i < tiles; i += 256)
            best = max(best, peaks[i] < chosen ? peaks[i] : LLONG_MIN);
        for (int mask = 16; mask > 0; mask /= 2)
            best = max(best, __shfl_xor_sync(WHOLE_WARP, best, mask));
        if (threadIdx.x % 32 == 0)
            of_warp[threadIdx.x / 32] = best;
        __syncthreads();
        for (long long other : of_warp)
            best = max(best, other);
        chosen = best;
        __syncthreads();
    }
    int first = (int)(chosen & INT_MAX) * PEAK_TILE;
    for (int j = threadIdx.x; j < PEAK_TILE; j += 256)
        out[blockIdx.x * PEAK_TILE + j] = first + j < n ? in[first + j] : INT_MIN;
}

// One pass finds each tile's maximum. Only the k tiles with the highest are read again.
SOLUTION(best_tiles_only)
{
    int tiles = ceil_div(n, PEAK_TILE), kept = min(k, tiles);
    long long *d_peaks = (long long *)d_scratch;
    find_peaks<<<tiles, 256>>>(d_in, n, d_peaks);
    copy_best_tiles<<<kept, 256>>>(d_in, n, d_peaks, tiles, (int *)(d_peaks + tiles));
    finish(d_peaks + tiles, kept * PEAK_TILE, k, d_top);
}
