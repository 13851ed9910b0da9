// In the style of Kirk and Hwu's histograms: private bins, and one atomic for a run of equal bytes.
#include "histogram.h"

__global__ void aggregate(const unsigned char *in, unsigned n, unsigned *bins)
{
    __shared__ unsigned bins_s[BYTE_BINS];
    for (unsigned b = threadIdx.x; b < BYTE_BINS; b += blockDim.x)
        bins_s[b] = 0;
    __syncthreads();
    unsigned run = 0, previous = 0;
    for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x) {
        if (in[i] != previous && run > 0) {
            atomicAdd_block(&bins_s[previous], run);
            run = 0;
        }
        previous = in[i];
        run++;
    }
    if (run > 0)
        atomicAdd_block(&bins_s[previous], run);
    __syncthreads();
    for (unsigned b = threadIdx.x; b < BYTE_BINS; b += blockDim.x)
        if (bins_s[b] > 0)
            atomicAdd(&bins[b], bins_s[b]);
}

void histogram_atomic(const unsigned char *d_in, int n, unsigned *d_bins)
{
    cudaDeviceProp card;
    CUDA_CHECK(cudaGetDeviceProperties(&card, 0));
    CUDA_CHECK(cudaMemset(d_bins, 0, BYTE_BINS * sizeof(unsigned)));
    aggregate<<<2 * card.multiProcessorCount, 192>>>(d_in, n, d_bins);
    CUDA_CHECK(cudaGetLastError());
}

void histogram_fast(const unsigned char *d_in, int n, unsigned *d_bins, void *)
{
    histogram_atomic(d_in, n, d_bins);
}
