// Deliberate mistake: every tile takes its first element, whichever lane was asked for.
// expect: tile_broadcast wrong_result wrong_lane
#include "groups.h"

static __global__ void on_tiles(float *d_data, int n, int tile_size, int lane)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = i < n ? d_data[i] : 0.0f;
    value = __shfl_sync(0xffffffff, value, 0, tile_size); // the mistake
    if (i < n)
        d_data[i] = value;
}

void tile_broadcast(float *d_data, int n, int tile_size, int lane)
{
    on_tiles<<<(n + 255) / 256, 256>>>(d_data, n, tile_size, lane);
    CUDA_CHECK(cudaGetLastError());
}
