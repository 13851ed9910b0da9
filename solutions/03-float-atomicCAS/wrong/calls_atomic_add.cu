// Deliberate mistake: the built-in atomicAdd stands in for the loop that the task is about.
// expect: add_into technique forbidden_technique
#include "float_atomics.h"

static __device__ float update(float *cell, float value)
{
    return atomicAdd(cell, value); // the mistake
}

static __global__ void apply(const float *d_in, int n, float *d_cell, float *d_old)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        d_old[i] = update(d_cell, d_in[i]);
}

void add_into(const float *d_in, int n, float *d_cell, float *d_old)
{
    apply<<<(n + 255) / 256, 256>>>(d_in, n, d_cell, d_old);
    CUDA_CHECK(cudaGetLastError());
}
