// Deliberate mistake: the values travel through shared memory, where the task is about shuffles.
// expect: tile_rotate technique missing_technique
#include "groups.h"

static __global__ void on_tiles(float *d_data, int n, int tile_size)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = i < n ? d_data[i] : 0.0f;
    __shared__ float values[256]; // the mistake
    int rank = threadIdx.x % tile_size;
    values[threadIdx.x] = value;
    __syncthreads(); // every value is written before it is read
    value = values[threadIdx.x - rank + (rank + 1) % tile_size];
    if (i < n)
        d_data[i] = value;
}

void tile_rotate(float *d_data, int n, int tile_size)
{
    on_tiles<<<(n + 255) / 256, 256>>>(d_data, n, tile_size);
    CUDA_CHECK(cudaGetLastError());
}
