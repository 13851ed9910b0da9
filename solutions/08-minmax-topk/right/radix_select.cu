// Correct: top_k without lists. Four histograms find the k-th largest value, a byte at a time. What
// lies above it is collected, and copies of it fill the rest. The state is in memory of its own.
#include "topk.h"

enum { THREADS = 256, BINS = 256, MAX_BLOCKS = 120, KEY_BYTES = 4 };
static_assert(THREADS == BINS, "each thread looks after one bin");

struct Search {
    unsigned prefix; // the bytes of the k-th largest key that are known so far
    int above;       // how many keys lie above all those with that prefix
    int bins[KEY_BYTES][BINS];
    int collected, winners[MAX_K];
};

// Keys, compared as unsigned, have the order of their ints.
static const unsigned SIGN_BIT = 0x80000000u;

static __global__ void count_byte(const int *d_in, int n, int byte, Search *d_search)
{
    __shared__ int bins[BINS];
    bins[threadIdx.x] = 0;
    __syncthreads(); // the bins are zero before any is added to

    unsigned prefix = d_search->prefix;
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS) {
        unsigned leading = (d_in[i] ^ SIGN_BIT) >> 8 * byte;
        if (leading / BINS == prefix)
            atomicAdd(&bins[leading % BINS], 1);
    }
    __syncthreads(); // every addition is done before a bin is read
    if (bins[threadIdx.x] > 0)
        atomicAdd(&d_search->bins[byte][threadIdx.x], bins[threadIdx.x]);
}

static __global__ void choose_bin(int k, int byte, Search *d_search)
{
    const int *d_bins = d_search->bins[byte];
    int above = d_search->above, bin = BINS - 1;
    while (above + d_bins[bin] < k)
        above += d_bins[bin--];
    d_search->above = above;
    d_search->prefix = d_search->prefix * BINS + bin;
}

// Strictly above the k-th largest, so fewer than k pass, however many tie.
static __global__ void collect(const int *d_in, int n, Search *d_search)
{
    int threshold = (int)(d_search->prefix ^ SIGN_BIT);
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS)
        if (d_in[i] > threshold)
            d_search->winners[atomicAdd(&d_search->collected, 1)] = d_in[i];
}

static __global__ void place(const Search *d_search, int *d_top)
{
    int t = threadIdx.x, count = d_search->collected;
    if (t >= count) {
        d_top[t] = (int)(d_search->prefix ^ SIGN_BIT);
        return;
    }
    int value = d_search->winners[t], rank = 0;
    for (int i = 0; i < count; i++)
        rank += d_search->winners[i] > value || (d_search->winners[i] == value && i < t);
    d_top[rank] = value;
}

void top_k(const int *d_in, int n, int k, int *d_top, void *)
{
    int blocks = min((n + THREADS - 1) / THREADS, MAX_BLOCKS);
    Search *d_search;
    CUDA_CHECK(cudaMalloc(&d_search, sizeof *d_search));
    CUDA_CHECK(cudaMemset(d_search, 0, sizeof *d_search));
    for (int byte = KEY_BYTES - 1; byte >= 0; byte--) {
        count_byte<<<blocks, THREADS>>>(d_in, n, byte, d_search);
        choose_bin<<<1, 1>>>(k, byte, d_search);
    }
    collect<<<blocks, THREADS>>>(d_in, n, d_search);
    place<<<1, k>>>(d_search, d_top);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaDeviceSynchronize());
    CUDA_CHECK(cudaFree(d_search));
}
