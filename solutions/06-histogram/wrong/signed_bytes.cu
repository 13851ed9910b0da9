// Deliberate mistake: the bytes are read as signed, so values from 128 up index before the bins.
// expect: histogram_atomic out_of_bounds write_out_of_bounds
#include "histogram.h"

enum { THREADS = 256 };

static __global__ void count(const unsigned char *d_in, int n, unsigned *d_bins)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n)
        atomicAdd(&d_bins[(signed char)d_in[i]], 1); // the mistake
}

void histogram_atomic(const unsigned char *d_in, int n, unsigned *d_bins)
{
    CUDA_CHECK(cudaMemset(d_bins, 0, BYTE_BINS * sizeof *d_bins));
    count<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, d_bins);
    CUDA_CHECK(cudaGetLastError());
}
