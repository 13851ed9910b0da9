// In the style of the histogram64 sample: byte counters for each thread, merged by a second kernel.
#include "histogram.h"

// A thread counts at most 255 elements, so that a byte holds any count.
constexpr int THREADS = 64, PER_THREAD = 255, PER_BLOCK = THREADS * PER_THREAD;

__global__ void count(const unsigned char *in, int n, unsigned *partial)
{
    __shared__ unsigned char counters[COARSE_BINS][THREADS];
    int t = threadIdx.x, begin = blockIdx.x * PER_BLOCK;
    for (int b = 0; b < COARSE_BINS; b++)
        counters[b][t] = 0;
    for (int i = begin + t; i < min(n, begin + PER_BLOCK); i += THREADS)
        counters[in[i] >> 4][t]++;
    __syncthreads();
    if (t < COARSE_BINS) {
        unsigned sum = 0;
        for (int j = 0; j < THREADS; j++)
            sum += counters[t][(j + 4 * t) % THREADS];
        partial[blockIdx.x * COARSE_BINS + t] = sum;
    }
}

__global__ void merge(const unsigned *partial, int count, unsigned *bins)
{
    __shared__ unsigned sums[THREADS];
    int t = threadIdx.x;
    unsigned sum = 0;
    for (int i = t; i < count; i += THREADS)
        sum += partial[i * COARSE_BINS + blockIdx.x];
    sums[t] = sum;
    for (int stride = THREADS / 2; stride > 0; stride >>= 1) {
        __syncthreads();
        if (t < stride)
            sums[t] += sums[t + stride];
    }
    if (t == 0)
        bins[blockIdx.x] = sums[0];
}

void histogram_private(const unsigned char *d_in, int n, unsigned *d_bins, void *d_scratch)
{
    int blocks = (n + PER_BLOCK - 1) / PER_BLOCK;
    count<<<blocks, THREADS>>>(d_in, n, (unsigned *)d_scratch);
    merge<<<COARSE_BINS, THREADS>>>((unsigned *)d_scratch, blocks, d_bins);
    CUDA_CHECK(cudaGetLastError());
}
