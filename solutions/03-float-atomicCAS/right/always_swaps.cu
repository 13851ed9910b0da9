// Correct: the textbook loop, with no early exit and no plain read, since its first guess is zero.
// Small blocks take the elements from the back, several to a thread.
#include "float_atomics.h"

enum { THREADS = 48, BLOCKS = 5 };
enum Operation { MAXIMUM, MINIMUM, SUM };

static __device__ float update(Operation operation, unsigned *bits, float value)
{
    unsigned found = 0, guess;
    do {
        guess = found;
        float old = __uint_as_float(guess);
        float wanted = operation == SUM       ? old + value
                       : operation == MAXIMUM ? fmaxf(old, value)
                                              : fminf(old, value);
        found = atomicCAS(bits, guess, __float_as_uint(wanted));
    } while (found != guess);
    return __uint_as_float(found);
}

static __global__ void apply(Operation operation, const float *d_in, int n, float *d_cell,
                             float *d_old)
{
    for (int i = n - 1 - (int)(blockIdx.x * THREADS + threadIdx.x); i >= 0; i -= BLOCKS * THREADS)
        d_old[i] = update(operation, (unsigned *)d_cell, d_in[i]);
}

void max_into(const float *d_in, int n, float *d_cell, float *d_old)
{
    apply<<<BLOCKS, THREADS>>>(MAXIMUM, d_in, n, d_cell, d_old);
    CUDA_CHECK(cudaGetLastError());
}

void min_into(const float *d_in, int n, float *d_cell, float *d_old)
{
    apply<<<BLOCKS, THREADS>>>(MINIMUM, d_in, n, d_cell, d_old);
    CUDA_CHECK(cudaGetLastError());
}

void add_into(const float *d_in, int n, float *d_cell, float *d_old)
{
    apply<<<BLOCKS, THREADS>>>(SUM, d_in, n, d_cell, d_old);
    CUDA_CHECK(cudaGetLastError());
}
