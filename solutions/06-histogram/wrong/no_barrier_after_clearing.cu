// Deliberate mistake: a thread may count into a bin that another has yet to clear.
// expect: histogram_fast race shared_race
// needs: race-check
#include "histogram.h"

enum { THREADS = 256 };

static __global__ void count(const unsigned char *d_in, int n, unsigned *d_bins)
{
    __shared__ unsigned bins[BYTE_BINS];
    int t = threadIdx.x;
    int i = blockIdx.x * THREADS + t;
    bins[t] = 0;
    // the mistake: no barrier here
    if (i < n)
        atomicAdd(&bins[d_in[i]], 1);
    __syncthreads();
    atomicAdd(&d_bins[t], bins[t]);
}

void histogram_fast(const unsigned char *d_in, int n, unsigned *d_bins, void *)
{
    CUDA_CHECK(cudaMemset(d_bins, 0, BYTE_BINS * sizeof *d_bins));
    count<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, d_bins);
    CUDA_CHECK(cudaGetLastError());
}
