// Lab 05: scan. The reference solution.
//
// Hillis-Steele takes log n steps and n log n additions; Blelloch takes twice the steps and only 2n
// additions. scan_fast uses the first where lanes would otherwise idle, within a warp, and the idea
// of the second across the grid: totals go up, and offsets come down.
#include "scan.h"

enum {
    MAX_THREADS = 1024,
    BLOCK_THREADS = 256,
    WARP_LANES = 32,
    BLOCK_WARPS = BLOCK_THREADS / WARP_LANES,
    TILE = 4 * BLOCK_THREADS, // elements that a block of scan_fast takes: a uint4 for each thread
};
static_assert(BLOCK_THREADS % WARP_LANES == 0, "the shuffles name all the lanes of a warp");

static const unsigned ALL_LANES = 0xffffffff;

static int divide_up(int count, int size)
{
    return (count + size - 1) / size;
}

// ---- scan_hillis_steele

// One block of n threads. After the step at `distance`, a thread holds the sum of the 2 * distance
// elements that end at its own.
static __global__ void hillis_steele_kernel(const unsigned *d_in, int n, unsigned *d_out)
{
    __shared__ unsigned sums[MAX_THREADS];
    int t = threadIdx.x;

    unsigned sum = d_in[t];
    for (int distance = 1; distance < n; distance *= 2) {
        sums[t] = sum;
        __syncthreads(); // or the cell to the left could be read before its owner has written it
        if (t >= distance)
            sum += sums[t - distance];
        __syncthreads(); // or the next step could overwrite a cell that has yet to be read
    }
    d_out[t] = sum;
}

void scan_hillis_steele(const unsigned *d_in, int n, unsigned *d_out)
{
    hillis_steele_kernel<<<1, n>>>(d_in, n, d_out);
    CUDA_CHECK(cudaGetLastError());
}

// ---- scan_blelloch. In both sweeps, thread t takes pair t of neighbouring runs of `run` cells. A
// run's value lies in its last cell. No two pairs share a cell, so a step has no race within
// itself.

// All the threads of a block call. Leaves the sum of each left run in its last cell.
static __device__ void sweep_up(unsigned *tree, int width)
{
    for (int run = 1; run < width; run *= 2) {
        __syncthreads(); // or a run's sum could be read before the last step has finished it
        int right = 2 * run * (threadIdx.x + 1) - 1;
        if (right < width)
            tree[right] += tree[right - run];
    }
}

// All the threads of a block call. Gives each run the sum of everything to its left.
static __device__ void sweep_down(unsigned *tree, int width)
{
    if (threadIdx.x == 0) // it wrote the root itself, so it needs no barrier
        tree[width - 1] = 0;
    for (int run = width / 2; run > 0; run /= 2) {
        int right = 2 * run * (threadIdx.x + 1) - 1;
        if (right < width) {
            unsigned before = tree[right], left_sum = tree[right - run];
            tree[right - run] = before;
            tree[right] = before + left_sum;
        }
        __syncthreads(); // or the next step, or the caller, could read a cell before it is handed
                         // down
    }
}

// One block of width / 2 threads. `width` is a power of two, at least n and at least 2.
static __global__ void blelloch_kernel(const unsigned *d_in, int n, int width, unsigned *d_out)
{
    __shared__ unsigned tree[2 * MAX_THREADS];

    // Padding with zeros gives every run a partner, whatever n is.
    for (int i = threadIdx.x; i < width; i += blockDim.x)
        tree[i] = i < n ? d_in[i] : 0;
    sweep_up(tree, width);
    sweep_down(tree, width);
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        d_out[i] = tree[i];
}

void scan_blelloch(const unsigned *d_in, int n, unsigned *d_out)
{
    int width = 2;
    while (width < n)
        width *= 2;
    blelloch_kernel<<<1, width / 2>>>(d_in, n, width, d_out);
    CUDA_CHECK(cudaGetLastError());
}

// ---- scan_fast: reduce, then scan

// Elements i to i + 3, with zeros for those past n. d_in + i is aligned to 16 bytes.
static __device__ uint4 load_quad(const unsigned *d_in, int n, int i)
{
    if (i + 4 <= n)
        return *(const uint4 *)(d_in + i);
    return uint4{i < n ? d_in[i] : 0, i + 1 < n ? d_in[i + 1] : 0, i + 2 < n ? d_in[i + 2] : 0, 0};
}

// Stores the exclusive scan of `quad`, starting from `before`, at those of i to i + 3 below n.
static __device__ void store_scanned(unsigned *d_out, int n, int i, uint4 quad, unsigned before)
{
    uint4 sums = {before, before + quad.x, before + quad.x + quad.y,
                  before + quad.x + quad.y + quad.z};
    if (i + 4 <= n) {
        *(uint4 *)(d_out + i) = sums;
        return;
    }
    if (i < n)
        d_out[i] = sums.x;
    if (i + 1 < n)
        d_out[i + 1] = sums.y;
    if (i + 2 < n)
        d_out[i + 2] = sums.z;
}

// All the lanes of a warp call; each gets the sum of the values up to and including its own. This
// is Hillis-Steele again, but a shuffle reads the old value without any barrier.
static __device__ unsigned warp_scan(unsigned value)
{
    int lane = threadIdx.x % WARP_LANES;
    for (int distance = 1; distance < WARP_LANES; distance *= 2) {
        unsigned left = __shfl_up_sync(ALL_LANES, value, distance);
        if (lane >= distance)
            value += left;
    }
    return value;
}

// All the threads of a block call, once; each gets the sum up to and including its own value.
static __device__ unsigned block_scan(unsigned value)
{
    __shared__ unsigned warp_totals[BLOCK_WARPS];
    int warp = threadIdx.x / WARP_LANES;

    value = warp_scan(value);
    if (threadIdx.x % WARP_LANES == WARP_LANES - 1)
        warp_totals[warp] = value;
    __syncthreads(); // or a warp could read the total of one that is still adding
    for (int earlier = 0; earlier < warp; earlier++)
        value += warp_totals[earlier];
    return value;
}

// Block b writes the sum of tile b to d_totals[b].
static __global__ void sum_tiles(const unsigned *d_in, int n, unsigned *d_totals)
{
    uint4 quad = load_quad(d_in, n, blockIdx.x * TILE + 4 * threadIdx.x);
    unsigned sum = block_scan(quad.x + quad.y + quad.z + quad.w);
    if (threadIdx.x == BLOCK_THREADS - 1)
        d_totals[blockIdx.x] = sum;
}

// Block b scans tile b, starting from d_offsets[b]; tile 0 starts from 0. A thread writes only the
// elements that it read, so d_out may be d_in.
static __global__ void scan_tiles(const unsigned *d_in, int n, const unsigned *d_offsets,
                                  unsigned *d_out)
{
    int i = blockIdx.x * TILE + 4 * threadIdx.x;
    unsigned offset = blockIdx.x > 0 ? d_offsets[blockIdx.x] : 0;
    uint4 quad = load_quad(d_in, n, i);
    unsigned own = quad.x + quad.y + quad.z + quad.w;
    store_scanned(d_out, n, i, quad, offset + block_scan(own) - own);
}

// The tiles' offsets are the exclusive scan of their totals: the same problem, 1024 times smaller.
// Blocks cannot wait for each other, so the end of a launch is the barrier between two stages.
static void scan_in_levels(const unsigned *d_in, int n, unsigned *d_out, unsigned *d_totals)
{
    int tiles = divide_up(n, TILE);
    if (tiles > 1) {
        sum_tiles<<<tiles, BLOCK_THREADS>>>(d_in, n, d_totals);
        CUDA_CHECK(cudaGetLastError());

        // The next level's totals start at a whole quad, to keep their loads aligned.
        scan_in_levels(d_totals, tiles, d_totals, d_totals + 4 * divide_up(tiles, 4));
    }
    scan_tiles<<<tiles, BLOCK_THREADS>>>(d_in, n, d_totals, d_out);
    CUDA_CHECK(cudaGetLastError());
}

void scan_fast(const unsigned *d_in, int n, unsigned *d_out, void *d_scratch)
{
    scan_in_levels(d_in, n, d_out, (unsigned *)d_scratch);
}
