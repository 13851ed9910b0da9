// In the style of the cooperative groups samples: tiles shuffle, and the device sizes the grid.
#include "reduce.h"
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__device__ long long tile_total(cg::thread_block_tile<32> tile, long long value)
{
    for (int offset = tile.size() / 2; offset > 0; offset /= 2)
        value += tile.shfl_down(value, offset);
    return value;
}

__global__ void sum_kernel(const int *in, int n, unsigned long long *sum)
{
    __shared__ long long totals[32];
    cg::thread_block block = cg::this_thread_block();
    auto tile = cg::tiled_partition<32>(block);
    long long value = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        value += __ldg(in + i);
    value = tile_total(tile, value);
    if (tile.thread_rank() == 0)
        totals[tile.meta_group_rank()] = value;
    cg::sync(block);
    if (tile.meta_group_rank() == 0) {
        bool has = tile.thread_rank() < tile.meta_group_size();
        value = tile_total(tile, has ? totals[tile.thread_rank()] : 0);
        if (tile.thread_rank() == 0)
            atomicAdd(sum, (unsigned long long)value);
    }
}

void sum_shuffle(const int *d_in, int n, long long *d_sum, void *)
{
    int blocks = 0, threads = 0;
    CUDA_CHECK(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, sum_kernel));
    CUDA_CHECK(cudaMemsetAsync(d_sum, 0, sizeof *d_sum));
    sum_kernel<<<blocks, threads>>>(d_in, n, (unsigned long long *)d_sum);
    CUDA_CHECK(cudaGetLastError());
}
