// Deliberate mistake: the grid is kept small, but each thread still takes one element.
// expect: grid_broadcast wrong_result tail_dropped
#include "groups.h"

#include <cooperative_groups.h>

namespace cg = cooperative_groups;

enum { THREADS = 256 };

static __device__ float published;

static __global__ void broadcast(float *d_data, int n)
{
    int thread = blockIdx.x * THREADS + threadIdx.x;
    if (thread == 0)
        published = d_data[0];
    cg::this_grid().sync(); // the value is published before it is read
    if (thread < n)         // the mistake
        d_data[thread] = published;
}

void grid_broadcast(float *d_data, int n)
{
    int blocks = min((n + THREADS - 1) / THREADS, 4); // any card holds that many
    void *arguments[] = {&d_data, &n};
    CUDA_CHECK(cudaLaunchCooperativeKernel((const void *)broadcast, blocks, THREADS, arguments));
}
