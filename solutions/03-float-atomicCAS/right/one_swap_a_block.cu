// Correct: add_into with one CAS loop a block. Its first thread applies the block's elements in
// turn, noting each old value, and publishes only the result. If the swap fails it starts again.
#include "float_atomics.h"

enum { THREADS = 64 };

static __global__ void add_runs(const float *d_in, int n, int *d_bits, float *d_old)
{
    __shared__ float values[THREADS], olds[THREADS];
    int first = blockIdx.x * THREADS, count = min(THREADS, n - first), t = threadIdx.x;
    if (t < count)
        values[t] = d_in[first + t];
    __syncthreads(); // every value is written before thread 0 reads it

    if (t == 0) {
        int found = *(volatile int *)d_bits, guess;
        do {
            guess = found;
            float sum = __int_as_float(guess);
            for (int k = 0; k < count; k++) {
                olds[k] = sum;
                sum += values[k];
            }
            found = atomicCAS(d_bits, guess, __float_as_int(sum));
        } while (found != guess);
    }
    __syncthreads(); // the old values are those of the swap that succeeded
    if (t < count)
        d_old[first + t] = olds[t];
}

void add_into(const float *d_in, int n, float *d_cell, float *d_old)
{
    add_runs<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, (int *)d_cell, d_old);
    CUDA_CHECK(cudaGetLastError());
}
