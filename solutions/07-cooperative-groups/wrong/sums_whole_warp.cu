// Deliberate mistake: the sum runs over the warp, whatever the tile's size.
// expect: tile_sum wrong_result wrong_tile_size
#include "groups.h"

static __global__ void on_tiles(float *d_data, int n, int tile_size)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = i < n ? d_data[i] : 0.0f;
    for (int bit = 1; bit < warpSize; bit *= 2) // the mistake
        value += __shfl_xor_sync(0xffffffff, value, bit);
    if (i < n)
        d_data[i] = value;
}

void tile_sum(float *d_data, int n, int tile_size)
{
    on_tiles<<<(n + 255) / 256, 256>>>(d_data, n, tile_size);
    CUDA_CHECK(cudaGetLastError());
}
