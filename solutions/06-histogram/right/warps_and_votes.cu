// Correct: the byte histograms by warp-level means. histogram_atomic lets one lane add for all that
// hold its value. histogram_private counts by votes and keeps its rows in a __device__ array.
// histogram_fast has bins for each warp, in blocks of 96 threads, and merges by cuda::atomic_ref.
#include "histogram.h"

#include <cuda/atomic>

enum { LANES = 32, WARPS = 3, THREADS = WARPS * LANES, BLOCKS = 40, ROWS = BLOCKS * WARPS };

static const unsigned ALL_LANES = 0xffffffff;

static __global__ void count_matches(const unsigned char *d_in, int n, unsigned *d_bins)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    int value = i < n ? d_in[i] : -1;
    unsigned same = __match_any_sync(ALL_LANES, value);
    if (i < n && (int)threadIdx.x % LANES == __ffs(same) - 1)
        atomicAdd(&d_bins[value], __popc(same));
}

void histogram_atomic(const unsigned char *d_in, int n, unsigned *d_bins)
{
    CUDA_CHECK(cudaMemset(d_bins, 0, BYTE_BINS * sizeof *d_bins));
    count_matches<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, d_bins);
    CUDA_CHECK(cudaGetLastError());
}

static __device__ unsigned rows[ROWS][COARSE_BINS];

// Lane b counts bin b. One vote for each bit of the bin's number tells it which lanes fall there.
static __global__ void count_votes(const unsigned char *d_in, int n)
{
    int lane = threadIdx.x % LANES, row = blockIdx.x * WARPS + threadIdx.x / LANES;
    unsigned count = 0;
    for (int first = row * LANES; first < n; first += ROWS * LANES) {
        bool present = first + lane < n;
        int bin = present ? d_in[first + lane] / 16 : 0;
        unsigned mine = __ballot_sync(ALL_LANES, present);
        for (int bit = 1; bit < COARSE_BINS; bit *= 2) {
            unsigned set = __ballot_sync(ALL_LANES, bin & bit);
            mine &= lane & bit ? set : ~set;
        }
        count += __popc(mine);
    }
    if (lane < COARSE_BINS)
        rows[row][lane] = count;
}

static __global__ void add_rows(unsigned *d_bins)
{
    unsigned sum = 0;
    for (int row = 0; row < ROWS; row++)
        sum += rows[row][threadIdx.x];
    d_bins[threadIdx.x] = sum;
}

void histogram_private(const unsigned char *d_in, int n, unsigned *d_bins, void *)
{
    count_votes<<<BLOCKS, THREADS>>>(d_in, n);
    add_rows<<<1, COARSE_BINS>>>(d_bins);
    CUDA_CHECK(cudaGetLastError());
}

static __global__ void count_in_warps(const unsigned char *d_in, int n, unsigned *d_bins)
{
    __shared__ unsigned all_bins[WARPS][BYTE_BINS];
    unsigned *bins = all_bins[threadIdx.x / LANES];
    int lane = threadIdx.x % LANES;

    for (int bin = lane; bin < BYTE_BINS; bin += LANES)
        bins[bin] = 0;
    __syncwarp(); // the warp's bins are clear
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += BLOCKS * THREADS)
        atomicAdd(&bins[d_in[i]], 1);
    __syncwarp(); // every lane has counted
    for (int bin = lane; bin < BYTE_BINS; bin += LANES)
        cuda::atomic_ref<unsigned, cuda::thread_scope_device>(d_bins[bin])
            .fetch_add(bins[bin], cuda::memory_order_relaxed);
}

void histogram_fast(const unsigned char *d_in, int n, unsigned *d_bins, void *)
{
    CUDA_CHECK(cudaMemset(d_bins, 0, BYTE_BINS * sizeof *d_bins));
    count_in_warps<<<BLOCKS, THREADS>>>(d_in, n, d_bins);
    CUDA_CHECK(cudaGetLastError());
}
