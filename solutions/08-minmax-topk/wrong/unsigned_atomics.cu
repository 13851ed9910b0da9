// Deliberate mistake: the atomics are the unsigned ones, to which -1 is the largest value.
// expect: min_max wrong_result compared_unsigned
#include "topk.h"

enum { THREADS = 256 };

static __global__ void reset(int *d_min, int *d_max)
{
    *d_min = -1;
    *d_max = 0;
}

static __global__ void apply(const int *d_in, int n, int *d_min, int *d_max)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n) {
        atomicMin((unsigned *)d_min, (unsigned)d_in[i]); // the mistake
        atomicMax((unsigned *)d_max, (unsigned)d_in[i]);
    }
}

void min_max(const int *d_in, int n, int *d_min, int *d_max, void *)
{
    reset<<<1, 1>>>(d_min, d_max);
    apply<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, d_min, d_max);
    CUDA_CHECK(cudaGetLastError());
}
