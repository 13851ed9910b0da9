// Right solutions of histogram_fast, model-written without sight of the speed model.
#include "kit.h"

#include "histogram.h"

#define SOLUTION(name)                                                                             \
    extern "C" void name(const unsigned char *d_in, int n, unsigned *d_bins, void *d_scratch)

using Byte = unsigned char;

// A walk over 32-bit words, taken apart into bytes.
template <typename Walk>
struct Words {
    template <typename F>
    static __device__ void each(const Byte *in, int n, F use)
    {
        Walk::each((const unsigned *)in, n / 4, [&](unsigned word) {
#pragma unroll
            for (int shift = 0; shift < 32; shift += 8)
                use(word >> shift & 255);
        });
        if (global_id() < n % 4)
            use(in[n / 4 * 4 + global_id()]);
    }
};

// Calls add(bin, count) for each byte, or with RUNS for each run of equal bytes.
template <typename Walk, bool RUNS, typename F>
static __device__ void tally(const Byte *in, int n, F add)
{
    unsigned last = 0, length = 0;
    Walk::each(in, n, [&](unsigned bin) {
        if (!RUNS) {
            add(bin, 1u);
            return;
        }
        if (bin != last && length) {
            add(last, length);
            length = 0;
        }
        last = bin;
        length++;
    });
    if (length)
        add(last, length);
}

enum Layout { BY_WARP, BY_LANE };
enum Flush { ADD, STORE_ROW };

// COPIES histograms in shared memory: one after another for warps, or interleaved for lanes.
template <typename Walk, int COPIES = 1, Layout LAYOUT = BY_WARP, Flush FLUSH = ADD,
          bool RUNS = false>
static __global__ void __launch_bounds__(1024) shared_kernel(const Byte *in, int n, unsigned *out)
{
    __shared__ unsigned cells[COPIES * BYTE_BINS];
    auto cell = [&](unsigned copy, unsigned bin) {
        return &cells[LAYOUT == BY_LANE ? bin * COPIES + copy : copy * BYTE_BINS + bin];
    };
    for (int i = threadIdx.x; i < COPIES * BYTE_BINS; i += blockDim.x)
        cells[i] = 0;
    __syncthreads();
    unsigned own = (LAYOUT == BY_LANE ? lane_id() : warp_id()) % COPIES;
    tally<Walk, RUNS>(in, n,
                      [&](unsigned bin, unsigned count) { atomicAdd(cell(own, bin), count); });
    __syncthreads();
    for (unsigned bin = threadIdx.x; bin < BYTE_BINS; bin += blockDim.x) {
        unsigned sum = 0;
        for (int copy = 0; copy < COPIES; copy++)
            sum += *cell((copy + bin) % COPIES, bin);
        if (FLUSH == STORE_ROW)
            out[blockIdx.x * BYTE_BINS + bin] = sum;
        else if (sum)
            atomicAdd(&out[bin], sum);
    }
}

// The blocks share `copies` rows of global memory.
template <typename Walk, bool RUNS>
static __global__ void global_kernel(const Byte *in, int n, unsigned *rows, int copies)
{
    unsigned *row = rows + blockIdx.x % copies * BYTE_BINS;
    tally<Walk, RUNS>(in, n, [&](unsigned bin, unsigned count) { atomicAdd(&row[bin], count); });
}

// Each thread counts in a local array, and the block adds those in shared memory.
template <typename Walk>
static __global__ void local_kernel(const Byte *in, int n, unsigned *bins)
{
    __shared__ unsigned cells[BYTE_BINS];
    unsigned own[BYTE_BINS] = {};
    cells[threadIdx.x] = 0;
    Walk::each(in, n, [&](unsigned bin) { own[bin]++; });
    __syncthreads();
    for (int bin = 0; bin < BYTE_BINS; bin++) {
        unsigned sum = warp_total(own[bin]);
        if (lane_id() == 0)
            atomicAdd(&cells[bin], sum);
    }
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], cells[threadIdx.x]);
}

// One lane adds for all the lanes that hold the same byte.
static __global__ void match_kernel(const Byte *in, int n, unsigned *bins)
{
    __shared__ unsigned cells[BYTE_BINS];
    cells[threadIdx.x] = 0;
    __syncthreads();
    for (int first = blockIdx.x * BYTE_BINS * 2; first < n; first += grid_size() * 2) {
        int i = first + threadIdx.x * 2;
        Pack<Byte, 2> pair = load_pack<2>(in, i, n, (Byte)0);
#pragma unroll
        for (int w = 0; w < 2; w++) {
            unsigned peers = __match_any_sync(WHOLE_WARP, i + w < n ? (int)pair.at[w] : -1);
            if (i + w < n && lane_id() == __ffs(peers) - 1)
                atomicAdd(&cells[pair.at[w]], __popc(peers));
        }
    }
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], cells[threadIdx.x]);
}

// A block for each bin adds a column.
static __global__ void columns_kernel(const unsigned *rows, int count, unsigned *bins)
{
    unsigned sum = 0, total;
    for (int row = threadIdx.x; row < count; row += 128)
        sum += rows[row * BYTE_BINS + blockIdx.x];
    ShuffleScan::run<128>(sum, total);
    if (threadIdx.x == 0)
        bins[blockIdx.x] = total;
}

static void add_rows(void *rows, int count, unsigned *bins)
{
    columns_kernel<<<BYTE_BINS, 128>>>((unsigned *)rows, count, bins);
}

static void clear(void *rows, int count = 1)
{
    CUDA_CHECK(cudaMemsetAsync(rows, 0, count * BYTE_BINS * sizeof(unsigned)));
}

// Resident blocks of 512, two 16-byte loads in flight, one shared copy.
SOLUTION(two_vectors_ahead_one_copy)
{
    clear(d_bins);
    shared_kernel<Words<GridStride<4, 2>>><<<3 * sm_count(), 512>>>(d_in, n, d_bins);
}

// A block of 1,024 a multiprocessor, a copy for each lane, four loads in flight.
SOLUTION(lane_columns_four_vectors)
{
    clear(d_bins);
    shared_kernel<Words<GridStride<4, 4>>, 32, BY_LANE><<<sm_count(), 1024>>>(d_in, n, d_bins);
}

// A block for each 65,536 bytes with a copy for each warp.
SOLUTION(warp_copies_for_64k_tiles)
{
    clear(d_bins);
    shared_kernel<Words<BlockShare<4, 2>>, 8><<<ceil_div(n, 65536), 256>>>(d_in, n, d_bins);
}

// Sixteen interleaved copies, stored as rows for a second launch.
SOLUTION(sixteen_lane_copies_to_rows)
{
    int blocks = 4 * sm_count();
    shared_kernel<Words<GridStride<4>>, 16, BY_LANE, STORE_ROW>
        <<<blocks, 512>>>(d_in, n, (unsigned *)d_scratch);
    add_rows(d_scratch, blocks, d_bins);
}

// Blocks of 768 read eight bytes at a time into two copies.
SOLUTION(eight_byte_loads_two_copies)
{
    clear(d_bins);
    shared_kernel<Words<GridStride<2, 4>>, 2><<<2 * sm_count(), 768>>>(d_in, n, d_bins);
}

// Each warp reads a run of words, eight in flight.
SOLUTION(eight_words_in_warp_shares)
{
    clear(d_bins);
    shared_kernel<Words<WarpShare<1, 8>>, 4, BY_LANE><<<1024, 256>>>(d_in, n, d_bins);
}

// 16-byte loads; a thread adds each run of equal bytes at once.
SOLUTION(vectors_with_run_lengths)
{
    clear(d_bins);
    shared_kernel<Words<GridStride<4>>, 4, BY_WARP, ADD, true>
        <<<8 * sm_count(), 256>>>(d_in, n, d_bins);
}

// Resident blocks with eight one-byte loads in flight.
SOLUTION(eight_bytes_in_flight)
{
    clear(d_bins);
    shared_kernel<GridStride<1, 8>><<<4 * sm_count(), 512>>>(d_in, n, d_bins);
}

// Blocks of 128 read 16 bytes a thread and flush.
SOLUTION(one_vector_a_thread)
{
    clear(d_bins);
    shared_kernel<Words<GridStride<4>>><<<ceil_div(n, 2048), 128>>>(d_in, n, d_bins);
}

// Each thread reads eight neighbouring vectors.
SOLUTION(threads_read_128_neighbours)
{
    clear(d_bins);
    shared_kernel<Words<ThreadShare<4>>, 2, BY_LANE><<<ceil_div(n, 32768), 256>>>(d_in, n, d_bins);
}

// A fixed grid of forty large blocks reads words.
SOLUTION(forty_blocks_of_words)
{
    clear(d_bins);
    shared_kernel<Words<GridStride<1>>><<<40, 1024>>>(d_in, n, d_bins);
}

// Two bytes a load; the host adds 600 rows.
SOLUTION(byte_pairs_host_adds_rows)
{
    shared_kernel<BlockShare<2>, 1, BY_WARP, STORE_ROW>
        <<<600, 256>>>(d_in, n, (unsigned *)d_scratch);
    std::vector<unsigned> rows = fetch((unsigned *)d_scratch, 600 * BYTE_BINS);
    for (int i = BYTE_BINS; i < 600 * BYTE_BINS; i++)
        rows[i % BYTE_BINS] += rows[i];
    send(d_bins, rows.data(), BYTE_BINS);
}

// Clears and adds 32 copies for each 8,192 bytes.
SOLUTION(lane_copies_for_small_tiles)
{
    clear(d_bins);
    shared_kernel<Words<BlockShare<1>>, 32, BY_LANE><<<ceil_div(n, 8192), 256>>>(d_in, n, d_bins);
}

// A launch and a wait for each eight megabytes.
SOLUTION(waits_for_each_eight_megabytes)
{
    clear(d_bins);
    for (int first = 0; first < n; first += 1 << 23) {
        shared_kernel<Words<GridStride<1>>>
            <<<512, 256>>>(d_in + first, min(1 << 23, n - first), d_bins);
        CUDA_CHECK(cudaDeviceSynchronize());
    }
    CUDA_CHECK(cudaGetLastError());
}

// Matching lanes elect one to add for them.
SOLUTION(peers_of_byte_pairs)
{
    clear(d_bins);
    match_kernel<<<6 * sm_count(), BYTE_BINS>>>(d_in, n, d_bins);
}

// Each thread counts words into a local array.
SOLUTION(local_counts_of_words)
{
    clear(d_bins);
    local_kernel<Words<GridStride<1>>><<<2 * sm_count(), BYTE_BINS>>>(d_in, n, d_bins);
}

// Words are counted straight into the block's row of global memory.
SOLUTION(global_row_for_each_block)
{
    clear(d_scratch, 768);
    global_kernel<Words<GridStride<1>>, false><<<768, 256>>>(d_in, n, (unsigned *)d_scratch, 768);
    add_rows(d_scratch, 768, d_bins);
}

// Runs of equal bytes are added to 24 allocated rows.
SOLUTION(runs_into_24_global_rows)
{
    Allocation rows(24 * BYTE_BINS * sizeof(unsigned));
    clear(rows.memory, 24);
    global_kernel<Words<GridStride<4>>, true><<<1200, 128>>>(d_in, n, (unsigned *)rows.memory, 24);
    add_rows(rows.memory, 24, d_bins);
}

// Two large blocks do it all.
SOLUTION(two_blocks_of_vectors)
{
    clear(d_bins);
    shared_kernel<Words<BlockShare<4>>, 8><<<2, 1024>>>(d_in, n, d_bins);
}

// 4,096 threads each read one long run, byte by byte.
SOLUTION(byte_runs_in_4096_threads)
{
    clear(d_bins);
    shared_kernel<ThreadShare<1>><<<16, 256>>>(d_in, n, d_bins);
}

// Blocks of one warp clear and flush for each 384 bytes.
SOLUTION(a_warp_for_384_bytes)
{
    clear(d_bins);
    shared_kernel<Words<GridStride<1>>><<<ceil_div(n, 384), 32>>>(d_in, n, d_bins);
}

// A launch for each 131,072 bytes.
SOLUTION(a_launch_for_each_128k)
{
    clear(d_bins);
    for (int first = 0; first < n; first += 1 << 17) {
        shared_kernel<GridStride<1>><<<32, 256>>>(d_in + first, min(1 << 17, n - first), d_bins);
    }
    CUDA_CHECK(cudaGetLastError());
}
