// Deliberate mistake: the loop compares floats, so with a NaN in the cell it never sees success.
// expect: add_into timeout time_limit|instruction_budget
#include "float_atomics.h"

// Well past the time limit. Killing the worker may not stop a kernel at once, so this one gives up
// by itself and frees the card.
static const long long GIVE_UP_TICKS = 40000000000;

static __device__ float update(float *cell, float value)
{
    long long begun = clock64();
    float found = *cell, guess;
    do {
        guess = found;
        found = __int_as_float(
            atomicCAS((int *)cell, __float_as_int(guess), __float_as_int(guess + value)));
    } while (found != guess && clock64() - begun < GIVE_UP_TICKS); // the mistake: != on floats
    return guess;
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
