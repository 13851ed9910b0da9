// Deliberate mistake: the counts are added onto whatever the bins held.
// expect: histogram_atomic wrong_result not_cleared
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
    // the mistake: nothing clears d_bins
    count<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, d_bins);
    CUDA_CHECK(cudaGetLastError());
}
