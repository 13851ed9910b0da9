// In the style of generic group code: a functor works on whichever tile a switch instantiates.
#include "groups.h"
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

struct Sum {
    template <class Tile>
    __device__ float operator()(const Tile &tile, float x) const
    {
        for (unsigned step = 1; step < tile.size(); step *= 2)
            x += tile.shfl_xor(x, step);
        return x;
    }
};

struct Rotate {
    template <class Tile>
    __device__ float operator()(const Tile &tile, float x) const
    {
        float next = tile.shfl_down(x, 1), first = tile.shfl(x, 0);
        return tile.thread_rank() + 1 == tile.size() ? first : next;
    }
};

struct Broadcast {
    int lane;
    template <class Tile>
    __device__ float operator()(const Tile &tile, float x) const
    {
        return tile.shfl(x, lane);
    }
};

template <unsigned Size, class F>
__global__ void each_tile(float *data, int n, F f)
{
    auto tile = cg::tiled_partition<Size>(cg::this_thread_block());
    // Size divides n, so the threads of a tile leave the loop together.
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        data[i] = f(tile, data[i]);
}

template <class F>
static void dispatch(float *data, int n, int size, F f)
{
    switch (size) {
    case 2: each_tile<2><<<30, 96>>>(data, n, f); break;
    case 4: each_tile<4><<<30, 96>>>(data, n, f); break;
    case 8: each_tile<8><<<30, 96>>>(data, n, f); break;
    case 16: each_tile<16><<<30, 96>>>(data, n, f); break;
    case 32: each_tile<32><<<30, 96>>>(data, n, f); break;
    }
    CUDA_CHECK(cudaGetLastError());
}

void tile_sum(float *d_data, int n, int tile_size)
{
    dispatch(d_data, n, tile_size, Sum{});
}

void tile_rotate(float *d_data, int n, int tile_size)
{
    dispatch(d_data, n, tile_size, Rotate{});
}

void tile_broadcast(float *d_data, int n, int tile_size, int lane)
{
    dispatch(d_data, n, tile_size, Broadcast{lane});
}
