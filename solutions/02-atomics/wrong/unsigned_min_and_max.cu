// Deliberate mistake: the unsigned atomicMin and atomicMax, to which -1 is greater than 1.
// expect: tally wrong_result wrong_signedness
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
    atomicMin((unsigned *)&d_out->min, value); // the mistake
    atomicMax((unsigned *)&d_out->max, value);
    atomicAnd(&d_out->and_bits, value);
    atomicOr(&d_out->or_bits, value);
    atomicXor(&d_out->xor_bits, value);
}

void tally(const int *d_in, int n, Tally *d_out)
{
    Tally start = {0, n, -1, 0, ~0u, 0, 0};
    CUDA_CHECK(cudaMemcpy(d_out, &start, sizeof start, cudaMemcpyHostToDevice));
    take_in<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, d_out);
    CUDA_CHECK(cudaGetLastError());
}
