// In the style of the sorting network samples: a bitonic sort, then each run's ends give its
// length.
#include "histogram.h"

constexpr int THREADS = 256;

// Each merge starts with a mirrored step, so all comparators ascend and the keys need no padding.
__global__ void compare(unsigned short *keys, int n, int mask)
{
    int i = blockIdx.x * THREADS + threadIdx.x, partner = i ^ mask;
    if (partner <= i || partner >= n)
        return;
    unsigned short a = keys[i], b = keys[partner];
    if (a > b) {
        keys[i] = b;
        keys[partner] = a;
    }
}

__global__ void note_ends(const unsigned short *keys, int n, unsigned *bins)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n && (i == n - 1 || keys[i] != keys[i + 1]))
        bins[keys[i]] = i + 1;
}

__global__ void subtract_starts(const unsigned short *keys, int n, unsigned *bins)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i > 0 && i < n && keys[i] != keys[i - 1])
        bins[keys[i]] -= i;
}

void histogram_by_key(const unsigned short *d_in, int n, unsigned *d_bins, void *d_scratch)
{
    auto *keys = static_cast<unsigned short *>(d_scratch);
    int blocks = (n + THREADS - 1) / THREADS;
    CUDA_CHECK(cudaMemcpyAsync(keys, d_in, n * sizeof *keys, cudaMemcpyDeviceToDevice));
    CUDA_CHECK(cudaMemsetAsync(d_bins, 0, KEY_BINS * sizeof *d_bins));
    for (int half = 1; half < n; half *= 2) {
        compare<<<blocks, THREADS>>>(keys, n, 2 * half - 1);
        for (int stride = half / 2; stride > 0; stride /= 2)
            compare<<<blocks, THREADS>>>(keys, n, stride);
    }
    note_ends<<<blocks, THREADS>>>(keys, n, d_bins);
    subtract_starts<<<blocks, THREADS>>>(keys, n, d_bins);
    CUDA_CHECK(cudaGetLastError());
}
