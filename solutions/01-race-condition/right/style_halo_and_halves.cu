// In the style of an introductory course: a stencil with a halo, and one launch for each halving.
#include "race.h"

constexpr int BLOCK = 128, RADIUS = 1;

__global__ void mark(const int *in, int n, int target, int *flags)
{
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i < n)
        flags[i] = in[i] == target;
}

__global__ void fold(int *flags, int length, int kept)
{
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i + kept < length)
        flags[i] += flags[i + kept];
}

__global__ void stencil(const int *in, int n, int *out)
{
    extern __shared__ int tile[];
    int g = blockIdx.x * BLOCK + threadIdx.x, l = threadIdx.x + RADIUS;
    tile[l] = g < n ? in[g] : 0;
    if (threadIdx.x < RADIUS) {
        tile[l - RADIUS] = g >= RADIUS ? in[g - RADIUS] : 0;
        tile[l + BLOCK] = g + BLOCK < n ? in[g + BLOCK] : 0;
    }
    __syncthreads();
    if (g >= n)
        return;
    int sum = 0;
    for (int offset = -RADIUS; offset <= RADIUS; offset++)
        sum += tile[l + offset];
    out[g] = sum;
}

static int blocks_for(int n)
{
    return (n + BLOCK - 1) / BLOCK;
}

void count_passes(const int *d_in, int n, int target, int *d_count, void *d_scratch)
{
    int *flags = static_cast<int *>(d_scratch);
    mark<<<blocks_for(n), BLOCK>>>(d_in, n, target, flags);
    for (int length = n; length > 1; length = (length + 1) / 2)
        fold<<<blocks_for(length / 2), BLOCK>>>(flags, length, (length + 1) / 2);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpy(d_count, flags, sizeof(int), cudaMemcpyDeviceToDevice));
}

void window_sum(const int *d_in, int n, int *d_out)
{
    stencil<<<blocks_for(n), BLOCK, (BLOCK + 2 * RADIUS) * sizeof(int)>>>(d_in, n, d_out);
    CUDA_CHECK(cudaGetLastError());
}
