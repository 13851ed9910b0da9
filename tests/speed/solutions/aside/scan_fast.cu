// Right solutions of scan_fast, model-written without sight of the speed model.
#include "kit.h"

#include "scan.h"

#define SOLUTION(name)                                                                             \
    extern "C" void name(const unsigned *d_in, int n, unsigned *d_out, void *d_scratch)

// A tile in registers, U packs of W a thread: side by side, or with ROWS in rows of a warp.
template <int T, int W, int U, typename Scan = ShuffleScan, bool ROWS = false>
struct Tile {
    static constexpr int THREADS = T, SIZE = T * W * U;
    Pack<unsigned, W> held[U];

    static __device__ int index(int tile, int u)
    {
        return tile * SIZE +
               W * (ROWS ? (warp_id() * U + u) * 32 + lane_id() : threadIdx.x * U + u);
    }

    // Loads and scans the tile, and returns its total.
    __device__ unsigned scan(const unsigned *in, int n, int tile)
    {
#pragma unroll
        for (int u = 0; u < U; u++)
            held[u] = load_pack<W>(in, index(tile, u), n, 0u);
        unsigned sum = 0, total;
#pragma unroll
        for (int u = 0; u < U; u++) {
            unsigned own = 0;
#pragma unroll
            for (int w = 0; w < W; w++) {
                unsigned x = held[u].at[w];
                held[u].at[w] = own;
                own += x;
            }
            unsigned inclusive = ROWS ? warp_inclusive(own) : own;
#pragma unroll
            for (int w = 0; w < W; w++)
                held[u].at[w] += sum + inclusive - own;
            sum += ROWS ? __shfl_sync(WHOLE_WARP, inclusive, 31) : own;
        }
        add(Scan::template run<T>(!ROWS || lane_id() == 31 ? sum : 0, total));
        return total;
    }

    __device__ void add(unsigned offset)
    {
#pragma unroll
        for (int j = 0; j < U * W; j++)
            held[j / W].at[j % W] += offset;
    }

    __device__ void store(unsigned *out, int n, int tile, unsigned offset)
    {
        add(offset);
#pragma unroll
        for (int u = 0; u < U; u++)
            store_pack<W>(out, index(tile, u), n, held[u]);
    }
};

template <int T, int W, int U>
using Rows = Tile<T, W, U, ShuffleScan, true>;

// The total of the block's `span` elements, in every thread.
template <int THREADS>
static __device__ unsigned span_total(const unsigned *in, int n, int span)
{
    unsigned sum = 0, total;
    int end = min(n, (int)(blockIdx.x + 1) * span);
#pragma unroll 4
    for (int i = blockIdx.x * span + threadIdx.x * 4; i < end; i += THREADS * 4) {
        Pack<unsigned, 4> pack = load_pack<4>(in, i, end, 0u);
        sum += pack.at[0] + pack.at[1] + pack.at[2] + pack.at[3];
    }
    ShuffleScan::run<THREADS>(sum, total);
    return total;
}

// The block scans its `tiles` tiles in turn, starting from the carry.
template <typename Kind>
static __device__ void scan_span(const unsigned *in, int n, unsigned *out, int tiles,
                                 unsigned carry)
{
    int end = min(ceil_div(n, Kind::SIZE), (int)(blockIdx.x + 1) * tiles);
    for (int t = blockIdx.x * tiles; t < end; t++) {
        Kind tile;
        unsigned total = tile.scan(in, n, t);
        tile.store(out, n, t, carry);
        carry += total;
    }
}

template <int THREADS>
static __global__ void __launch_bounds__(THREADS)
    totals_kernel(const unsigned *in, int n, int span, unsigned *totals)
{
    unsigned total = span_total<THREADS>(in, n, span);
    if (threadIdx.x == 0)
        totals[blockIdx.x] = total;
}

template <typename Kind>
static __global__ void __launch_bounds__(Kind::THREADS)
    spans_kernel(const unsigned *in, int n, unsigned *out, int tiles, const unsigned *offsets)
{
    scan_span<Kind>(in, n, out, tiles, offsets ? offsets[blockIdx.x] : 0);
}

// Sums each span of `tiles` tiles, scans the totals, and scans the spans.
template <typename Kind>
static void sum_then_scan(const unsigned *in, int n, unsigned *out, void *scratch, int tiles,
                          bool on_host = false)
{
    unsigned *totals = (unsigned *)scratch;
    int blocks = ceil_div(n, tiles * Kind::SIZE);
    totals_kernel<Kind::THREADS><<<blocks, Kind::THREADS>>>(in, n, tiles * Kind::SIZE, totals);
    if (on_host)
        scan_on_host(totals, blocks);
    else
        scan_in_one_block<1024><<<1, 1024>>>(totals, blocks, nullptr);
    spans_kernel<Kind><<<blocks, Kind::THREADS>>>(in, n, out, tiles, totals);
}

template <typename Kind>
static __global__ void __launch_bounds__(Kind::THREADS)
    cooperative_kernel(const unsigned *in, int n, unsigned *out, unsigned *totals)
{
    int tiles = ceil_div(ceil_div(n, Kind::SIZE), gridDim.x);
    unsigned total = span_total<Kind::THREADS>(in, n, tiles * Kind::SIZE), sum = 0;
    if (threadIdx.x == 0)
        totals[blockIdx.x] = total;
    cg::this_grid().sync();
    for (int i = threadIdx.x; i < blockIdx.x; i += Kind::THREADS)
        sum += totals[i];
    ShuffleScan::run<Kind::THREADS>(sum, total);
    scan_span<Kind>(in, n, out, tiles, total);
}

template <typename Kind>
static __global__ void __launch_bounds__(Kind::THREADS)
    local_kernel(const unsigned *in, int n, unsigned *out, unsigned *totals)
{
    Kind tile;
    unsigned total = tile.scan(in, n, blockIdx.x);
    tile.store(out, n, blockIdx.x, 0);
    if (threadIdx.x == 0)
        totals[blockIdx.x] = total;
}

template <int SIZE, int W>
static __global__ void offsets_kernel(unsigned *out, int n, const unsigned *offsets)
{
    int i = global_id() * W;
    if (i >= n)
        return;
    Pack<unsigned, W> pack = load_pack<W>(out, i, n, 0u);
    unsigned offset = offsets[i / SIZE];
#pragma unroll
    for (int w = 0; w < W; w++)
        pack.at[w] += offset;
    store_pack<W>(out, i, n, pack);
}

// Scans each tile alone, scans the totals in the same way, and adds them, W a thread.
template <typename Kind, int W>
static void scan_then_add(const unsigned *in, int n, unsigned *out, void *scratch,
                          bool wait = false)
{
    unsigned *totals = (unsigned *)scratch;
    int blocks = ceil_div(n, Kind::SIZE);
    local_kernel<Kind><<<blocks, Kind::THREADS>>>(in, n, out, totals);
    if (wait)
        CUDA_CHECK(cudaDeviceSynchronize());
    if (blocks == 1)
        return;
    scan_then_add<Kind, W>(totals, blocks, totals, totals + ceil_div(blocks, 64) * 64, wait);
    offsets_kernel<Kind::SIZE, W><<<ceil_div(n, 256 * W), 256>>>(out, n, totals);
}

// A tile's state: a flag in the upper half, a sum in the lower.
using State = unsigned long long;
constexpr State OWN_TOTAL = 1ull << 32, WHOLE_PREFIX = 2ull << 32;

// One pass. The first warp looks back over 32 tiles at a time, or thread 0 waits for the last one.
template <typename Kind, bool LOOK_BACK>
static __global__ void __launch_bounds__(Kind::THREADS)
    one_pass_kernel(const unsigned *in, int n, unsigned *out, unsigned *tickets,
                    volatile State *states)
{
    __shared__ unsigned ticket, offset;
    if (threadIdx.x == 0)
        ticket = atomicAdd(tickets, 1);
    __syncthreads();
    int t = ticket;
    Kind tile;
    unsigned total = tile.scan(in, n, t), before = 0;
    if (LOOK_BACK && warp_id() == 0) {
        if (lane_id() == 0)
            states[t] = OWN_TOTAL | total;
        for (int other = t - 1 - lane_id();; other -= 32) {
            State state;
            do {
                state = WHOLE_PREFIX;
                if (other >= 0)
                    state = states[other];
            } while (__any_sync(WHOLE_WARP, state < OWN_TOTAL));
            unsigned whole = __ballot_sync(WHOLE_WARP, state >= WHOLE_PREFIX);
            before += warp_total(!whole || lane_id() < __ffs(whole) ? (unsigned)state : 0u);
            if (whole)
                break;
        }
    } else if (threadIdx.x == 0 && t > 0) {
        State state;
        do {
            state = states[t - 1];
        } while (state < WHOLE_PREFIX);
        before = (unsigned)state;
    }
    if (threadIdx.x == 0) {
        states[t] = WHOLE_PREFIX | (before + total);
        offset = before;
    }
    __syncthreads();
    tile.store(out, n, t, offset);
}

template <typename Kind, bool LOOK_BACK = true>
static void one_pass(const unsigned *in, int n, unsigned *out, void *scratch)
{
    int blocks = ceil_div(n, Kind::SIZE);
    CUDA_CHECK(cudaMemsetAsync(scratch, 0, (blocks + 16) * sizeof(State)));
    one_pass_kernel<Kind, LOOK_BACK>
        <<<blocks, Kind::THREADS>>>(in, n, out, (unsigned *)scratch, (State *)scratch + 16);
}

static __global__ void run_totals_kernel(const unsigned *in, int n, int run, unsigned *totals)
{
    unsigned sum = 0;
    for (int i = global_id() * run, end = min(n, i + run); i < end; i++)
        sum += in[i];
    totals[global_id()] = sum;
}

static __global__ void run_scan_kernel(const unsigned *in, int n, int run, const unsigned *offsets,
                                       unsigned *out)
{
    unsigned sum = offsets[global_id()];
    for (int i = global_id() * run, end = min(n, i + run); i < end; i++) {
        unsigned x = in[i];
        out[i] = sum;
        sum += x;
    }
}

// Each thread sums a run of neighbours, and later scans it.
static void by_runs(const unsigned *in, int n, unsigned *out, void *scratch, int run, bool on_host)
{
    unsigned *totals = (unsigned *)scratch;
    int blocks = ceil_div(n, run * 128);
    run_totals_kernel<<<blocks, 128>>>(in, n, run, totals);
    if (on_host)
        scan_on_host(totals, blocks * 128);
    else
        scan_in_one_block<512><<<1, 512>>>(totals, blocks * 128, nullptr);
    run_scan_kernel<<<blocks, 128>>>(in, n, run, totals, out);
}

// One pass over tiles of 6,144 in rows of quads.
SOLUTION(six_rows_of_quads_look_back)
{
    one_pass<Rows<256, 4, 6>>(d_in, n, d_out, d_scratch);
}

// One pass over tiles of 8,192 in blocks of 512.
SOLUTION(wide_tiles_of_rows_look_back)
{
    one_pass<Rows<512, 4, 4>>(d_in, n, d_out, d_scratch);
}

// One pass in blocks of 128 with ten quads a thread.
SOLUTION(small_blocks_ten_rows_look_back)
{
    one_pass<Rows<128, 4, 10>>(d_in, n, d_out, d_scratch);
}

// One pass in blocks of 1,024 with eight neighbours a thread.
SOLUTION(two_adjacent_quads_look_back)
{
    one_pass<Tile<1024, 4, 2>>(d_in, n, d_out, d_scratch);
}

// One pass with fourteen rows of scalars.
SOLUTION(scalar_rows_look_back)
{
    one_pass<Rows<384, 1, 14>>(d_in, n, d_out, d_scratch);
}

// Sums tiles of 8,192, scans the totals, and scans the tiles.
SOLUTION(totals_then_rows_of_quads)
{
    sum_then_scan<Rows<256, 4, 8>>(d_in, n, d_out, d_scratch, 1);
}

// One cooperative launch sums spans and then scans them.
SOLUTION(resident_spans_around_a_sync)
{
    launch_together(cooperative_kernel<Rows<512, 4, 2>>, 3 * sm_count(), 512, d_in, n, d_out,
                    (unsigned *)d_scratch);
}

// A block carries a sum through sixteen tiles of a pair a thread.
SOLUTION(spans_of_sixteen_small_tiles)
{
    sum_then_scan<Tile<256, 2, 1>>(d_in, n, d_out, d_scratch, 16);
}

// Scans tiles of 4,096 alone, and adds offsets by quads.
SOLUTION(rows_then_quad_offsets)
{
    scan_then_add<Rows<512, 4, 2>, 4>(d_in, n, d_out, d_scratch);
}

// Hillis-Steele over pairs, then scalar offsets.
SOLUTION(doubling_pairs_then_offsets)
{
    scan_then_add<Tile<512, 2, 1, DoublingScan>, 1>(d_in, n, d_out, d_scratch);
}

// The host scans the totals of spans of 32,768.
SOLUTION(host_scans_512_span_totals)
{
    sum_then_scan<Tile<1024, 4, 1>>(d_in, n, d_out, d_scratch, 8, true);
}

// Twelve neighbours a thread, read and written one by one.
SOLUTION(twelve_scalar_neighbours)
{
    sum_then_scan<Tile<128, 1, 12>>(d_in, n, d_out, d_scratch, 1);
}

// One pass over tiles of only 1,024.
SOLUTION(one_pair_a_thread_looks_back)
{
    one_pass<Tile<512, 2, 1, DoublingScan>>(d_in, n, d_out, d_scratch);
}

// Fifty cooperative blocks with a quad a thread.
SOLUTION(fifty_cooperative_spans)
{
    launch_together(cooperative_kernel<Tile<512, 4, 1, DoublingScan>>, 50, 512, d_in, n, d_out,
                    (unsigned *)d_scratch);
}

// Thread 0 scans the sums of 256 quads; a wait at each level.
SOLUTION(serial_scan_of_quad_sums)
{
    scan_then_add<Tile<256, 4, 1, SerialScan>, 2>(d_in, n, d_out, d_scratch, true);
}

// Each tile waits for the one before it.
SOLUTION(tiles_of_4096_in_a_chain)
{
    one_pass<Rows<1024, 4, 1>, false>(d_in, n, d_out, d_scratch);
}

// Blocks of 32 scan an element a thread, level by level.
SOLUTION(tiles_of_one_warp)
{
    scan_then_add<Tile<32, 1, 1>, 1>(d_in, n, d_out, d_scratch);
}

// A single block carries a sum through every tile.
SOLUTION(lone_block_with_eight_quads)
{
    using Kind = Rows<512, 4, 8>;
    spans_kernel<Kind><<<1, 512>>>(d_in, n, d_out, ceil_div(n, Kind::SIZE), nullptr);
}

// A thread for each 2,000 neighbours; the host scans their totals.
SOLUTION(runs_of_2000_by_the_host)
{
    by_runs(d_in, n, d_out, d_scratch, 2000, true);
}

// A thread for each 24 neighbours; one block scans their totals.
SOLUTION(runs_of_24_and_one_block)
{
    by_runs(d_in, n, d_out, d_scratch, 24, false);
}

// Hillis-Steele tiles of 128, whose allocated totals the host scans.
SOLUTION(allocated_totals_to_the_host)
{
    Allocation totals(ceil_div(n, 128) * sizeof(unsigned));
    sum_then_scan<Tile<128, 1, 1, DoublingScan>>(d_in, n, d_out, totals.memory, 1, true);
}

// Eight cooperative blocks with an element a thread.
SOLUTION(eight_spans_of_single_elements)
{
    launch_together(cooperative_kernel<Tile<1024, 1, 1>>, 8, 1024, d_in, n, d_out,
                    (unsigned *)d_scratch);
}
