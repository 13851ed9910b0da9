// In the style of modern C++: one compare-and-swap loop, which takes its operation as a lambda.
#include "float_atomics.h"

template <class Op>
__device__ float fetch_update(float *cell, Op op)
{
    auto *bits = reinterpret_cast<unsigned *>(cell);
    // Any first guess will do, since a failed swap returns the truth.
    for (unsigned guess = 0;;) {
        unsigned seen = atomicCAS(bits, guess, __float_as_uint(op(__uint_as_float(guess))));
        if (seen == guess)
            return __uint_as_float(seen);
        guess = seen;
    }
}

template <bool Greatest>
__global__ void extreme(const float *in, int n, float *cell, float *old)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
        const float x = in[i];
        old[i] = fetch_update(cell, [x](float c) { return Greatest ? fmaxf(c, x) : fminf(c, x); });
    }
}

void max_into(const float *d_in, int n, float *d_cell, float *d_old)
{
    extreme<true><<<8, 64>>>(d_in, n, d_cell, d_old);
    CUDA_CHECK(cudaGetLastError());
}

void min_into(const float *d_in, int n, float *d_cell, float *d_old)
{
    extreme<false><<<8, 64>>>(d_in, n, d_cell, d_old);
    CUDA_CHECK(cudaGetLastError());
}
