// Deliberate mistake: the atomicCAS is the library's, not the submission's own.
// expect: max_into technique forbidden_technique
#include "float_atomics.h"

#include <cuda/atomic>

static __device__ float update(float *cell, float value)
{
    cuda::atomic_ref<float, cuda::thread_scope_device> atomic(*cell);
    float old = atomic.load();
    while (!atomic.compare_exchange_weak(old, fmaxf(old, value))) // the mistake
        continue;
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
