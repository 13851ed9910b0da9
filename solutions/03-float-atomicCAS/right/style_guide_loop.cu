// In the style of the programming guide's swap loop, with a union to see a float's bits.
#include "float_atomics.h"

union Word {
    float real;
    int bits;
};

__device__ __noinline__ float add_by_swap(float *address, float value)
{
    int *cell = (int *)address;
    Word assumed, wanted, old;
    // A swap of 0 for 0 changes nothing, so it is an atomic read.
    old.bits = atomicCAS(cell, 0, 0);
    do {
        assumed = old;
        wanted.real = __fadd_rn(assumed.real, value);
        old.bits = atomicCAS(cell, assumed.bits, wanted.bits);
    } while (old.bits != assumed.bits);
    return old.real;
}

__global__ void add_kernel(const float *__restrict__ in, int n, float *cell,
                           float *__restrict__ old)
{
    int i = (blockIdx.x * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    if (i < n)
        old[i] = add_by_swap(cell, in[i]);
}

void add_into(const float *d_in, int n, float *d_cell, float *d_old)
{
    add_kernel<<<(n + 127) / 128, dim3(16, 8)>>>(d_in, n, d_cell, d_old);
    CUDA_CHECK(cudaGetLastError());
}
