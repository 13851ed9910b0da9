// Deliberate mistake: no field gets a starting value, so the atomics work on garbage.
// expect: tally wrong_result not_cleared
#include "atomics.h"

enum { THREADS = 256 };

static __global__ void take_in(const int *d_in, int n, Tally *d_out)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i >= n)
        return;
    int value = d_in[i];
    atomicAdd(&d_out->sum, value);
    atomicSub(&d_out->remaining, value < 0);
    atomicMin(&d_out->min, value);
    atomicMax(&d_out->max, value);
    atomicAnd(&d_out->and_bits, value);
    atomicOr(&d_out->or_bits, value);
    atomicXor(&d_out->xor_bits, value);
}

void tally(const int *d_in, int n, Tally *d_out)
{
    take_in<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, d_out);
    CUDA_CHECK(cudaGetLastError());
}
