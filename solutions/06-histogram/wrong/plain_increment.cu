// Deliberate mistake: the bins are incremented without atomics, so equal values overwrite each
// other.
// expect: histogram_atomic wrong_result updates_lost
#include "histogram.h"

enum { THREADS = 256 };

static __global__ void count(const unsigned char *d_in, int n, unsigned *d_bins)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n)
        d_bins[d_in[i]]++; // the mistake
}

void histogram_atomic(const unsigned char *d_in, int n, unsigned *d_bins)
{
    CUDA_CHECK(cudaMemset(d_bins, 0, BYTE_BINS * sizeof *d_bins));
    count<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, d_bins);
    CUDA_CHECK(cudaGetLastError());
}
