// What the sample solutions are made of. Each file beside this one holds right solutions of one
// timed task, from hopeless to tuned. A solution is a function that starts with SOLUTION(name).
#ifndef PARTS_H
#define PARTS_H

#include "warplab.h"

#include <cooperative_groups.h>
#include <limits.h>
#include <string.h>
#include <vector>

namespace cg = cooperative_groups;

constexpr unsigned ALL_LANES = 0xffffffff;

#define THREAD ((int)(blockIdx.x * blockDim.x + threadIdx.x))
#define THREADS ((int)(gridDim.x * blockDim.x))
#define LANE ((int)(threadIdx.x % 32))
#define WARP ((int)(threadIdx.x / 32))

static __host__ __device__ inline int divide_up(int count, int size)
{
    return (count + size - 1) / size;
}

static inline int multiprocessors()
{
    int count;
    CUDA_CHECK(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0));
    return count;
}

template <typename Kernel>
static int resident_blocks(Kernel kernel, int threads)
{
    int each;
    CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, 0));
    return each * multiprocessors();
}

template <typename T, int N>
struct alignas(N * sizeof(T)) Pack {
    T at[N];
};

// Calls visit(element) for each of a thread's elements. The walks differ in which those are.

// N elements a load, and LOADS loads before the first is used.
template <int N, int LOADS = 1>
struct Striding {
    template <typename T, typename Visit>
    static __device__ void walk(const T *d_in, int n, Visit visit)
    {
        const Pack<T, N> *d_packs = (const Pack<T, N> *)d_in;
        int i = THREAD, packs = n / N;
        for (; LOADS > 1 && i + (LOADS - 1) * THREADS < packs; i += LOADS * THREADS) {
            Pack<T, N> loaded[LOADS];
            for (int load = 0; load < LOADS; load++)
                loaded[load] = d_packs[i + load * THREADS];
            for (int k = 0; k < LOADS * N; k++)
                visit(loaded[k / N].at[k % N]);
        }
        for (; i < packs; i += THREADS) {
            Pack<T, N> pack = d_packs[i];
            for (int k = 0; k < N; k++)
                visit(pack.at[k]);
        }
        if (THREAD < n % N)
            visit(d_in[packs * N + THREAD]);
    }
};

// A block takes ITEMS elements for each thread, so the grid must cover the input.
template <int ITEMS>
struct Tiled {
    template <typename T, typename Visit>
    static __device__ void walk(const T *d_in, int n, Visit visit)
    {
        for (int k = 0; k < ITEMS; k++) {
            int i = (blockIdx.x * ITEMS + k) * blockDim.x + threadIdx.x;
            if (i < n)
                visit(d_in[i]);
        }
    }
};

// A run of neighbouring elements for each thread, so a warp's loads are not coalesced.
struct ThreadRuns {
    template <typename T, typename Visit>
    static __device__ void walk(const T *d_in, int n, Visit visit)
    {
        int run = divide_up(n, THREADS), end = min(n, (THREAD + 1) * run);
        for (int i = THREAD * run; i < end; i++)
            visit(d_in[i]);
    }
};

struct BlockRuns {
    template <typename T, typename Visit>
    static __device__ void walk(const T *d_in, int n, Visit visit)
    {
        int run = divide_up(n, gridDim.x), end = min(n, (int)(blockIdx.x + 1) * run);
        for (int i = blockIdx.x * run + threadIdx.x; i < end; i += blockDim.x)
            visit(d_in[i]);
    }
};

// Finds each index by a 64-bit remainder.
struct Dividing {
    template <typename T, typename Visit>
    static __device__ void walk(const T *d_in, int n, Visit visit)
    {
        for (long long i = THREAD; i < n; i += THREADS)
            visit(d_in[(i + (1LL << 33) / n * n) % n]);
    }
};

// All the lanes call; each gets the sum up to and including its own value.
static __device__ inline unsigned warp_scan(unsigned value)
{
    for (int distance = 1; distance < 32; distance *= 2) {
        unsigned left = __shfl_up_sync(ALL_LANES, value, distance);
        value += LANE >= distance ? left : 0;
    }
    return value;
}

// The same for a block. It may be called again at once.
static __device__ inline unsigned block_scan(unsigned value, unsigned *total)
{
    __shared__ unsigned totals[32];
    value = warp_scan(value);
    if (LANE == 31)
        totals[WARP] = value;
    __syncthreads();
    if (WARP == 0)
        totals[LANE] = warp_scan(LANE < (int)blockDim.x / 32 ? totals[LANE] : 0);
    __syncthreads();
    value += WARP > 0 ? totals[WARP - 1] : 0;
    *total = totals[31];
    __syncthreads();
    return value;
}

#endif
