// Deliberate mistake: the shuffle has no width, so `lane` counts from the start of the warp.
// expect: tile_broadcast wrong_result wrong_tile_size
#include "groups.h"

static __global__ void on_tiles(float *d_data, int n, int tile_size, int lane)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = i < n ? d_data[i] : 0.0f;
    value = __shfl_sync(0xffffffff, value, lane); // the mistake
    if (i < n)
        d_data[i] = value;
}

void tile_broadcast(float *d_data, int n, int tile_size, int lane)
{
    on_tiles<<<(n + 255) / 256, 256>>>(d_data, n, tile_size, lane);
    CUDA_CHECK(cudaGetLastError());
}
