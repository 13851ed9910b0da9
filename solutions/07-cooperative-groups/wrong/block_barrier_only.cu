// Deliberate mistake: only the block waits between steps, though it reads the next block's element.
// expect: smooth race global_race
// needs: race-check
#include "groups.h"

#include <cooperative_groups.h>

namespace cg = cooperative_groups;

enum { THREADS = 256 };

static __global__ void take_steps(float *d_data, int n, int steps, float *d_spare)
{
    int thread = blockIdx.x * THREADS + threadIdx.x, threads = gridDim.x * THREADS;
    float *d_buffers[] = {d_data, d_spare};
    for (int step = 0; step < steps; step++) {
        const float *d_from = d_buffers[step % 2];
        for (int i = thread; i < n; i += threads)
            d_buffers[1 - step % 2][i] = (d_from[i] + d_from[(i + 1) % n]) * 0.5f;
        cg::this_thread_block().sync(); // the mistake
    }
    if (steps % 2)
        for (int i = thread; i < n; i += threads)
            d_data[i] = d_spare[i];
}

void smooth(float *d_data, int n, int steps, void *d_scratch)
{
    int blocks = min((n + THREADS - 1) / THREADS, 4); // any card holds that many
    void *arguments[] = {&d_data, &n, &steps, &d_scratch};
    CUDA_CHECK(cudaLaunchCooperativeKernel((const void *)take_steps, blocks, THREADS, arguments));
}
