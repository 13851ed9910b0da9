// Right solutions of histogram_fast, model-written without sight of the speed model.
#include "pieces.h"

#include "histogram.h"

#define SOLUTION(name)                                                                             \
    extern "C" void name(const unsigned char *d_in, int n, unsigned *d_bins, void *d_scratch)

// Calls visit(byte) for this thread's share, which it loads WORDS words at a time, or by bytes
// if WORDS is 0.
template <Owner OWNER, int WORDS, int DEPTH, typename Visit>
static __device__ void each_byte(const unsigned char *in, int n, Visit visit)
{
    if constexpr (WORDS == 0) {
        walk<OWNER, 1, DEPTH>(in, n, [&](unsigned char byte, int) { visit(byte); });
    } else {
        walk<OWNER, WORDS, DEPTH>((const unsigned *)in, n / 4, [&](unsigned word, int) {
            for (int shift = 0; shift < 32; shift += 8)
                visit(word >> shift & 255);
        });
        if (global_id() < n % 4)
            visit(in[n / 4 * 4 + global_id()]);
    }
}

static __device__ void clear_shared(unsigned *cells, int count)
{
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        cells[i] = 0;
    __syncthreads();
}

// Which of a block's copies of the bins a thread uses, and what becomes of them.
enum Copies { BY_LANE, BY_WARP };
enum Ending { ADD_TO_BINS, STORE_A_ROW };

template <Owner OWNER, int WORDS, int DEPTH, int COPIES = 1, Copies BY = BY_WARP,
          Ending ENDING = ADD_TO_BINS>
static __global__ void shared_bins(const unsigned char *in, int n, unsigned *out)
{
    __shared__ unsigned cells[COPIES * BYTE_BINS];
    auto cell = [](int copy, int bin) {
        return BY == BY_LANE ? bin * COPIES + copy : copy * BYTE_BINS + bin;
    };
    clear_shared(cells, COPIES * BYTE_BINS);
    int own = (BY == BY_LANE ? lane_id() : warp_id()) % COPIES;
    each_byte<OWNER, WORDS, DEPTH>(in, n, [&](int byte) { atomicAdd(&cells[cell(own, byte)], 1); });
    __syncthreads();
    for (int bin = threadIdx.x; bin < BYTE_BINS; bin += blockDim.x) {
        unsigned total = 0;
        for (int copy = 0; copy < COPIES; copy++)
            total += cells[cell((copy + bin) % COPIES, bin)];
        if (ENDING == STORE_A_ROW)
            out[blockIdx.x * BYTE_BINS + bin] = total;
        else if (total != 0)
            atomicAdd(&out[bin], total);
    }
}

static __global__ void add_rows(const unsigned *rows, int count, unsigned *bins)
{
    unsigned total = 0;
    for (int row = 0; row < count; row++)
        total += rows[row * BYTE_BINS + threadIdx.x];
    bins[threadIdx.x] = total;
}

// Two blocks of 1,024 a multiprocessor, a copy for each lane, and two wide loads in flight.
SOLUTION(lane_copies_in_large_blocks)
{
    clear(d_bins, BYTE_BINS);
    shared_bins<GRID, 4, 2, 32, BY_LANE><<<2 * sm_count(), 1024>>>(d_in, n, d_bins);
}

// Sixteen interleaved copies, in a block of 512 for each 128 KB.
SOLUTION(sixteen_copies_for_large_tiles)
{
    clear(d_bins, BYTE_BINS);
    shared_bins<BLOCK, 4, 4, 16, BY_LANE><<<ceil_div(n, 1 << 17), 512>>>(d_in, n, d_bins);
}

// One shared histogram, and loads of sixteen bytes.
SOLUTION(one_copy_wide_loads)
{
    clear(d_bins, BYTE_BINS);
    shared_bins<GRID, 4, 1><<<4 * sm_count(), 512>>>(d_in, n, d_bins);
}

// A copy for every second warp, and warps that walk runs in loads of eight bytes.
SOLUTION(warp_runs_share_four_copies)
{
    clear(d_bins, BYTE_BINS);
    shared_bins<WARP, 2, 4, 4><<<8 * sm_count(), 256>>>(d_in, n, d_bins);
}

static __global__ void whole_words(const unsigned char *in, int n, unsigned *bins)
{
    __shared__ unsigned cells[BYTE_BINS];
    clear_shared(cells, BYTE_BINS);
    walk<GRID, 2, 2>((const unsigned *)in, n / 4, [&](unsigned word, int) {
        if (word == (word & 255) * 0x01010101u)
            atomicAdd(&cells[word & 255], 4);
        else
            for (int shift = 0; shift < 32; shift += 8)
                atomicAdd(&cells[word >> shift & 255], 1);
    });
    if (global_id() < n % 4)
        atomicAdd(&cells[in[n / 4 * 4 + global_id()]], 1);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], cells[threadIdx.x]);
}

// A word of four equal bytes takes one shared atomic.
SOLUTION(shortcut_for_flat_words)
{
    clear(d_bins, BYTE_BINS);
    whole_words<<<1024, BYTE_BINS>>>(d_in, n, d_bins);
}

// Byte loads in one block of 1,024 a multiprocessor.
SOLUTION(bytes_in_one_large_block_each)
{
    clear(d_bins, BYTE_BINS);
    shared_bins<GRID, 0, 1><<<sm_count(), 1024>>>(d_in, n, d_bins);
}

// 2,048 blocks store their histograms, and one block adds the rows.
SOLUTION(one_block_adds_2048_rows)
{
    unsigned *rows = (unsigned *)d_scratch;
    shared_bins<BLOCK, 1, 2, 1, BY_WARP, STORE_A_ROW><<<2048, 128>>>(d_in, n, rows);
    add_rows<<<1, BYTE_BINS>>>(rows, 2048, d_bins);
}

// The host adds the histograms of 256 blocks.
SOLUTION(host_adds_256_rows)
{
    unsigned *rows = (unsigned *)d_scratch, bins[BYTE_BINS] = {};
    shared_bins<GRID, 1, 1, 8, BY_WARP, STORE_A_ROW><<<256, 256>>>(d_in, n, rows);
    std::vector<unsigned> cells = download(rows, 256 * BYTE_BINS);
    for (size_t i = 0; i < cells.size(); i++)
        bins[i % BYTE_BINS] += cells[i];
    upload(d_bins, bins, BYTE_BINS);
}

// Each thread reads 256 neighbouring bytes as words.
SOLUTION(word_runs_of_256_bytes)
{
    clear(d_bins, BYTE_BINS);
    shared_bins<THREAD, 1, 1><<<ceil_div(n, 65536), 256>>>(d_in, n, d_bins);
}

// A launch for each 2 MB.
SOLUTION(launch_for_two_megabytes)
{
    clear(d_bins, BYTE_BINS);
    for (int first = 0; first < n; first += 1 << 21)
        shared_bins<GRID, 1, 1><<<256, 256>>>(d_in + first, min(1 << 21, n - first), d_bins);
}

// A word for each thread, so that a block of 128 flushes its bins after 512 bytes.
SOLUTION(flushes_every_512_bytes)
{
    clear(d_bins, BYTE_BINS);
    shared_bins<GRID, 1, 1><<<ceil_div(n, 512), 128>>>(d_in, n, d_bins);
}

// Ten blocks read bytes.
SOLUTION(ten_blocks_of_bytes)
{
    clear(d_bins, BYTE_BINS);
    shared_bins<BLOCK, 0, 1><<<10, 512>>>(d_in, n, d_bins);
}

static __global__ void private_columns(const unsigned char *in, int n, unsigned *bins)
{
    __shared__ unsigned cells[BYTE_BINS * 32];
    clear_shared(cells, BYTE_BINS * 32);
    each_byte<GRID, 0, 4>(in, n, [&](int byte) { cells[byte * 32 + threadIdx.x]++; });
    for (int bin = 0; bin < BYTE_BINS; bin++) {
        unsigned total = warp_total(cells[bin * 32 + threadIdx.x]);
        if (threadIdx.x == 0)
            atomicAdd(&bins[bin], total);
    }
}

// Blocks of one warp read bytes into a column for each thread, with no shared atomics.
SOLUTION(lone_warps_with_columns)
{
    clear(d_bins, BYTE_BINS);
    private_columns<<<4 * sm_count(), 32>>>(d_in, n, d_bins);
}

static __global__ void rows_for_warps(const unsigned char *in, int n, unsigned *rows)
{
    unsigned *row = rows + global_id() / 32 * BYTE_BINS;
    each_byte<GRID, 1, 1>(in, n, [&](int byte) { atomicAdd(&row[byte], 1); });
}

// Global atomics on a row for each of 4,096 warps.
SOLUTION(global_row_for_each_warp)
{
    unsigned *rows = (unsigned *)d_scratch;
    clear(rows, 4096 * BYTE_BINS);
    rows_for_warps<<<512, 256>>>(d_in, n, rows);
    add_rows<<<1, BYTE_BINS>>>(rows, 4096, d_bins);
}

static __global__ void rows_for_threads(const unsigned char *in, int n, unsigned *rows)
{
    unsigned *row = rows + global_id() * BYTE_BINS;
    each_byte<GRID, 1, 1>(in, n, [&](int byte) { row[byte]++; });
}

// Plain increments on a row of global memory for each of 4,096 threads.
SOLUTION(global_row_for_each_thread)
{
    unsigned *rows = (unsigned *)d_scratch;
    clear(rows, 4096 * BYTE_BINS);
    rows_for_threads<<<64, 64>>>(d_in, n, rows);
    add_rows<<<1, BYTE_BINS>>>(rows, 4096, d_bins);
}
