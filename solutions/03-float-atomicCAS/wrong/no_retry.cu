// Deliberate mistake: one atomicCAS, whose failure goes unnoticed.
// expect: max_into wrong_result lost_update
#include "float_atomics.h"

static __device__ float update(float *cell, float value)
{
    float old = *cell;
    atomicCAS((int *)cell, __float_as_int(old), __float_as_int(fmaxf(old, value))); // the mistake
    return old;
}

static __global__ void apply(const float *d_in, int n, float *d_cell, float *d_old)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        d_old[i] = update(d_cell, d_in[i]);
}

void max_into(const float *d_in, int n, float *d_cell, float *d_old)
{
    apply<<<(n + 255) / 256, 256>>>(d_in, n, d_cell, d_old);
    CUDA_CHECK(cudaGetLastError());
}
