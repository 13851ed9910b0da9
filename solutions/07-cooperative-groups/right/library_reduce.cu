// Correct: tile_sum by cg::reduce, in doubles, with a template that finds the tile's size.
#include "groups.h"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

enum { THREADS = 64 };

template <int SIZE>
static __global__ void sum_tiles(float *d_data, int n)
{
    auto tile = cg::tiled_partition<SIZE>(cg::this_thread_block());
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n)
        d_data[i] = (float)cg::reduce(tile, (double)d_data[i], cg::plus<double>());
}

template <int SIZE>
static void launch(float *d_data, int n, int tile_size)
{
    if (tile_size == SIZE)
        sum_tiles<SIZE><<<(n + THREADS - 1) / THREADS, THREADS>>>(d_data, n);
    else if constexpr (SIZE > 2)
        launch<SIZE / 2>(d_data, n, tile_size);
}

void tile_sum(float *d_data, int n, int tile_size)
{
    launch<32>(d_data, n, tile_size);
    CUDA_CHECK(cudaGetLastError());
}
