// Lab 06: histograms. The reference solution.
//
// Two threads may hold the same value, so their updates of its bin must not collide. Atomics make
// them take turns; private bins keep them apart; sorting leaves one thread to write each bin.
// histogram_fast joins the first two: bins that are private to a block, and atomics within it.
#include "histogram.h"

enum {
    BLOCK_THREADS = 256,
    COARSE_WIDTH = BYTE_BINS / COARSE_BINS, // the values that share a coarse bin
    LEAST_THREAD_BYTES = 64, // a thread should count more elements than it has counters to reduce
    MAX_PRIVATE_BLOCKS = 1024,
    LOAD_BYTES = sizeof(uint4),
};
static_assert((BLOCK_THREADS & (BLOCK_THREADS - 1)) == 0, "every step of a tree must halve evenly");
static_assert(BLOCK_THREADS == (int)BYTE_BINS,
              "each thread clears and merges one of its block's bins");

static int divide_up(int count, int size)
{
    return (count + size - 1) / size;
}

// ---- histogram_atomic

static __global__ void count_each(const unsigned char *d_in, int n, unsigned *d_bins)
{
    int i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i < n)
        atomicAdd(&d_bins[d_in[i]], 1);
}

void histogram_atomic(const unsigned char *d_in, int n, unsigned *d_bins)
{
    // Cleared here, because in the kernel one block could add before another had cleared.
    CUDA_CHECK(cudaMemsetAsync(d_bins, 0, BYTE_BINS * sizeof *d_bins));
    count_each<<<divide_up(n, BLOCK_THREADS), BLOCK_THREADS>>>(d_in, n, d_bins);
    CUDA_CHECK(cudaGetLastError());
}

// ---- histogram_private

// Column t is the histogram of thread t. Whatever bins a warp's lanes pick, they use 32 different
// banks. Registers would not do: they cannot be indexed by a value that is known only at run time.
typedef unsigned Columns[COARSE_BINS][BLOCK_THREADS];

// All the threads of a block call, each with its column filled. Writes the columns' sum to d_bins.
static __device__ void reduce_columns(Columns &counts, unsigned *d_bins)
{
    int t = threadIdx.x;
    for (int half = BLOCK_THREADS / 2; half > 0; half /= 2) {
        __syncthreads(); // or column t + half could be read before its owner has finished it
        if (t < half)
            for (int bin = 0; bin < COARSE_BINS; bin++)
                counts[bin][t] += counts[bin][t + half];
    }
    __syncthreads(); // or column 0 could be read before thread 0 has finished it
    if (t < COARSE_BINS)
        d_bins[t] = counts[t][0];
}

// Block b writes the histogram of its share of the elements to row b of d_partials.
static __global__ void count_privately(const unsigned char *d_in, int n, unsigned *d_partials)
{
    __shared__ Columns counts;
    int t = threadIdx.x;

    for (int bin = 0; bin < COARSE_BINS; bin++)
        counts[bin][t] = 0;
    for (int i = blockIdx.x * BLOCK_THREADS + t; i < n; i += gridDim.x * BLOCK_THREADS)
        counts[d_in[i] / COARSE_WIDTH][t]++;
    reduce_columns(counts, d_partials + blockIdx.x * COARSE_BINS);
}

// One block adds up the rows of d_partials.
static __global__ void add_rows(const unsigned *d_partials, int rows, unsigned *d_bins)
{
    __shared__ Columns counts;
    int t = threadIdx.x;

    for (int bin = 0; bin < COARSE_BINS; bin++) {
        unsigned sum = 0;
        for (int row = t; row < rows; row += BLOCK_THREADS)
            sum += d_partials[row * COARSE_BINS + bin];
        counts[bin][t] = sum;
    }
    reduce_columns(counts, d_bins);
}

void histogram_private(const unsigned char *d_in, int n, unsigned *d_bins, void *d_scratch)
{
    unsigned *d_partials = (unsigned *)d_scratch;
    int blocks = min(divide_up(n, BLOCK_THREADS * LEAST_THREAD_BYTES), MAX_PRIVATE_BLOCKS);

    count_privately<<<blocks, BLOCK_THREADS>>>(d_in, n, d_partials);
    CUDA_CHECK(cudaGetLastError());
    add_rows<<<1, BLOCK_THREADS>>>(d_partials, blocks, d_bins);
    CUDA_CHECK(cudaGetLastError());
}

// ---- histogram_by_key. Once sorted, equal keys form one run, and a key's count is its length.

// Copies the keys, and pads them to `width` with the largest key, which sorts to the end.
static __global__ void copy_padded(const unsigned short *d_in, int n, int width,
                                   unsigned short *d_keys)
{
    int i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i < width)
        d_keys[i] = i < n ? d_in[i] : KEY_BINS - 1;
}

// Each thread orders one pair of keys, `distance` apart. Runs of `run` keys rise and fall in turn.
static __global__ void bitonic_step(unsigned short *d_keys, int width, int run, int distance)
{
    int pair = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    int low = 2 * pair - (pair & (distance - 1));
    if (low >= width)
        return;
    unsigned short first = d_keys[low], second = d_keys[low + distance];
    bool rising = (low & run) == 0;
    if ((first > second) == rising) {
        d_keys[low] = second;
        d_keys[low + distance] = first;
    }
}

// Leaves the n keys of d_in, in rising order, at the start of d_keys, which needs room for 2n.
// What follows them there is padding.
static void sort_keys(const unsigned short *d_in, int n, unsigned short *d_keys)
{
    int width = 1;
    while (width < n)
        width *= 2;
    copy_padded<<<divide_up(width, BLOCK_THREADS), BLOCK_THREADS>>>(d_in, n, width, d_keys);
    int blocks = divide_up(width / 2, BLOCK_THREADS);
    for (int run = 2; run <= width; run *= 2)
        for (int distance = run / 2; distance > 0; distance /= 2)
            bitonic_step<<<blocks, BLOCK_THREADS>>>(d_keys, width, run, distance);
    CUDA_CHECK(cudaGetLastError());
}

// The first element of each run stores its index in its key's bin.
static __global__ void note_run_starts(const unsigned short *d_keys, int n, unsigned *d_bins)
{
    int i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i < n && (i == 0 || d_keys[i - 1] != d_keys[i]))
        d_bins[d_keys[i]] = i;
}

// The last element of each run turns that index into the run's length.
static __global__ void measure_runs(const unsigned short *d_keys, int n, unsigned *d_bins)
{
    int i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i < n && (i == n - 1 || d_keys[i + 1] != d_keys[i]))
        d_bins[d_keys[i]] = i + 1 - d_bins[d_keys[i]];
}

void histogram_by_key(const unsigned short *d_in, int n, unsigned *d_bins, void *d_scratch)
{
    unsigned short *d_keys = (unsigned short *)d_scratch;
    int blocks = divide_up(n, BLOCK_THREADS);
    sort_keys(d_in, n, d_keys);

    // A key that does not occur has no run, and so no thread to write its bin.
    CUDA_CHECK(cudaMemsetAsync(d_bins, 0, KEY_BINS * sizeof *d_bins));

    // A run may start in one block and end in another, so these must be two launches.
    note_run_starts<<<blocks, BLOCK_THREADS>>>(d_keys, n, d_bins);
    CUDA_CHECK(cudaGetLastError());
    measure_runs<<<blocks, BLOCK_THREADS>>>(d_keys, n, d_bins);
    CUDA_CHECK(cudaGetLastError());
}

// ---- histogram_fast

static __device__ void count_bytes_of(unsigned word, unsigned *bins)
{
    for (int shift = 0; shift < 32; shift += 8)
        atomicAdd(&bins[word >> shift & 0xff], 1);
}

// Adds the histogram of the n elements onto d_bins. d_in is aligned to 16 bytes.
static __global__ void count_in_blocks(const unsigned char *d_in, int n, unsigned *d_bins)
{
    __shared__ unsigned bins[BYTE_BINS];
    const uint4 *d_quads = (const uint4 *)d_in;
    int quads = n / LOAD_BYTES;
    int t = threadIdx.x;
    int thread = blockIdx.x * BLOCK_THREADS + t;

    bins[t] = 0;
    __syncthreads(); // or a bin could be cleared after another thread has counted into it

    for (int i = thread; i < quads; i += gridDim.x * BLOCK_THREADS) {
        uint4 quad = d_quads[i];
        count_bytes_of(quad.x, bins);
        count_bytes_of(quad.y, bins);
        count_bytes_of(quad.z, bins);
        count_bytes_of(quad.w, bins);
    }
    // Up to 15 bytes follow the last whole quad.
    if (thread < n % LOAD_BYTES)
        atomicAdd(&bins[d_in[quads * LOAD_BYTES + thread]], 1);
    __syncthreads(); // or a bin could be merged while another thread still counts into it

    if (bins[t] > 0)
        atomicAdd(&d_bins[t], bins[t]);
}

// No more blocks than the card runs at once. More would load no faster, and each has bins to merge.
static int blocks_to_fill_card(int quads)
{
    int device, multiprocessors, blocks_each;
    CUDA_CHECK(cudaGetDevice(&device));
    CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
    CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, count_in_blocks,
                                                             BLOCK_THREADS, 0));
    return min(multiprocessors * blocks_each, divide_up(quads, BLOCK_THREADS));
}

void histogram_fast(const unsigned char *d_in, int n, unsigned *d_bins, void *)
{
    int blocks = blocks_to_fill_card(divide_up(n, LOAD_BYTES));

    CUDA_CHECK(cudaMemsetAsync(d_bins, 0, BYTE_BINS * sizeof *d_bins));
    count_in_blocks<<<blocks, BLOCK_THREADS>>>(d_in, n, d_bins);
    CUDA_CHECK(cudaGetLastError());
}
