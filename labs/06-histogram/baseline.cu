// Lab 06: the baseline that the speedup of histogram_fast is counted from. One atomic on global
// memory for each byte: correct, but the whole card queues at 256 counters.
#include "histogram.h"

enum { BLOCK_THREADS = 256 };

static __global__ void count_each(const unsigned char *d_in, int n, unsigned *d_bins)
{
    int i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i < n)
        atomicAdd(&d_bins[d_in[i]], 1);
}

void histogram_fast(const unsigned char *d_in, int n, unsigned *d_bins, void *)
{
    CUDA_CHECK(cudaMemsetAsync(d_bins, 0, BYTE_BINS * sizeof *d_bins));
    count_each<<<(n + BLOCK_THREADS - 1) / BLOCK_THREADS, BLOCK_THREADS>>>(d_in, n, d_bins);
    CUDA_CHECK(cudaGetLastError());
}
