// Deliberate mistake: a thread past n takes the value 0, as in a sum. Here that is counted.
// expect: histogram_fast wrong_result padding_counted
#include "histogram.h"

enum { THREADS = 256 };

static __global__ void count(const unsigned char *d_in, int n, unsigned *d_bins)
{
    __shared__ unsigned bins[BYTE_BINS];
    int t = threadIdx.x;
    int i = blockIdx.x * THREADS + t;
    bins[t] = 0;
    __syncthreads();
    atomicAdd(&bins[i < n ? d_in[i] : 0], 1); // the mistake
    __syncthreads();
    atomicAdd(&d_bins[t], bins[t]);
}

void histogram_fast(const unsigned char *d_in, int n, unsigned *d_bins, void *)
{
    CUDA_CHECK(cudaMemset(d_bins, 0, BYTE_BINS * sizeof *d_bins));
    count<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, d_bins);
    CUDA_CHECK(cudaGetLastError());
}
