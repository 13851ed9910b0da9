// Deliberate mistake: the floats' bits are compared as ints, which puts -2 above -1.
// expect: max_into wrong_result bits_compared
#include "float_atomics.h"

static __device__ float update(float *cell, float value)
{
    int found = *(int *)cell, guess;
    do {
        guess = found;
        int wanted = max(guess, __float_as_int(value)); // the mistake
        found = atomicCAS((int *)cell, guess, wanted);
    } while (found != guess);
    return __int_as_float(guess);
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
