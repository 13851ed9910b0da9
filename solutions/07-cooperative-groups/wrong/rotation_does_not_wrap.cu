// Deliberate mistake: shuffling down gives a tile's last thread its own value back.
// expect: tile_rotate wrong_result no_wraparound
#include "groups.h"

static __global__ void on_tiles(float *d_data, int n, int tile_size)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = i < n ? d_data[i] : 0.0f;
    value = __shfl_down_sync(0xffffffff, value, 1, tile_size); // the mistake
    if (i < n)
        d_data[i] = value;
}

void tile_rotate(float *d_data, int n, int tile_size)
{
    on_tiles<<<(n + 255) / 256, 256>>>(d_data, n, tile_size);
    CUDA_CHECK(cudaGetLastError());
}
