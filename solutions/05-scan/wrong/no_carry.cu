// Deliberate mistake: every block scans its tile as if it were the first.
// expect: scan_fast wrong_result carry_missing
#include "scan.h"

enum { THREADS = 256 };

// Scans each tile by itself, and stores its total.
static __global__ void scan_tiles(const unsigned *d_in, int n, unsigned *d_out, unsigned *d_totals)
{
    __shared__ unsigned sums[THREADS];
    int t = threadIdx.x;
    int i = blockIdx.x * THREADS + t;
    unsigned own = i < n ? d_in[i] : 0, sum = own;
    for (int distance = 1; distance < THREADS; distance *= 2) {
        sums[t] = sum;
        __syncthreads();
        sum += t >= distance ? sums[t - distance] : 0;
        __syncthreads();
    }
    if (i < n)
        d_out[i] = sum - own;
    if (t == THREADS - 1)
        d_totals[blockIdx.x] = sum;
}

void scan_fast(const unsigned *d_in, int n, unsigned *d_out, void *d_scratch)
{
    unsigned *d_totals = (unsigned *)d_scratch;
    int tiles = (n + THREADS - 1) / THREADS;
    scan_tiles<<<tiles, THREADS>>>(d_in, n, d_out, d_totals);
    // the mistake: nothing adds the totals of the earlier tiles
    CUDA_CHECK(cudaGetLastError());
}
