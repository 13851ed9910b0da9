// Deliberate mistake: a tile's sum is the difference of two sums that run to the end of the warp,
// and in a partly filled warp those take in lanes that have returned.
// expect: tile_sum uninitialized exited_lane
// needs: race-check
#include "groups.h"

static __global__ void on_tiles(float *d_data, int n, int tile_size)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = i < n ? d_data[i] : 0.0f;
    if (i >= n)
        return; // the mistake
    int lane = threadIdx.x % 32, first = lane - lane % tile_size;
    for (int distance = 1; distance < 32; distance *= 2) {
        float later = __shfl_down_sync(0xffffffff, value, distance);
        if (lane + distance < 32)
            value += later;
    }
    float after = __shfl_sync(0xffffffff, value, first + tile_size);
    value = __shfl_sync(0xffffffff, value, first) - (first + tile_size < 32 ? after : 0.0f);
    if (i < n)
        d_data[i] = value;
}

void tile_sum(float *d_data, int n, int tile_size)
{
    on_tiles<<<(n + 255) / 256, 256>>>(d_data, n, tile_size);
    CUDA_CHECK(cudaGetLastError());
}
