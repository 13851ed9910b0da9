// Deliberate mistake: every thread reads element 0 itself, so the grid never has to wait.
// expect: grid_broadcast technique missing_technique
#include "groups.h"

enum { THREADS = 256 };

static __global__ void broadcast(float *d_data, int n)
{
    int thread = blockIdx.x * THREADS + threadIdx.x;
    for (int i = thread + 1; i < n; i += gridDim.x * THREADS)
        d_data[i] = d_data[0]; // the mistake
}

void grid_broadcast(float *d_data, int n)
{
    int blocks = min((n + THREADS - 1) / THREADS, 4); // any card holds that many
    void *arguments[] = {&d_data, &n};
    CUDA_CHECK(cudaLaunchCooperativeKernel((const void *)broadcast, blocks, THREADS, arguments));
}
