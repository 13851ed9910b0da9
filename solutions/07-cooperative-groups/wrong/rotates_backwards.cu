// Deliberate mistake: each thread fetches from the one before it. A tile of 2 hides that.
// expect: tile_rotate wrong_result wrong_direction
#include "groups.h"

static __global__ void on_tiles(float *d_data, int n, int tile_size)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = i < n ? d_data[i] : 0.0f;
    int source = (threadIdx.x + tile_size - 1) % tile_size; // the mistake
    value = __shfl_sync(0xffffffff, value, source, tile_size);
    if (i < n)
        d_data[i] = value;
}

void tile_rotate(float *d_data, int n, int tile_size)
{
    on_tiles<<<(n + 255) / 256, 256>>>(d_data, n, tile_size);
    CUDA_CHECK(cudaGetLastError());
}
