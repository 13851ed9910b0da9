// Deliberate mistake: a cast stands where __float_as_int should, so the cell is given an int.
// expect: add_into wrong_result converted_by_value
#include "float_atomics.h"

static __device__ float update(float *cell, float value)
{
    int found = *(int *)cell, guess;
    do {
        guess = found;
        int wanted = (int)(__int_as_float(guess) + value); // the mistake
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

void add_into(const float *d_in, int n, float *d_cell, float *d_old)
{
    apply<<<(n + 255) / 256, 256>>>(d_in, n, d_cell, d_old);
    CUDA_CHECK(cudaGetLastError());
}
