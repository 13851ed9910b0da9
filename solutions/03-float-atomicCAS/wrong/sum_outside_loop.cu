// Deliberate mistake: the sum is worked out once, so a retry stores a stale one.
// expect: add_into wrong_result impossible_old_value|lost_update
#include "float_atomics.h"

static __device__ float update(float *cell, float value)
{
    int found = *(int *)cell, guess;
    int wanted = __float_as_int(__int_as_float(found) + value); // the mistake
    do {
        guess = found;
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
