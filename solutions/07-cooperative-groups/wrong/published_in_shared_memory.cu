// Deliberate mistake: each block publishes its own first element, where only it can see it.
// expect: grid_broadcast wrong_result each_block_alone
#include "groups.h"

#include <cooperative_groups.h>

namespace cg = cooperative_groups;

enum { THREADS = 256 };

static __global__ void broadcast(float *d_data, int n)
{
    int thread = blockIdx.x * THREADS + threadIdx.x;
    __shared__ float published; // the mistake
    if (threadIdx.x == 0)
        published = d_data[thread];
    cg::this_grid().sync(); // the value is published before it is read
    for (int i = thread; i < n; i += gridDim.x * THREADS)
        d_data[i] = published;
}

void grid_broadcast(float *d_data, int n)
{
    int blocks = min((n + THREADS - 1) / THREADS, 4); // any card holds that many
    void *arguments[] = {&d_data, &n};
    CUDA_CHECK(cudaLaunchCooperativeKernel((const void *)broadcast, blocks, THREADS, arguments));
}
