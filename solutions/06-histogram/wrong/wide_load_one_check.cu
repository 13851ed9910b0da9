// Deliberate mistake: a four-wide load checks only its first index. It counts the bytes that
// follow the input.
// expect: histogram_fast wrong_result extra_counted|padding_counted
#include "histogram.h"

enum { THREADS = 256 };

static __global__ void count(const unsigned char *d_in, int n, unsigned *d_bins)
{
    __shared__ unsigned bins[BYTE_BINS];
    int t = threadIdx.x;
    int i = blockIdx.x * THREADS + t;
    bins[t] = 0;
    __syncthreads();
    if (4 * i < n) { // the mistake
        unsigned word = ((const unsigned *)d_in)[i];
        for (int shift = 0; shift < 32; shift += 8)
            atomicAdd(&bins[word >> shift & 0xff], 1);
    }
    __syncthreads();
    atomicAdd(&d_bins[t], bins[t]);
}

void histogram_fast(const unsigned char *d_in, int n, unsigned *d_bins, void *)
{
    CUDA_CHECK(cudaMemset(d_bins, 0, BYTE_BINS * sizeof *d_bins));
    count<<<n / (4 * THREADS) + 1, THREADS>>>(d_in, n, d_bins);
    CUDA_CHECK(cudaGetLastError());
}
