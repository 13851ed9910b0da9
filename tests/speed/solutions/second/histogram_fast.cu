// Right solutions of histogram_fast.
#include "basics.h"
#include "histogram.h"

#define SOLUTION(name)                                                                             \
    extern "C" void name(const unsigned char *d_in, int n, unsigned *d_bins, void *d_scratch)

typedef unsigned char Byte;

static void clear_bins(unsigned *d_bins)
{
    CUDA_CHECK(cudaMemset(d_bins, 0, BYTE_BINS * sizeof(unsigned)));
}

static __device__ void clear_shared(unsigned *cells, int count)
{
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        cells[i] = 0;
    __syncthreads();
}

static __device__ void publish(const unsigned *counts, int count, unsigned *bins)
{
    __syncthreads();
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        if (counts[i] > 0)
            atomicAdd(&bins[i], counts[i]);
}

static __device__ void count_word(unsigned word, unsigned *counts)
{
    for (int shift = 0; shift < 32; shift += 8)
        atomicAdd(&counts[word >> shift & 255], 1);
}

__global__ void count_in_warps(const Byte *in, int n, unsigned *bins)
{
    __shared__ unsigned counts[16 * BYTE_BINS];
    clear_shared(counts, 16 * BYTE_BINS);
    unsigned *mine = counts + threadIdx.x / 32 * BYTE_BINS;
    for (int i = global_id(); i < n / 16; i += grid_size()) {
        uint4 v = ((const uint4 *)in)[i];
        count_word(v.x, mine);
        count_word(v.y, mine);
        count_word(v.z, mine);
        count_word(v.w, mine);
    }
    if (global_id() < n % 16)
        atomicAdd(&mine[in[n - 1 - global_id()]], 1);
    __syncthreads();
    if (threadIdx.x < BYTE_BINS) {
        unsigned sum = 0;
        for (int warp = 0; warp < 16; warp++)
            sum += counts[warp * BYTE_BINS + threadIdx.x];
        atomicAdd(&bins[threadIdx.x], sum);
    }
}

// Sixteen bytes a load, and a histogram in shared memory for each warp.
SOLUTION(copy_for_each_warp)
{
    clear_bins(d_bins);
    count_in_warps<<<min(3 * sm_count(), ceil_div(n, 8192)), 512>>>(d_in, n, d_bins);
}

__global__ void count_peers(const Byte *in, int n, unsigned *bins)
{
    __shared__ unsigned counts[BYTE_BINS];
    clear_shared(counts, BYTE_BINS);
    int lane = threadIdx.x % 32;
    for (int i = global_id(); i - lane < n; i += grid_size()) {
        int value = i < n ? in[i] : -1;
        unsigned peers = __match_any_sync(WHOLE_WARP, value);
        if (value >= 0 && lane == __ffs(peers) - 1)
            atomicAdd(&counts[value], __popc(peers));
    }
    publish(counts, BYTE_BINS, bins);
}

// The lanes that hold the same byte find each other, and one of them adds their number.
SOLUTION(matching_lanes)
{
    clear_bins(d_bins);
    count_peers<<<min(2000, ceil_div(n, 1024)), 256>>>(d_in, n, d_bins);
}

__global__ void look_for_my_value(const Byte *in, int n, unsigned *bins)
{
    __shared__ int tile[BYTE_BINS];
    unsigned found = 0;
    for (int first = blockIdx.x * BYTE_BINS; first < n; first += grid_size()) {
        int i = first + threadIdx.x;
        tile[threadIdx.x] = i < n ? in[i] : -1;
        __syncthreads();
        for (int j = 0; j < BYTE_BINS; j++)
            found += tile[j] == (int)threadIdx.x;
        __syncthreads();
    }
    atomicAdd(&bins[threadIdx.x], found);
}

// A thread owns a bin, and looks through every tile of its block for that value.
SOLUTION(thread_owns_a_bin)
{
    clear_bins(d_bins);
    look_for_my_value<<<min(1024, ceil_div(n, 1024)), BYTE_BINS>>>(d_in, n, d_bins);
}

__global__ void count_in_halves(const Byte *in, int n, unsigned *bins)
{
    __shared__ unsigned packed[BYTE_BINS / 2];
    clear_shared(packed, BYTE_BINS / 2);
    int first = blockIdx.x * 32768, end = min(n, first + 32768);
    for (int i = first + threadIdx.x; i < end; i += blockDim.x)
        atomicAdd(&packed[in[i] / 2], in[i] % 2 ? 0x10000 : 1);
    __syncthreads();
    atomicAdd(&bins[2 * threadIdx.x], packed[threadIdx.x] & 0xffff);
    atomicAdd(&bins[2 * threadIdx.x + 1], packed[threadIdx.x] >> 16);
}

// Two counters of 16 bits share a word. A block takes too few bytes to overflow one.
SOLUTION(packed_counters)
{
    clear_bins(d_bins);
    count_in_halves<<<ceil_div(n, 32768), BYTE_BINS / 2>>>(d_in, n, d_bins);
}

__global__ void count_in_copies(const Byte *in, int n, int copies, unsigned *tables)
{
    unsigned *mine = tables + global_id() % copies * BYTE_BINS;
    for (int i = global_id(); i < n; i += grid_size())
        atomicAdd(&mine[in[i]], 1);
}

__global__ void add_tables(const unsigned *tables, int copies, unsigned *bins)
{
    unsigned sum = 0;
    for (int copy = 0; copy < copies; copy++)
        sum += tables[copy * BYTE_BINS + threadIdx.x];
    bins[threadIdx.x] = sum;
}

// Global atomics, spread over up to 1000 copies of the bins, which one block then adds.
SOLUTION(thousand_global_copies)
{
    int copies = min(1000, ceil_div(n, 256));
    cudaMemset(d_scratch, 0, copies * BYTE_BINS * sizeof(unsigned));
    count_in_copies<<<copies, 256>>>(d_in, n, copies, (unsigned *)d_scratch);
    add_tables<<<1, BYTE_BINS>>>((unsigned *)d_scratch, copies, d_bins);
}

__global__ void count_between(const Byte *in, int n, float low, float high, unsigned *bins)
{
    __shared__ unsigned counts[64];
    clear_shared(counts, 64);
    for (int i = global_id(); i < n; i += grid_size()) {
        float place = floorf((in[i] - low) / (high - low) * 64);
        if (place >= 0 && place < 64)
            atomicAdd(&counts[(int)place], 1);
    }
    publish(counts, 64, bins);
}

// A general histogram of 64 bins over a range, with a division for each byte, run four times.
SOLUTION(four_ranges)
{
    clear_bins(d_bins);
    for (int low = 0; low < BYTE_BINS; low += 64)
        count_between<<<min(640, ceil_div(n, 2048)), 512>>>(d_in, n, low, low + 64, d_bins + low);
}

__global__ void count_privately(const Byte *in, int n, unsigned *bins)
{
    unsigned own[BYTE_BINS] = {};
    for (int i = global_id(); i < n; i += grid_size())
        own[in[i]]++;
    for (int bin = 0; bin < BYTE_BINS; bin++) {
        unsigned sum = warp_total(own[bin]);
        if (threadIdx.x % 32 == 0 && sum > 0)
            atomicAdd(&bins[bin], sum);
    }
}

// Every thread has all the bins in an array of its own, which lies in local memory.
SOLUTION(local_arrays)
{
    clear_bins(d_bins);
    count_privately<<<min(512, ceil_div(n, 8192)), 128>>>(d_in, n, d_bins);
}

__global__ void count_to_table(const Byte *in, int n, unsigned *tables)
{
    __shared__ unsigned counts[BYTE_BINS];
    clear_shared(counts, BYTE_BINS);
    for (int i = global_id(); i < n / 8; i += grid_size()) {
        uint2 v = ((const uint2 *)in)[i];
        if (v.x == v.y && v.x == (v.x & 255) * 0x01010101u) {
            atomicAdd(&counts[v.x & 255], 8);
        } else {
            count_word(v.x, counts);
            count_word(v.y, counts);
        }
    }
    if (global_id() < n % 8)
        atomicAdd(&counts[in[n - 1 - global_id()]], 1);
    __syncthreads();
    if (threadIdx.x < BYTE_BINS)
        tables[blockIdx.x * BYTE_BINS + threadIdx.x] = counts[threadIdx.x];
}

// Eight bytes a load, counted at once if all are equal. A second launch adds the blocks' tables.
SOLUTION(eight_alike)
{
    int blocks = min(2 * sm_count(), ceil_div(n, 8192));
    count_to_table<<<blocks, 1024>>>(d_in, n, (unsigned *)d_scratch);
    add_tables<<<1, BYTE_BINS>>>((unsigned *)d_scratch, blocks, d_bins);
}
