// Deliberate mistake: cudaMemset is given the number of bins, not of bytes, so it clears only the
// first 64.
// expect: histogram_atomic wrong_result not_cleared|never_written
#include "histogram.h"

enum { THREADS = 256 };

static __global__ void count(const unsigned char *d_in, int n, unsigned *d_bins)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n)
        atomicAdd(&d_bins[d_in[i]], 1);
}

void histogram_atomic(const unsigned char *d_in, int n, unsigned *d_bins)
{
    CUDA_CHECK(cudaMemset(d_bins, 0, BYTE_BINS)); // the mistake
    count<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, d_bins);
    CUDA_CHECK(cudaGetLastError());
}
