// Deliberate mistake: the launches are cooperative, but there is one for each step.
// expect: smooth technique not_one_cooperative_launch
#include "groups.h"

enum { THREADS = 256, BLOCKS = 4 }; // any card holds that many

static __global__ void take_step(float *d_data, int n, const float *d_before)
{
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += BLOCKS * THREADS)
        d_data[i] = (d_before[i] + d_before[(i + 1) % n]) * 0.5f;
}

void smooth(float *d_data, int n, int steps, void *d_scratch)
{
    void *arguments[] = {&d_data, &n, &d_scratch};
    for (int step = 0; step < steps; step++) { // the mistake
        CUDA_CHECK(cudaMemcpyAsync(d_scratch, d_data, n * sizeof(float), cudaMemcpyDeviceToDevice));
        CUDA_CHECK(
            cudaLaunchCooperativeKernel((const void *)take_step, BLOCKS, THREADS, arguments));
    }
}
