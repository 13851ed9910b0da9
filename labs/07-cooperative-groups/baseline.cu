// Lab 07: the baseline that the speedup of smooth is counted from. One launch a step, so that the
// end of each kernel is the barrier. Its results are right, but as a submission it breaks the rule.
// expect: smooth technique not_one_cooperative_launch
#include "groups.h"

enum { BLOCK_THREADS = 256 };

static __global__ void smooth_once(const float *d_from, int n, float *d_to)
{
    int i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i < n)
        d_to[i] = (d_from[i] + d_from[i + 1 < n ? i + 1 : 0]) * 0.5f;
}

static void launch_steps(float *d_data, int n, int steps, float *d_spare, cudaStream_t stream)
{
    float *d_buffers[] = {d_data, d_spare};
    int blocks = (n + BLOCK_THREADS - 1) / BLOCK_THREADS;
    for (int step = 0; step < steps; step++)
        smooth_once<<<blocks, BLOCK_THREADS, 0, stream>>>(d_buffers[step % 2], n,
                                                          d_buffers[1 - step % 2]);
    CUDA_CHECK(cudaGetLastError());
    if (steps % 2)
        CUDA_CHECK(
            cudaMemcpyAsync(d_data, d_spare, n * sizeof(float), cudaMemcpyDeviceToDevice, stream));
}

void smooth(float *d_data, int n, int steps, void *d_scratch)
{
    launch_steps(d_data, n, steps, (float *)d_scratch, 0);
}
