// Correct: the first four tasks with no cooperative groups. A reversal is swaps of pairs, which
// need no barrier, and a tile is a shuffle's width, which may be a run-time value.
#include "groups.h"

enum { THREADS = 96, MAX_BLOCKS = 500 };
enum Operation { SUM, ROTATE, BROADCAST };

static int blocks_for(int n)
{
    return min((n + THREADS - 1) / THREADS, MAX_BLOCKS);
}

static __global__ void swap_pairs(float *d_data, int n, int size)
{
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS) {
        int mirror = min(i - i % size + size, n) - 1 - i % size;
        if (i < mirror) {
            float value = d_data[i];
            d_data[i] = d_data[mirror];
            d_data[mirror] = value;
        }
    }
}

void block_reverse(float *d_data, int n, int block_size)
{
    swap_pairs<<<blocks_for(n), THREADS>>>(d_data, n, block_size);
    CUDA_CHECK(cudaGetLastError());
}

// Whole blocks go round the loop together, so every shuffle has all its lanes.
static __global__ void on_tiles(Operation operation, float *d_data, int n, int width, int lane)
{
    for (int first = blockIdx.x * THREADS; first < n; first += gridDim.x * THREADS) {
        int i = first + threadIdx.x;
        float value = i < n ? d_data[i] : 0.0f;
        for (int half = width / 2; operation == SUM && half > 0; half /= 2)
            value += __shfl_down_sync(0xffffffff, value, half, width);
        value = __shfl_sync(0xffffffff, value, operation == ROTATE ? (i + 1) % width : lane, width);
        if (i < n)
            d_data[i] = value;
    }
}

static void launch(Operation operation, float *d_data, int n, int width, int lane)
{
    on_tiles<<<blocks_for(n), THREADS>>>(operation, d_data, n, width, lane);
    CUDA_CHECK(cudaGetLastError());
}

void tile_sum(float *d_data, int n, int tile_size)
{
    launch(SUM, d_data, n, tile_size, 0);
}

void tile_rotate(float *d_data, int n, int tile_size)
{
    launch(ROTATE, d_data, n, tile_size, 0);
}

void tile_broadcast(float *d_data, int n, int tile_size, int lane)
{
    launch(BROADCAST, d_data, n, tile_size, lane);
}
