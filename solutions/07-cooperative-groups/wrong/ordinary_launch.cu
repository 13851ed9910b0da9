// Deliberate mistake: a kernel that syncs its grid is launched in the ordinary way.
// expect: grid_broadcast crash kernel_trap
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
    int blocks = min((n + THREADS - 1) / THREADS, 4); // any card holds that many
    broadcast<<<blocks, THREADS>>>(d_data, n);        // the mistake
    CUDA_CHECK(cudaGetLastError());
}
