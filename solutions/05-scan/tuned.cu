// Lab 05: scan_fast, tuned. One launch, which reads the input once and writes the output once.
//
// A tile cannot be stored before the totals of all earlier tiles are known. In a plain look-back
// its block waits for them, and loads nothing meanwhile. Here one block stays on each
// multiprocessor and takes one tile in each round, through a ring in shared memory:
//
//     step s:   fetch round s + AHEAD     sum and publish round s     scan and store round s - LAG
//
// So the totals that a tile needs were published LAG steps ago, and loads are always in flight.
// Nor does any block wait for another's offset: a tile's offset is that of the block's previous
// tile plus the gridDim.x totals in between, which the block's threads read one each.
//
// An input of one round or less has nothing to overlap. A kernel of its own keeps it in registers.
#include "scan.h"

#include <cuda_pipeline.h>

enum {
    BLOCK_THREADS = 512,
    WARP_LANES = 32,
    BLOCK_WARPS = BLOCK_THREADS / WARP_LANES,
    AHEAD = 3,
    LAG = 3,
    STAGES = AHEAD + LAG,
    BOARD_ROUNDS = 8,
    // A warp takes consecutive rows of a tile, and a row is one quad (a uint4) for each lane.
    LARGE_ROWS = 4,
    SMALL_ROWS = 1, // for cards whose shared memory cannot hold the large ring
};
static_assert(BLOCK_THREADS % WARP_LANES == 0 && BLOCK_WARPS <= WARP_LANES, "see sum_of_first");
static_assert(LAG >= 1, "blocks would wait for totals that they have yet to publish");
static_assert(AHEAD >= 2, "a barrier must lie between reading and reusing a stage's warp_totals");
// A block that publishes round s has seen every other's total of round s - LAG - 1. So they have
// all read their windows of round s - 2 LAG - 1, and need no total of an earlier round.
static_assert(BOARD_ROUNDS >= 2 * LAG + 2, "a total could be replaced before it is read");
static_assert((BOARD_ROUNDS & (BOARD_ROUNDS - 1)) == 0, "rows must stay in turn as stamps wrap");

static const unsigned ALL_LANES = 0xffffffff;

// A tile's total, under a stamp that tells it from an old one. They share a word, so no fence has
// to order them. Blocks exchange it through volatile accesses, which PTX counts as relaxed atomic.
typedef unsigned long long Status;

// Where blocks publish their totals. Clearing it would take a grid sync, which waits behind the
// first loads while memory runs dry. So it is never cleared: a round's stamp is its number, counted
// on from call to call. Calls use the default stream, so they take turns with it.
struct Board {
    Status statuses[BOARD_ROUNDS][BLOCK_THREADS];
    unsigned last_stamps[BLOCK_THREADS]; // all the same; each block has its own, to avoid a race
};
static __device__ Board board;

template <int ROWS>
struct Ring {
    // A thread reads only the quads that it fetched itself, so these need no barrier.
    uint4 quads[STAGES][ROWS][BLOCK_THREADS];
    unsigned warp_totals[STAGES][BLOCK_WARPS];
    unsigned window_sums[2][BLOCK_WARPS]; // odd and even steps take turns, which saves a barrier
};

// ---- Quads and warps

// The quad at element i where fewer than four elements are left, padded with zeros.
static __device__ uint4 load_last_quad(const unsigned *d_in, int n, int i)
{
    return uint4{i < n ? d_in[i] : 0, i + 1 < n ? d_in[i + 1] : 0, i + 2 < n ? d_in[i + 2] : 0, 0};
}

static __device__ void store_quad(unsigned *d_out, int n, int i, uint4 quad)
{
    if (i + 4 <= n) {
        *(uint4 *)(d_out + i) = quad;
    } else if (i < n) {
        d_out[i] = quad.x;
        if (i + 1 < n)
            d_out[i + 1] = quad.y;
        if (i + 2 < n)
            d_out[i + 2] = quad.z;
    }
}

static __device__ unsigned quad_sum(uint4 quad)
{
    return quad.x + quad.y + quad.z + quad.w;
}

// The exclusive scan of a quad, starting from `before`.
static __device__ uint4 quad_scan(uint4 quad, unsigned before)
{
    unsigned second = before + quad.x, third = second + quad.y;
    return uint4{before, second, third, third + quad.z};
}

// All the lanes of a warp call, and all get the total.
static __device__ unsigned warp_sum(unsigned value)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(ALL_LANES, value);
#else
    for (int half = WARP_LANES / 2; half > 0; half /= 2)
        value += __shfl_xor_sync(ALL_LANES, value, half);
    return value;
#endif
}

// All the lanes of a warp call; each gets the sum of the values of the lanes before it.
static __device__ unsigned warp_sum_before(unsigned value)
{
    unsigned sum = value;
#pragma unroll
    for (unsigned distance = 1; distance < WARP_LANES; distance *= 2) {
        unsigned left = __shfl_up_sync(ALL_LANES, sum, distance);
        if (threadIdx.x % WARP_LANES >= distance)
            sum += left;
    }
    return sum - value;
}

// All the lanes of a warp call, and all get the sum of the first `count` <= 32 cells.
static __device__ unsigned sum_of_first(const unsigned *cells, int count)
{
    int lane = threadIdx.x % WARP_LANES;
    return warp_sum(lane < count ? cells[lane] : 0);
}

// All the lanes of a warp call. Stores their total in the warp's own cell.
static __device__ void store_warp_sum(unsigned *cells, unsigned value)
{
    value = warp_sum(value);
    if (threadIdx.x % WARP_LANES == 0)
        cells[threadIdx.x / WARP_LANES] = value;
}

// The first element of this thread's quad in a row of a tile.
template <int ROWS>
static __device__ int element_of(int tile, int row)
{
    int warp = tile * BLOCK_WARPS + threadIdx.x / WARP_LANES;
    return 4 * ((warp * ROWS + row) * WARP_LANES + threadIdx.x % WARP_LANES);
}

// All the lanes of a warp call. Returns this lane's quad of the scan of a row, starting from
// `before`, and moves `before` past the row.
static __device__ uint4 scan_row(uint4 quad, unsigned &before)
{
    unsigned own = quad_sum(quad);
    uint4 sums = quad_scan(quad, before + warp_sum_before(own));
    before += warp_sum(own);
    return sums;
}

static __device__ Status status_of(unsigned stamp, unsigned total)
{
    return (Status)stamp << 32 | total;
}

static __device__ unsigned stamp_of(Status status)
{
    return status >> 32;
}

// ---- The stages of a round

static __device__ int tile_of(int round)
{
    return round * gridDim.x + blockIdx.x;
}

// Starts the copies of a round. Before sm_80 they are ordinary loads. Every call commits one batch,
// if only an empty one, so that a count of batches tells which round has arrived.
template <int ROWS>
static __device__ void fetch(Ring<ROWS> &ring, int round, int rounds, const unsigned *d_in, int n)
{
#pragma unroll
    for (int row = 0; row < ROWS && round < rounds; row++) {
        uint4 *quad = &ring.quads[round % STAGES][row][threadIdx.x];
        int i = element_of<ROWS>(tile_of(round), row);
        if (i + 4 <= n)
            __pipeline_memcpy_async(quad, d_in + i, sizeof *quad);
        else
            *quad = load_last_quad(d_in, n, i);
    }
    __pipeline_commit();
}

// All the threads of a block call. Waits for the oldest fetch, and sets its round's warp_totals.
template <int ROWS>
static __device__ void sum_warps(Ring<ROWS> &ring, int round)
{
    __pipeline_wait_prior(AHEAD - 1);
    unsigned sum = 0;
#pragma unroll
    for (int row = 0; row < ROWS; row++)
        sum += quad_sum(ring.quads[round % STAGES][row][threadIdx.x]);
    store_warp_sum(ring.warp_totals[round % STAGES], sum);
}

// The window of a round is the gridDim.x tiles before this block's: that round's of the blocks
// before it, and the previous round's of the rest. Thread t reads block t's. Returns that tile's
// round, which is negative if there is none.
static __device__ int window_round(int round)
{
    return threadIdx.x < blockIdx.x ? round : threadIdx.x < gridDim.x ? round - 1 : -1;
}

// Returns what the board now holds for this thread's tile in a round's window. A thread that has
// none gets a total of 0 with the right stamp.
static __device__ Status peek_window(const volatile Board *d_board, unsigned first_stamp, int round)
{
    unsigned stamp = first_stamp + window_round(round);
    if (window_round(round) < 0)
        return status_of(stamp, 0);
    return d_board->statuses[stamp % BOARD_ROUNDS][threadIdx.x];
}

// Takes this thread's quads of a round out of the ring, which frees their stage.
template <int ROWS>
static __device__ void take_quads(const Ring<ROWS> &ring, int round, uint4 (&quads)[ROWS])
{
#pragma unroll
    for (int row = 0; row < ROWS; row++)
        quads[row] = ring.quads[round % STAGES][row][threadIdx.x];
}

// All the lanes of a warp call. `before` is the sum of all the elements before the warp's.
template <int ROWS>
static __device__ void scan_and_store(const uint4 (&quads)[ROWS], int round, unsigned before, int n,
                                      unsigned *d_out)
{
#pragma unroll
    for (int row = 0; row < ROWS; row++)
        store_quad(d_out, n, element_of<ROWS>(tile_of(round), row), scan_row(quads[row], before));
}

// Blocks wait for each other, so all must be resident. There are at most BLOCK_THREADS of them, and
// as many in every call. All take part in every round; a tile beyond the input holds zeros.
template <int ROWS>
static __global__ void __launch_bounds__(BLOCK_THREADS)
    scan_rounds(const unsigned *d_in, int n, int rounds, unsigned *d_out, volatile Board *d_board)
{
    extern __shared__ uint4 shared_memory[];
    Ring<ROWS> &ring = *(Ring<ROWS> *)shared_memory;
    unsigned first_stamp = d_board->last_stamps[blockIdx.x] + 1;
    for (int round = 0; round < AHEAD; round++)
        fetch(ring, round, rounds, d_in, n);

    unsigned offset = 0;
    Status seen = 0;
    for (int step = 0; step < rounds + LAG; step++) {
        int scanned = step - LAG;
        if (step < rounds)
            sum_warps(ring, step);
        if (scanned >= 0) {
            while (stamp_of(seen) != first_stamp + window_round(scanned))
                seen = peek_window(d_board, first_stamp, scanned);
            store_warp_sum(ring.window_sums[step % 2], (unsigned)seen);
        }
        __syncthreads(); // or a warp could read either sum of one that is still adding

        if (step < rounds && threadIdx.x < WARP_LANES) {
            unsigned total = sum_of_first(ring.warp_totals[step % STAGES], BLOCK_WARPS);
            unsigned stamp = first_stamp + step;
            if (threadIdx.x == 0)
                d_board->statuses[stamp % BOARD_ROUNDS][blockIdx.x] = status_of(stamp, total);
        }
        // Asked for a step early, so that the answer travels while this tile is stored.
        if (scanned + 1 >= 0 && scanned + 1 < rounds)
            seen = peek_window(d_board, first_stamp, scanned + 1);
        if (scanned < 0) {
            fetch(ring, step + AHEAD, rounds, d_in, n);
            continue;
        }
        offset += sum_of_first(ring.window_sums[step % 2], BLOCK_WARPS);
        uint4 quads[ROWS];
        take_quads(ring, scanned, quads);
        unsigned in_tile =
            sum_of_first(ring.warp_totals[scanned % STAGES], threadIdx.x / WARP_LANES);
        fetch(ring, step + AHEAD, rounds, d_in, n); // first, so that no store delays these loads
        scan_and_store(quads, scanned, offset + in_tile, n, d_out);
    }
    if (threadIdx.x == 0)
        d_board->last_stamps[blockIdx.x] = first_stamp + rounds - 1;
}

// ---- An input of one round

// This kernel's grid differs from call to call, so it has statuses of its own. They are never
// cleared either: all have the same stamp between calls, and each call moves it on.
static __device__ Status one_round_status[BLOCK_THREADS];

// A block for each tile. Blocks wait for each other, so all must be resident.
static __global__ void __launch_bounds__(BLOCK_THREADS)
    scan_one_round(const unsigned *d_in, int n, unsigned *d_out, volatile Status *d_status)
{
    __shared__ unsigned warp_totals[BLOCK_WARPS], window_sums[BLOCK_WARPS];
    Status old = d_status[blockIdx.x];
    uint4 quads[LARGE_ROWS];
#pragma unroll
    for (int row = 0; row < LARGE_ROWS; row++) {
        int i = element_of<LARGE_ROWS>(blockIdx.x, row);
        quads[row] = i + 4 <= n ? __ldcs((const uint4 *)(d_in + i)) : load_last_quad(d_in, n, i);
    }
    unsigned sum = 0;
#pragma unroll
    for (uint4 quad : quads)
        sum += quad_sum(quad);
    store_warp_sum(warp_totals, sum);
    __syncthreads(); // or a warp's total could be read early, or the old stamp late

    unsigned stamp = stamp_of(old) + 1;
    unsigned total = sum_of_first(warp_totals, BLOCK_WARPS);
    if (threadIdx.x == blockIdx.x || (blockIdx.x == 0 && threadIdx.x >= gridDim.x))
        d_status[threadIdx.x] = status_of(stamp, total); // block 0 stamps the unused ones too

    // Scanned within the tile while the totals travel.
    unsigned before = sum_of_first(warp_totals, threadIdx.x / WARP_LANES);
#pragma unroll
    for (uint4 &quad : quads)
        quad = scan_row(quad, before);
    Status seen = 0;
    if (threadIdx.x < blockIdx.x)
        do
            seen = d_status[threadIdx.x];
        while (stamp_of(seen) != stamp);
    store_warp_sum(window_sums, (unsigned)seen);
    __syncthreads(); // or a warp could read the sum of one that is still waiting

    unsigned offset = sum_of_first(window_sums, BLOCK_WARPS);
#pragma unroll
    for (int row = 0; row < LARGE_ROWS; row++) {
        uint4 q = quads[row];
        store_quad(d_out, n, element_of<LARGE_ROWS>(blockIdx.x, row),
                   uint4{q.x + offset, q.y + offset, q.z + offset, q.w + offset});
    }
}

// ---- The launch

static int device_attribute(cudaDeviceAttr attribute)
{
    int device, value;
    CUDA_CHECK(cudaGetDevice(&device));
    CUDA_CHECK(cudaDeviceGetAttribute(&value, attribute, device));
    return value;
}

template <int ROWS>
static int tiles_in(int n)
{
    return (n - 1) / (4 * ROWS * BLOCK_THREADS) + 1;
}

static void launch_one_round(const unsigned *d_in, int n, unsigned *d_out)
{
    // A kernel that named the variable would first have to fetch its address from memory.
    Status *d_status;
    CUDA_CHECK(cudaGetSymbolAddress((void **)&d_status, one_round_status));
    void *arguments[] = {&d_in, &n, &d_out, &d_status};
    CUDA_CHECK(cudaLaunchCooperativeKernel((const void *)scan_one_round, tiles_in<LARGE_ROWS>(n),
                                           BLOCK_THREADS, arguments));
}

template <int ROWS>
static void launch_rounds(const unsigned *d_in, int n, unsigned *d_out, int blocks)
{
    Board *d_board;
    CUDA_CHECK(cudaGetSymbolAddress((void **)&d_board, board));
    const int RING_BYTES = sizeof(Ring<ROWS>);
    const void *kernel = (const void *)scan_rounds<ROWS>;
    CUDA_CHECK(
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, RING_BYTES));
    int rounds = (tiles_in<ROWS>(n) - 1) / blocks + 1;
    void *arguments[] = {&d_in, &n, &rounds, &d_out, &d_board};
    CUDA_CHECK(cudaLaunchCooperativeKernel(kernel, blocks, BLOCK_THREADS, arguments, RING_BYTES));
}

void scan_fast(const unsigned *d_in, int n, unsigned *d_out, void *)
{
    int blocks = min(device_attribute(cudaDevAttrMultiProcessorCount), BLOCK_THREADS);
    if (tiles_in<LARGE_ROWS>(n) <= blocks)
        launch_one_round(d_in, n, d_out);
    else if (device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) >=
             (int)sizeof(Ring<LARGE_ROWS>))
        launch_rounds<LARGE_ROWS>(d_in, n, d_out, blocks);
    else
        launch_rounds<SMALL_ROWS>(d_in, n, d_out, blocks);
}
