// Right solutions of scan_fast, model-written without sight of the speed model.
#include "pieces.h"

#include "scan.h"

#define SOLUTION(name)                                                                             \
    extern "C" void name(const unsigned *d_in, int n, unsigned *d_out, void *d_scratch)

// ---- Tiles. scan() reads SIZE elements from `first` and returns their total; store() writes
// their exclusive scan plus an offset.

// Each warp holds ROWS rows of packs in registers.
template <int BLOCK_SIZE, int WIDTH, int ROWS>
struct RowTile {
    static constexpr int THREADS = BLOCK_SIZE, SIZE = THREADS * WIDTH * ROWS;
    Pack<unsigned, WIDTH> rows[ROWS];
    unsigned before;

    static __device__ int place(int row)
    {
        return ((warp_id() * ROWS + row) * 32 + lane_id()) * WIDTH;
    }

    __device__ unsigned scan(const unsigned *in, int first, int n)
    {
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            rows[r] = load_pack<WIDTH>(in, first + place(r), n, 0u);
        unsigned carry = 0, total;
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            unsigned own = 0;
            for (int j = 0; j < WIDTH; j++) {
                unsigned value = rows[r].at[j];
                rows[r].at[j] = own;
                own += value;
            }
            unsigned upto = warp_inclusive(own);
            for (int j = 0; j < WIDTH; j++)
                rows[r].at[j] += carry + upto - own;
            carry += __shfl_sync(WHOLE_WARP, upto, 31);
        }
        before = warps_before(carry, total);
        return total;
    }

    __device__ void store(unsigned *out, int first, int n, unsigned offset)
    {
#pragma unroll
        for (int r = 0; r < ROWS; r++) {
            int i = first + place(r);
            for (int j = 0; j < WIDTH; j++)
                rows[r].at[j] += offset + before;
            if (i + WIDTH <= n)
                *(Pack<unsigned, WIDTH> *)(out + i) = rows[r];
            else
                for (int j = 0; j < WIDTH; j++)
                    if (i + j < n)
                        out[i + j] = rows[r].at[j];
        }
    }
};

// How a tile in shared memory is scanned.
enum Method { RAKE, RAKE_AND_DOUBLE, SWEEPS, ONE_THREAD };

template <int BLOCK_SIZE, int ITEMS, Method METHOD>
struct SharedTile {
    static constexpr int THREADS = BLOCK_SIZE, SIZE = THREADS * ITEMS;

    static __device__ unsigned *cells()
    {
        __shared__ unsigned storage[SIZE + 1];
        return storage;
    }

    static __device__ unsigned scan_run(unsigned *run, int length, unsigned sum)
    {
        for (int j = 0; j < length; j++) {
            unsigned value = run[j];
            run[j] = sum;
            sum += value;
        }
        return sum;
    }

    // Blelloch's two sweeps, which leave the total in s[SIZE].
    static __device__ void sweep(unsigned *s)
    {
        int t = threadIdx.x;
        for (int gap = 1; gap < SIZE; gap *= 2) {
            int i = (t + 1) * 2 * gap - 1;
            if (i < SIZE)
                s[i] += s[i - gap];
            __syncthreads();
        }
        if (t == 0)
            s[SIZE] = s[SIZE - 1], s[SIZE - 1] = 0;
        for (int gap = SIZE / 2; gap > 0; gap /= 2) {
            __syncthreads();
            int i = (t + 1) * 2 * gap - 1;
            if (i < SIZE) {
                unsigned left = s[i - gap];
                s[i - gap] = s[i];
                s[i] += left;
            }
        }
    }

    __device__ unsigned scan(const unsigned *in, int first, int n)
    {
        unsigned *s = cells();
#pragma unroll
        for (int j = 0; j < ITEMS; j++) {
            int i = j * THREADS + threadIdx.x;
            s[i] = first + i < n ? in[first + i] : 0;
        }
        __syncthreads();
        if constexpr (METHOD == SWEEPS) {
            static_assert(ITEMS == 2);
            sweep(s);
        } else if constexpr (METHOD == ONE_THREAD) {
            if (threadIdx.x == 0)
                s[SIZE] = scan_run(s, SIZE, 0);
        } else {
            unsigned *run = s + threadIdx.x * ITEMS, own = 0, total;
            for (int j = 0; j < ITEMS; j++)
                own += run[j];
            scan_run(run, ITEMS,
                     METHOD == RAKE ? block_exclusive(own, total)
                                    : doubling_exclusive<THREADS>(own, total));
            if (threadIdx.x == 0)
                s[SIZE] = total;
        }
        __syncthreads();
        return s[SIZE];
    }

    __device__ void store(unsigned *out, int first, int n, unsigned offset)
    {
#pragma unroll
        for (int j = 0; j < ITEMS; j++) {
            int i = j * THREADS + threadIdx.x;
            if (first + i < n)
                out[first + i] = cells()[i] + offset;
        }
    }
};

// ---- One pass

// A tile's status: a flag above a sum. Tiles go by ticket, so all earlier ones have started.
using Status = unsigned long long;
constexpr Status OWN_SUM = 1ull << 32, WHOLE_SUM = 2ull << 32;

// A warp finds the sum of the tiles before this one.
static __device__ unsigned look_back(volatile Status *status, int tile)
{
    unsigned before = 0, whole = 0;
    for (int other = tile - 1 - lane_id(); whole == 0; other -= 32) {
        Status word;
        do
            word = other >= 0 ? (Status)status[other] : (Status)WHOLE_SUM;
        while (__any_sync(WHOLE_WARP, word < OWN_SUM));
        whole = __ballot_sync(WHOLE_WARP, word >= WHOLE_SUM);
        before += warp_total(whole == 0 || lane_id() < __ffs(whole) ? (unsigned)word : 0);
    }
    return before;
}

template <typename Tile, bool LOOKS_BACK>
static __global__ void __launch_bounds__(Tile::THREADS)
    one_pass(const unsigned *in, int n, unsigned *out, volatile Status *status, int *tickets)
{
    __shared__ int ticket;
    __shared__ unsigned offset;
    if (threadIdx.x == 0)
        ticket = atomicAdd(tickets, 1);
    __syncthreads();
    int index = ticket;
    Tile tile;
    unsigned total = tile.scan(in, index * Tile::SIZE, n), before = 0;
    if (LOOKS_BACK && threadIdx.x < 32) {
        if (threadIdx.x == 0)
            status[index] = OWN_SUM | total;
        before = look_back(status, index);
    } else if (threadIdx.x == 0 && index > 0) {
        Status word;
        do
            word = status[index - 1];
        while (word < WHOLE_SUM);
        before = (unsigned)word;
    }
    if (threadIdx.x == 0) {
        status[index] = WHOLE_SUM | (before + total);
        offset = before;
    }
    __syncthreads();
    tile.store(out, index * Tile::SIZE, n, offset);
}

template <typename Tile, bool LOOKS_BACK = true>
static void in_one_pass(const unsigned *d_in, int n, unsigned *d_out, void *d_scratch)
{
    int tiles = ceil_div(n, Tile::SIZE);
    Status *status = (Status *)d_scratch;
    clear(status, tiles + 1);
    one_pass<Tile, LOOKS_BACK>
        <<<tiles, Tile::THREADS>>>(d_in, n, d_out, status, (int *)(status + tiles));
}

// Tiles of 8,192 in registers, with a look back.
SOLUTION(eight_quads_look_back)
{
    in_one_pass<RowTile<256, 4, 8>>(d_in, n, d_out, d_scratch);
}

// Blocks of 512 with three quads a thread, and a look back.
SOLUTION(three_quads_look_back)
{
    in_one_pass<RowTile<512, 4, 3>>(d_in, n, d_out, d_scratch);
}

// Threads rake 23 elements of a shared tile, with a look back.
SOLUTION(odd_rakes_look_back)
{
    in_one_pass<SharedTile<256, 23, RAKE>>(d_in, n, d_out, d_scratch);
}

// Tiles of 16,384, each of which waits for the one before.
SOLUTION(huge_tiles_wait_in_line)
{
    in_one_pass<RowTile<1024, 4, 4>, false>(d_in, n, d_out, d_scratch);
}

// ---- Totals first, then the scan

// The block scans its share, of whole tiles, from `carry`.
template <typename Tile>
static __device__ void scan_share(const unsigned *in, int n, unsigned *out, int share,
                                  unsigned carry)
{
    int begin = blockIdx.x * share, end = min(n, begin + share);
    for (int first = begin; first < end; first += Tile::SIZE) {
        Tile tile;
        unsigned total = tile.scan(in, first, n);
        tile.store(out, first, n, carry);
        carry += total;
        __syncthreads();
    }
}

template <int WIDTH>
static __device__ void total_share(const unsigned *in, int n, int share, unsigned *totals)
{
    int begin = blockIdx.x * share, end = min(n, begin + share);
    unsigned own = 0, total;
#pragma unroll 4
    for (int i = begin + threadIdx.x * WIDTH; i < end; i += blockDim.x * WIDTH)
        for (unsigned value : load_pack<WIDTH>(in, i, end, 0u).at)
            own += value;
    block_exclusive(own, total);
    if (threadIdx.x == 0)
        totals[blockIdx.x] = total;
}

template <int WIDTH>
static __global__ void total_shares(const unsigned *in, int n, int share, unsigned *totals)
{
    total_share<WIDTH>(in, n, share, totals);
}

template <typename Tile>
static __global__ void __launch_bounds__(Tile::THREADS)
    scan_shares(const unsigned *in, int n, unsigned *out, int share, const unsigned *offsets)
{
    scan_share<Tile>(in, n, out, share, offsets[blockIdx.x]);
}

template <typename Tile, int WIDTH>
static void totals_first(const unsigned *d_in, int n, unsigned *d_out, void *d_scratch,
                         int most_blocks, bool on_host = false)
{
    int share = ceil_div(ceil_div(n, Tile::SIZE), most_blocks) * Tile::SIZE,
        blocks = ceil_div(n, share);
    unsigned *totals = (unsigned *)d_scratch;
    total_shares<WIDTH><<<blocks, Tile::THREADS>>>(d_in, n, share, totals);
    if (on_host)
        scan_on_host(totals, blocks);
    else
        scan_in_one_block<<<1, 1024>>>(totals, blocks);
    scan_shares<Tile><<<blocks, Tile::THREADS>>>(d_in, n, d_out, share, totals);
}

// Totals of 1,024 shares, their scan, and a second read, all in quads.
SOLUTION(totals_of_1024_shares)
{
    totals_first<RowTile<256, 4, 2>, 4>(d_in, n, d_out, d_scratch, 1024);
}

// A total for each tile of 8,192, their scan, and a second read through shared memory.
SOLUTION(quad_totals_then_shared_rakes)
{
    totals_first<SharedTile<512, 16, RAKE>, 4>(d_in, n, d_out, d_scratch, 1 << 15);
}

// Totals of tiles of 1,024 go to the host, and a second read scans by shuffles.
SOLUTION(tile_totals_visit_the_host)
{
    totals_first<RowTile<1024, 1, 1>, 1>(d_in, n, d_out, d_scratch, 1 << 18, true);
}

// Only 24 blocks, each with a long share that it rakes in shared memory.
SOLUTION(two_dozen_long_shares)
{
    totals_first<SharedTile<256, 4, RAKE_AND_DOUBLE>, 1>(d_in, n, d_out, d_scratch, 24);
}

template <typename Tile>
static __global__ void __launch_bounds__(Tile::THREADS)
    both_phases(const unsigned *in, int n, unsigned *out, unsigned *totals)
{
    int share = ceil_div(ceil_div(n, Tile::SIZE), gridDim.x) * Tile::SIZE;
    total_share<2>(in, n, share, totals);
    cg::this_grid().sync();
    unsigned own = 0, carry;
    for (int i = threadIdx.x; i < blockIdx.x; i += blockDim.x)
        own += totals[i];
    block_exclusive(own, carry);
    scan_share<Tile>(in, n, out, share, carry);
}

// One cooperative launch over pairs, in which every block adds the earlier totals itself.
SOLUTION(pairs_around_a_grid_sync)
{
    launch_together(both_phases<RowTile<512, 2, 4>>, ceil_div(n, 4096), 512, d_in, n, d_out,
                    (unsigned *)d_scratch);
}

static __global__ void scan_runs(const unsigned *in, int n, unsigned *out, const unsigned *offsets)
{
    unsigned sum = offsets[global_id()];
    walk<THREAD, 1, 1>(in, n, [&](unsigned value, int i) {
        out[i] = sum;
        sum += value;
    });
}

// A thread adds up 48 neighbours, one block scans those sums, and the thread walks them again.
SOLUTION(runs_of_48_read_twice)
{
    int blocks = ceil_div(n, 128 * 48);
    unsigned *totals = (unsigned *)d_scratch;
    store_thread_parts<Plan<128, 1, 1, THREAD>>
        <<<blocks, 128>>>(Sum<unsigned>{d_in, n, nullptr}, totals);
    scan_in_one_block<<<1, 512>>>(totals, blocks * 128);
    scan_runs<<<blocks, 128>>>(d_in, n, d_out, totals);
}

// ---- The scan first, then the offsets

template <typename Tile>
static __global__ void scan_tiles(const unsigned *in, int n, unsigned *out, unsigned *totals)
{
    Tile tile;
    unsigned total = tile.scan(in, blockIdx.x * Tile::SIZE, n);
    tile.store(out, blockIdx.x * Tile::SIZE, n, 0);
    if (threadIdx.x == 0)
        totals[blockIdx.x] = total;
}

template <typename Tile>
static __global__ void add_offsets(unsigned *out, int n, const unsigned *offsets)
{
    unsigned offset = offsets[blockIdx.x];
    int first = blockIdx.x * Tile::SIZE, end = min(n, first + Tile::SIZE);
    for (int i = first + threadIdx.x; i < end; i += Tile::THREADS)
        out[i] += offset;
}

template <typename Tile>
static void recursively(const unsigned *d_in, int n, unsigned *d_out, void *d_scratch,
                        bool waits = false)
{
    int tiles = ceil_div(n, Tile::SIZE);
    unsigned *totals = (unsigned *)d_scratch;
    scan_tiles<Tile><<<tiles, Tile::THREADS>>>(d_in, n, d_out, totals);
    if (waits)
        CUDA_CHECK(cudaDeviceSynchronize());
    if (tiles == 1)
        return;
    recursively<Tile>(totals, tiles, totals, totals + ceil_div(tiles, 32) * 32, waits);
    add_offsets<Tile><<<tiles, Tile::THREADS>>>(d_out, n, totals);
}

// Six rows of scalars for each warp, then the offsets.
SOLUTION(six_rows_then_offsets)
{
    recursively<RowTile<256, 1, 6>>(d_in, n, d_out, d_scratch);
}

// Threads rake 32 elements that all start in one bank, then the offsets.
SOLUTION(rakes_of_32_in_one_bank)
{
    recursively<SharedTile<128, 32, RAKE_AND_DOUBLE>>(d_in, n, d_out, d_scratch);
}

// Blelloch's sweeps on tiles of 2,048, with a wait at each level.
SOLUTION(large_sweeps_with_waits)
{
    recursively<SharedTile<1024, 2, SWEEPS>>(d_in, n, d_out, d_scratch, true);
}

// One thread scans each shared tile of 512.
SOLUTION(thread_zero_scans_each_tile)
{
    recursively<SharedTile<512, 1, ONE_THREAD>>(d_in, n, d_out, d_scratch);
}

// Doubling gaps in blocks of 64, in memory allocated for the call.
SOLUTION(tiny_doubling_tiles_new_memory)
{
    unsigned *totals = allocate<unsigned>(n / 32 + 256);
    recursively<SharedTile<64, 1, RAKE_AND_DOUBLE>>(d_in, n, d_out, totals);
    CUDA_CHECK(cudaFree(totals));
}
