// Deliberate mistake: a thread for each element, though the card cannot hold them all at once.
// expect: grid_broadcast launch too_many_resident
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
    for (int i = thread; i < n; i += gridDim.x * THREADS)
        d_data[i] = published;
}

void grid_broadcast(float *d_data, int n)
{
    int blocks = (n + THREADS - 1) / THREADS; // the mistake
    void *arguments[] = {&d_data, &n};
    CUDA_CHECK(cudaLaunchCooperativeKernel((const void *)broadcast, blocks, THREADS, arguments));
}
