// Deliberate mistake: shuffling down leaves the sum in each tile's first thread alone.
// expect: tile_sum wrong_result only_first_lane
#include "groups.h"

static __global__ void on_tiles(float *d_data, int n, int tile_size)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = i < n ? d_data[i] : 0.0f;
    for (int half = tile_size / 2; half > 0; half /= 2)
        value += __shfl_down_sync(0xffffffff, value, half, tile_size); // the mistake
    if (i < n)
        d_data[i] = value;
}

void tile_sum(float *d_data, int n, int tile_size)
{
    on_tiles<<<(n + 255) / 256, 256>>>(d_data, n, tile_size);
    CUDA_CHECK(cudaGetLastError());
}
