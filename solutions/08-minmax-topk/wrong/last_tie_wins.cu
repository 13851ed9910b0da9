// Deliberate mistake: the key holds the index as it is, so of equal values the highest index wins.
// expect: arg_max wrong_result later_tie
#include "topk.h"

enum { THREADS = 256 };

typedef unsigned long long Key;

static __global__ void compete(const int *d_in, int n, Key *d_best)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n)
        atomicMax(d_best, (Key)(d_in[i] ^ 0x80000000u) << 32 | i); // the mistake
}

static __global__ void unpack(const Key *d_best, int *d_index)
{
    *d_index = (int)*d_best;
}

void arg_max(const int *d_in, int n, int *d_index, void *d_scratch)
{
    Key *d_best = (Key *)d_scratch;
    CUDA_CHECK(cudaMemset(d_best, 0, sizeof *d_best));
    compete<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, d_best);
    unpack<<<1, 1>>>(d_best, d_index);
    CUDA_CHECK(cudaGetLastError());
}
