// Deliberate mistake: each sum keeps its own element, so a tile's scan is inclusive.
// expect: scan_fast wrong_result inclusive_for_exclusive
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
        d_out[i] = sum; // the mistake
    if (t == THREADS - 1)
        d_totals[blockIdx.x] = sum;
}

static __global__ void add_offsets(unsigned *d_out, int n, const unsigned *d_offsets)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n)
        d_out[i] += d_offsets[blockIdx.x];
}

void scan_fast(const unsigned *d_in, int n, unsigned *d_out, void *d_scratch)
{
    unsigned *d_totals = (unsigned *)d_scratch;
    int tiles = (n + THREADS - 1) / THREADS;
    scan_tiles<<<tiles, THREADS>>>(d_in, n, d_out, d_totals);
    if (tiles > 1) {
        scan_fast(d_totals, tiles, d_totals, d_totals + tiles);
        add_offsets<<<tiles, THREADS>>>(d_out, n, d_totals);
    }
    CUDA_CHECK(cudaGetLastError());
}
