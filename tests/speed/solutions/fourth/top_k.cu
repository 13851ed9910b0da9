// Right solutions of top_k, model-written without sight of the speed model.
#include "pieces.h"

#include "topk.h"

#define SOLUTION(name)                                                                             \
    extern "C" void name(const int *d_in, int n, int k, int *d_top, void *d_scratch)

// INT_MIN pads the input and the lists, which changes nothing since k <= n.

// ---- A sorted list in a warp, largest in lane 0

static __device__ int exchange(int value, int mask, bool keeps_larger)
{
    int other = __shfl_xor_sync(WHOLE_WARP, value, mask);
    return keeps_larger ? max(value, other) : min(value, other);
}

static __device__ int sort_rising(int value)
{
#pragma unroll
    for (int size = 2; size <= 32; size *= 2)
#pragma unroll
        for (int mask = size / 2; mask > 0; mask /= 2)
            value = exchange(value, mask, ((lane_id() & mask) != 0) == ((lane_id() & size) == 0));
    return value;
}

static __device__ int merge_rising(int list, int rising)
{
    list = max(list, rising);
    for (int mask = 16; mask > 0; mask /= 2)
        list = exchange(list, mask, (lane_id() & mask) == 0);
    return list;
}

// How a warp takes in new elements, and in which order it reads them.
enum Intake { SORTS, INSERTS, ALWAYS_SORTS };
enum Order { FORWARDS, BACKWARDS };

// `bar` is slot k - 1 of the list.
template <Intake INTAKE>
static __device__ void offer(int &list, int &bar, int value, int k)
{
    if constexpr (INTAKE == INSERTS) {
        while (unsigned votes = __ballot_sync(WHOLE_WARP, value > bar)) {
            int lane = 31 - __clz(votes), next = __shfl_sync(WHOLE_WARP, value, lane);
            int above = __shfl_up_sync(WHOLE_WARP, list, 1);
            if (next > list)
                list = lane_id() == 0 ? next : min(next, above);
            if (lane_id() == lane)
                value = INT_MIN;
            bar = __shfl_sync(WHOLE_WARP, list, k - 1);
        }
    } else if (INTAKE == ALWAYS_SORTS || __any_sync(WHOLE_WARP, value > bar)) {
        list = merge_rising(list, sort_rising(value));
        bar = __shfl_sync(WHOLE_WARP, list, k - 1);
    }
}

// Warp 0 gets the list of the block's share. The block has a power of two of warps.
template <int WIDTH, Intake INTAKE, Order ORDER>
static __device__ int block_list(const int *in, int n, int k)
{
    __shared__ int lists[32][32];
    int list = INT_MIN, bar = INT_MIN, rows = ceil_div(n, 32 * WIDTH);
    for (int turn = global_id() / 32; turn < rows; turn += grid_size() / 32) {
        int row = ORDER == BACKWARDS ? rows - 1 - turn : turn, best = INT_MIN;
        Pack<int, WIDTH> pack = load_pack<WIDTH>(in, (row * 32 + lane_id()) * WIDTH, n, INT_MIN);
        for (int j = 0; j < WIDTH; j++)
            best = max(best, pack.at[j]);
        if (WIDTH == 1 || __any_sync(WHOLE_WARP, best > bar)) {
#pragma unroll
            for (int j = WIDTH - 1; j >= 0; j--)
                offer<INTAKE>(list, bar, pack.at[j], k);
        }
    }
    for (int half = blockDim.x / 64; half > 0; half /= 2) {
        if (warp_id() >= half && warp_id() < 2 * half)
            lists[warp_id()][lane_id()] = list;
        __syncthreads();
        if (warp_id() < half)
            list = merge_rising(list, lists[warp_id() + half][31 - lane_id()]);
    }
    return list;
}

// Stores k values for each block. If there is a `length`, it replaces n.
template <int WIDTH, Intake INTAKE, Order ORDER>
static __global__ void warp_lists(const int *in, int n, int k, int *out,
                                  const int *length = nullptr)
{
    int list = block_list<WIDTH, INTAKE, ORDER>(in, length ? *length : n, k);
    if (threadIdx.x < k)
        out[blockIdx.x * k + threadIdx.x] = list;
}

static void top_in_one_block(const int *d_in, int n, int k, int *d_top,
                             const int *d_length = nullptr)
{
    warp_lists<1, SORTS, FORWARDS><<<1, 1024>>>(d_in, n, k, d_top, d_length);
}

template <int WIDTH, Intake INTAKE, Order ORDER>
static void by_warp_lists(const int *d_in, int n, int k, int *d_top, void *d_scratch, int blocks,
                          int threads)
{
    warp_lists<WIDTH, INTAKE, ORDER><<<blocks, threads>>>(d_in, n, k, (int *)d_scratch);
    top_in_one_block((int *)d_scratch, blocks * k, k, d_top);
}

// Warps read quads from the end, and sort only what beats the bar.
SOLUTION(quads_from_the_end)
{
    by_warp_lists<4, SORTS, BACKWARDS>(d_in, n, k, d_top, d_scratch, 2 * sm_count(), 512);
}

// Warps read two quads a lane from the end, and insert one element at a time.
SOLUTION(eights_inserted_from_the_end)
{
    by_warp_lists<8, INSERTS, BACKWARDS>(d_in, n, k, d_top, d_scratch, 3 * sm_count(), 256);
}

// Warps read pairs from the start, and sort what beats the bar.
SOLUTION(pairs_sorted_on_a_vote)
{
    by_warp_lists<2, SORTS, FORWARDS>(d_in, n, k, d_top, d_scratch, 1024, 128);
}

// Sixty-four blocks sort every row of 32, with no vote.
SOLUTION(sorts_every_row)
{
    by_warp_lists<1, ALWAYS_SORTS, FORWARDS>(d_in, n, k, d_top, d_scratch, 64, 256);
}

static __global__ void __launch_bounds__(1024)
    lists_around_a_sync(const int *in, int n, int k, int *top, int *lists)
{
    int list = block_list<4, INSERTS, BACKWARDS>(in, n, k);
    if (threadIdx.x < 32)
        lists[blockIdx.x * 32 + threadIdx.x] = list;
    cg::this_grid().sync();
    if (global_id() >= 32)
        return;
    for (int block = 1; block < gridDim.x; block++)
        list = merge_rising(list, lists[block * 32 + 31 - lane_id()]);
    if (threadIdx.x < k)
        top[threadIdx.x] = list;
}

// One cooperative launch, in which a single warp merges the blocks' lists after a grid sync.
SOLUTION(one_warp_merges_after_a_sync)
{
    launch_together(lists_around_a_sync, sm_count(), 1024, d_in, n, k, d_top, (int *)d_scratch);
}

static __global__ void merge_under_lock(const int *in, int n, int k, volatile int *top, int *lock,
                                        volatile int *started)
{
    int list = block_list<1, INSERTS, FORWARDS>(in, n, k);
    if (warp_id() != 0)
        return;
    if (lane_id() == 0)
        acquire(lock);
    __syncwarp();
    int slot = 31 - lane_id();
    list = merge_rising(list, *started && slot < k ? top[slot] : INT_MIN);
    __syncwarp();
    if (lane_id() < k)
        top[lane_id()] = list;
    __threadfence();
    __syncwarp();
    if (lane_id() == 0) {
        *started = 1;
        release(lock);
    }
}

// Warps insert scalars, and each block merges its list into the output under a lock.
SOLUTION(output_merged_under_a_lock)
{
    int *cells = (int *)d_scratch;
    clear(cells, 2);
    merge_under_lock<<<200, 512>>>(d_in, n, k, d_top, cells, cells + 1);
}

// ---- A bar that at least k elements reach, then the elements above it

// The layout of d_scratch. The candidates follow it.
struct Work {
    int cells[16384], top[MAX_K], bar, length, unused[30];
};

static __global__ void start_candidates(Work *work, const int *bar, int k)
{
    ((int *)(work + 1))[threadIdx.x] = *bar;
    if (threadIdx.x == 0)
        work->length = k;
}

static __global__ void collect(const int *in, int n, Work *work, const int *bar)
{
    int least = *bar, *candidates = (int *)(work + 1);
    walk<GRID, 4, 2>(in, n, [&](int value, int) {
        if (value > least)
            candidates[atomicAdd(&work->length, 1)] = value;
    });
}

// The candidates are k copies of the bar and all that is above it.
static void top_above_bar(const int *d_in, int n, int k, int *d_top, Work *work, const int *d_bar)
{
    start_candidates<<<1, k>>>(work, d_bar, k);
    collect<<<8 * sm_count(), 256>>>(d_in, n, work, d_bar);
    top_in_one_block((int *)(work + 1), 0, k, d_top, &work->length);
}

static __global__ void take_sample(const int *in, int gap, int count, int *sample)
{
    if (global_id() < count)
        sample[global_id()] = in[global_id() * gap + gap - 1];
}

// The k-th largest of 8,192 evenly spaced elements is the bar.
SOLUTION(bar_from_a_sample)
{
    Work *work = (Work *)d_scratch;
    int count = min(n, 8192);
    take_sample<<<32, 256>>>(d_in, n / count, count, work->cells);
    top_in_one_block(work->cells, count, k, work->top);
    top_above_bar(d_in, n, k, d_top, work, work->top + k - 1);
}

struct Largest {
    using Part = int;
    const int *in;
    int n;
    static __device__ int none()
    {
        return INT_MIN;
    }
    static __device__ int of(int value, int)
    {
        return value;
    }
    static __device__ int join(int a, int b)
    {
        return max(a, b);
    }
};

// The k-th largest of the maxima of 1,024 striding blocks is the bar.
SOLUTION(bar_from_strided_maxima)
{
    Work *work = (Work *)d_scratch;
    store_block_parts<Plan<256, 4, 2>><<<1024, 256>>>(Largest{d_in, n}, work->cells);
    top_in_one_block(work->cells, 1024, k, work->top);
    top_above_bar(d_in, n, k, d_top, work, work->top + k - 1);
}

// Keys are ordered as unsigned numbers.
constexpr unsigned SIGN = 0x80000000;

static __global__ void count_digits(const int *in, int n, unsigned prefix, unsigned mask, int shift,
                                    int *counts)
{
    __shared__ int cells[256];
    cells[threadIdx.x] = 0;
    __syncthreads();
    walk<GRID, 1, 4>(in, n, [&](int value, int) {
        unsigned key = value ^ SIGN;
        if ((key & mask) == prefix)
            atomicAdd(&cells[key >> shift & 255], 1);
    });
    __syncthreads();
    atomicAdd(&counts[threadIdx.x], cells[threadIdx.x]);
}

// Four histograms find the k-th largest byte by byte, and the host picks each byte.
SOLUTION(host_picks_each_byte)
{
    Work *work = (Work *)d_scratch;
    unsigned prefix = 0, mask = 0;
    for (int shift = 24, wanted = k; shift >= 0; shift -= 8) {
        clear(work->cells, 256);
        count_digits<<<512, 256>>>(d_in, n, prefix, mask, shift, work->cells);
        std::vector<int> counts = download(work->cells, 256);
        unsigned digit = 255;
        while (digit > 0 && counts[digit] < wanted)
            wanted -= counts[digit--];
        prefix |= digit << shift;
        mask |= 255u << shift;
    }
    int bar = prefix ^ SIGN;
    upload(&work->bar, &bar);
    top_above_bar(d_in, n, k, d_top, work, &work->bar);
}

// ---- A sorted list in each thread

template <int SLOTS>
static __global__ void register_lists(const int *in, int n, int k, int *out)
{
    int list[SLOTS];
    for (int j = 0; j < SLOTS; j++)
        list[j] = INT_MIN;
    walk<GRID, 4, 1>(in, n, [&](int value, int) {
        if (value <= list[SLOTS - 1])
            return;
#pragma unroll
        for (int j = SLOTS - 1; j > 0; j--)
            list[j] = max(list[j], min(list[j - 1], value));
        list[0] = max(list[0], value);
    });
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    for (int rank = 0; rank < k; rank++) {
        int best = cg::reduce(warp, list[0], cg::greater<int>());
        if (lane_id() == __ffs(warp.ballot(list[0] == best)) - 1) {
            out[global_id() / 32 * k + rank] = best;
#pragma unroll
            for (int j = 0; j < SLOTS - 1; j++)
                list[j] = list[j + 1];
            list[SLOTS - 1] = INT_MIN;
        }
    }
}

// Lists of 10 or of 32 registers, from whose heads each warp draws k times.
SOLUTION(ten_registers_when_k_allows)
{
    int blocks = 2 * sm_count(), *lists = (int *)d_scratch;
    if (k <= 10)
        register_lists<10><<<blocks, 256>>>(d_in, n, k, lists);
    else
        register_lists<MAX_K><<<blocks, 256>>>(d_in, n, k, lists);
    top_in_one_block(lists, blocks * 8 * k, k, d_top);
}

// Insertion sort into a list whose slots are `gap` apart.
template <Owner OWNER>
static __device__ void insert_share(const int *in, int n, int k, int *list, int gap)
{
    for (int j = 0; j < k; j++)
        list[j * gap] = INT_MIN;
    walk<OWNER, 1, 1>(in, n, [&](int value, int) {
        int j = k - 1;
        if (value <= list[j * gap])
            return;
        for (; j > 0 && list[(j - 1) * gap] < value; j--)
            list[j * gap] = list[(j - 1) * gap];
        list[j * gap] = value;
    });
}

static __global__ void local_lists(const int *in, int n, int k, int *out)
{
    int list[MAX_K];
    insert_share<THREAD>(in, n, k, list, 1);
    for (int j = 0; j < k; j++)
        out[global_id() * k + j] = list[j];
}

// Insertion sort over runs, by 16,384 threads, then 512, then 16, then one.
SOLUTION(insertion_in_four_levels)
{
    int *first = (int *)d_scratch, *second = first + 16384 * k, *third = second + 512 * k;
    local_lists<<<128, 128>>>(d_in, n, k, first);
    local_lists<<<4, 128>>>(first, 16384 * k, k, second);
    local_lists<<<1, 16>>>(second, 512 * k, k, third);
    local_lists<<<1, 1>>>(third, 16 * k, k, d_top);
}

static __global__ void global_lists(const int *in, int n, int k, int *lists)
{
    insert_share<GRID>(in, n, k, lists + global_id(), grid_size());
}

// 24,576 striding threads keep their lists in columns of global memory.
SOLUTION(columns_in_global_memory)
{
    global_lists<<<96, 256>>>(d_in, n, k, (int *)d_scratch);
    top_in_one_block((int *)d_scratch, 96 * 256 * k, k, d_top);
}

// ---- One maximum after another

// The largest element with its index.
struct Best {
    using Part = unsigned long long;
    int *in;
    int n;
    int *out;
    static __device__ Part none()
    {
        return 0;
    }
    static __device__ Part of(int value, int i)
    {
        return (Part)(value ^ SIGN) << 32 | (unsigned)i;
    }
    static __device__ Part join(Part a, Part b)
    {
        return max(a, b);
    }
    // Also strikes the element out.
    __device__ void store(Part part) const
    {
        *out = (unsigned)(part >> 32) ^ SIGN;
        in[(unsigned)part] = INT_MIN;
    }
};

// Copies the input, and k times finds the maximum of the copy and strikes it out.
SOLUTION(strikes_out_of_a_copy)
{
    int *copy = (int *)d_scratch + 2 * 1024;
    CUDA_CHECK(cudaMemcpyAsync(copy, d_in, n * sizeof(int), cudaMemcpyDeviceToDevice));
    for (int rank = 0; rank < k; rank++)
        by_two_launches<Plan<256, 1, 1, GRID, TREE>>(Best{copy, n, d_top + rank}, 1024, d_scratch);
}

static __global__ void draw_from_tile(const int *in, int n, int k, int *out)
{
    __shared__ int tile[4096];
    for (int i = threadIdx.x; i < 4096; i += 128)
        tile[i] = blockIdx.x * 4096 + i < n ? in[blockIdx.x * 4096 + i] : INT_MIN;
    for (int rank = 0; rank < k; rank++) {
        __syncthreads();
        int best = INT_MIN, place = threadIdx.x;
        for (int i = threadIdx.x; i < 4096; i += 128)
            if (tile[i] > best)
                best = tile[i], place = i;
        Best::Part part = block_join<Best, 128, TREE>(Best::of(best, place));
        if (threadIdx.x == 0)
            Best{tile, 4096, out + blockIdx.x * k + rank}.store(part);
    }
}

// A block searches its whole shared tile k times, level after level.
SOLUTION(selection_sort_of_shared_tiles)
{
    int *lists = (int *)d_scratch;
    while (n > 4096) {
        int blocks = ceil_div(n, 4096);
        draw_from_tile<<<blocks, 128>>>(d_in, n, k, lists);
        d_in = lists;
        n = blocks * k;
        lists += n;
    }
    draw_from_tile<<<1, 128>>>(d_in, n, k, d_top);
}

// The largest element that is at most `limit`, as `high`, and how often it occurs, as `low`.
struct NextValue {
    using Part = Ends<int>;
    const int *in;
    int n, limit;
    static __host__ __device__ Part none()
    {
        return {0, INT_MIN};
    }
    __device__ Part of(int value, int) const
    {
        return value <= limit ? Part{1, value} : none();
    }
    static __host__ __device__ Part join(Part a, Part b)
    {
        return {(a.high >= b.high ? a.low : 0) + (b.high >= a.high ? b.low : 0),
                max(a.high, b.high)};
    }
};

// A pass and a round trip to the host for each distinct value.
SOLUTION(round_trip_for_each_value)
{
    auto *parts = (NextValue::Part *)d_scratch;
    int top[MAX_K], found = 0, limit = INT_MAX;
    while (found < k) {
        store_block_parts<Plan<512>><<<120, 512>>>(NextValue{d_in, n, limit}, parts);
        NextValue::Part next = join_on_host<NextValue>(parts, 120);
        for (int copies = 0; copies < next.low && found < k; copies++)
            top[found++] = next.high;
        if (found < k)
            limit = next.high - 1;
    }
    upload(d_top, top, k);
}
