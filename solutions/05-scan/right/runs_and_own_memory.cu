// Correct: all three tasks from one template, in blocks of 96 threads that each take a run of
// elements. scan_fast scans its tiles first and adds the offsets afterwards, in memory of its own.
#include "scan.h"

enum { THREADS = 96, FAST_RUN = 5, TILE = THREADS * FAST_RUN };

// Each block scans THREADS * run elements, and stores their total unless d_totals is null.
template <bool INCLUSIVE>
static __global__ void scan_runs(const unsigned *d_in, int n, int run, unsigned *d_out,
                                 unsigned *d_totals)
{
    __shared__ unsigned sums[THREADS];
    int t = threadIdx.x;
    int begin = (blockIdx.x * THREADS + t) * run, end = min(begin + run, n);

    unsigned own = 0;
    for (int i = begin; i < end; i++)
        own += d_in[i];
    unsigned sum = own;
    for (int distance = 1; distance < THREADS; distance *= 2) {
        sums[t] = sum;
        __syncthreads(); // every sum is stored
        sum += t >= distance ? sums[t - distance] : 0;
        __syncthreads(); // every sum has been read
    }
    if (d_totals && t == THREADS - 1)
        d_totals[blockIdx.x] = sum;

    unsigned before = sum - own;
    for (int i = begin; i < end; i++) {
        unsigned after = before + d_in[i];
        d_out[i] = INCLUSIVE ? after : before;
        before = after;
    }
}

template <bool INCLUSIVE>
static void scan_in_one_block(const unsigned *d_in, int n, unsigned *d_out)
{
    scan_runs<INCLUSIVE><<<1, THREADS>>>(d_in, n, (n + THREADS - 1) / THREADS, d_out, nullptr);
    CUDA_CHECK(cudaGetLastError());
}

void scan_hillis_steele(const unsigned *d_in, int n, unsigned *d_out)
{
    scan_in_one_block<true>(d_in, n, d_out);
}

void scan_blelloch(const unsigned *d_in, int n, unsigned *d_out)
{
    scan_in_one_block<false>(d_in, n, d_out);
}

static __global__ void add_offsets(unsigned *d_out, int n, const unsigned *d_offsets)
{
    int i = blockIdx.x * TILE + threadIdx.x;
    if (i < n)
        d_out[i] += d_offsets[blockIdx.x];
}

void scan_fast(const unsigned *d_in, int n, unsigned *d_out, void *)
{
    int tiles = (n + TILE - 1) / TILE;
    unsigned *d_totals;
    CUDA_CHECK(cudaMalloc(&d_totals, tiles * sizeof *d_totals));
    scan_runs<false><<<tiles, THREADS>>>(d_in, n, FAST_RUN, d_out, d_totals);
    CUDA_CHECK(cudaGetLastError());
    scan_in_one_block<false>(d_totals, tiles, d_totals);
    add_offsets<<<tiles, TILE>>>(d_out, n, d_totals);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaFree(d_totals));
}
