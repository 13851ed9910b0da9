// Lab 08: the baselines that speedups are counted from. min_max does two atomics an element, and
// top_k reads the whole input k times.
#include "topk.h"

#include <limits.h>

enum { BLOCK_THREADS = 256, MAX_PASS_BLOCKS = 1024, WARP_LANES = 32 };

static int blocks_for(int n)
{
    return (n + BLOCK_THREADS - 1) / BLOCK_THREADS;
}

static __global__ void reset_extremes(int *d_min, int *d_max)
{
    *d_min = INT_MAX;
    *d_max = INT_MIN;
}

static __global__ void apply_elements(const int *d_in, int n, int *d_min, int *d_max)
{
    int i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i < n) {
        int value = d_in[i];
        atomicMin(d_min, value);
        atomicMax(d_max, value);
    }
}

void min_max(const int *d_in, int n, int *d_min, int *d_max, void *)
{
    reset_extremes<<<1, 1>>>(d_min, d_max);
    apply_elements<<<blocks_for(n), BLOCK_THREADS>>>(d_in, n, d_min, d_max);
    CUDA_CHECK(cudaGetLastError());
}

// A value above its index. No two elements have one key, so the passes keep duplicates.
typedef unsigned long long Key;

// Raises d_keys[rank] from 0 to the largest key below the one that the last pass found.
static __global__ void find_next_key(const int *d_in, int n, int rank, Key *d_keys)
{
    Key ceiling = rank > 0 ? d_keys[rank - 1] : ULLONG_MAX, best = 0;
    for (int i = blockIdx.x * BLOCK_THREADS + threadIdx.x; i < n; i += gridDim.x * BLOCK_THREADS) {
        Key key = (Key)((long long)d_in[i] - INT_MIN) << 32 | i;
        if (key < ceiling)
            best = max(best, key);
    }
    for (int half = WARP_LANES / 2; half > 0; half /= 2)
        best = max(best, __shfl_down_sync(0xffffffff, best, half));
    if (threadIdx.x % WARP_LANES == 0)
        atomicMax(&d_keys[rank], best);
}

static __global__ void store_values(const Key *d_keys, int *d_top)
{
    d_top[threadIdx.x] = (int)((long long)(d_keys[threadIdx.x] >> 32) + INT_MIN);
}

void top_k(const int *d_in, int n, int k, int *d_top, void *d_scratch)
{
    Key *d_keys = (Key *)d_scratch;
    int blocks = min(blocks_for(n), MAX_PASS_BLOCKS);

    CUDA_CHECK(cudaMemsetAsync(d_keys, 0, k * sizeof *d_keys));
    for (int rank = 0; rank < k; rank++)
        find_next_key<<<blocks, BLOCK_THREADS>>>(d_in, n, rank, d_keys);
    store_values<<<1, k>>>(d_keys, d_top);
    CUDA_CHECK(cudaGetLastError());
}
