// Deliberate mistake: a block's bins are its own, but its threads still share them, and increment
// them without atomics.
// expect: histogram_fast wrong_result updates_lost
#include "histogram.h"

enum { THREADS = 256 };

static __global__ void count(const unsigned char *d_in, int n, unsigned *d_bins)
{
    __shared__ unsigned bins[BYTE_BINS];
    int t = threadIdx.x;
    int i = blockIdx.x * THREADS + t;
    bins[t] = 0;
    __syncthreads();
    if (i < n)
        bins[d_in[i]]++; // the mistake
    __syncthreads();
    atomicAdd(&d_bins[t], bins[t]);
}

void histogram_fast(const unsigned char *d_in, int n, unsigned *d_bins, void *)
{
    CUDA_CHECK(cudaMemset(d_bins, 0, BYTE_BINS * sizeof *d_bins));
    count<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, d_bins);
    CUDA_CHECK(cudaGetLastError());
}
