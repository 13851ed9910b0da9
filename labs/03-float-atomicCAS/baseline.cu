// Lab 03: the baseline that the speedup of float_range is counted from. Every element goes through
// a CAS loop on each output: correct, but all the threads of the card queue at two addresses.
#include "float_atomics.h"

enum { BLOCK_THREADS = 256 };

static __global__ void start_range(float *d_min, float *d_max)
{
    *d_min = INFINITY;
    *d_max = -INFINITY;
}

// Retries until the cell holds `value` or something beyond it. A NaN is never beyond anything.
static __device__ void push_outwards(float *cell, float value, bool upwards)
{
    int guess = *(int *)cell;
    while (upwards ? value > __int_as_float(guess) : value < __int_as_float(guess)) {
        int found = atomicCAS((int *)cell, guess, __float_as_int(value));
        if (found == guess)
            break;
        guess = found;
    }
}

static __global__ void widen_range(const float *d_in, int n, float *d_min, float *d_max)
{
    int i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i < n) {
        push_outwards(d_min, d_in[i], false);
        push_outwards(d_max, d_in[i], true);
    }
}

void float_range(const float *d_in, int n, float *d_min, float *d_max, void *)
{
    start_range<<<1, 1>>>(d_min, d_max);
    CUDA_CHECK(cudaGetLastError());
    widen_range<<<(n + BLOCK_THREADS - 1) / BLOCK_THREADS, BLOCK_THREADS>>>(d_in, n, d_min, d_max);
    CUDA_CHECK(cudaGetLastError());
}
