// Shared by the solutions in these folders. All are model-written. Those in aside/ test the speed
// model, and must not be used to develop it.
#ifndef BASICS_H
#define BASICS_H

#include "warplab.h"

#include <limits.h>

constexpr unsigned WHOLE_WARP = 0xffffffff;

static inline __host__ __device__ int ceil_div(int a, int b)
{
    return (a + b - 1) / b;
}

static inline __device__ int global_id()
{
    return blockIdx.x * blockDim.x + threadIdx.x;
}

static inline __device__ int grid_size()
{
    return gridDim.x * blockDim.x;
}

static inline int sm_count()
{
    int device, count;
    CUDA_CHECK(cudaGetDevice(&device));
    CUDA_CHECK(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, device));
    return count;
}

// Every lane gets the sum.
template <typename T>
static __device__ T warp_total(T value)
{
    for (int mask = 16; mask > 0; mask /= 2)
        value += __shfl_xor_sync(WHOLE_WARP, value, mask);
    return value;
}

// A cooperative launch of `wanted` blocks, or of as many as the card holds.
template <typename... Arguments>
static void launch_together(void (*kernel)(Arguments...), int wanted, int threads,
                            Arguments... arguments)
{
    int per_sm;
    CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&per_sm, kernel, threads, 0));
    void *pointers[] = {&arguments...};
    CUDA_CHECK(cudaLaunchCooperativeKernel((const void *)kernel, min(wanted, per_sm * sm_count()),
                                           threads, pointers));
}

#endif
