// Deliberate mistake: cudaMemset gives starting values near the ends of the range, not at them.
// expect: min_max wrong_result memset_sentinel
#include "topk.h"

#include <limits.h>

enum { THREADS = 256 };

static __global__ void apply(const int *d_in, int n, int *d_min, int *d_max)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n) {
        atomicMin(d_min, d_in[i]);
        atomicMax(d_max, d_in[i]);
    }
}

void min_max(const int *d_in, int n, int *d_min, int *d_max, void *)
{
    CUDA_CHECK(cudaMemset(d_min, 0x7f, sizeof(int))); // the mistake: below INT_MAX
    CUDA_CHECK(cudaMemset(d_max, 0x80, sizeof(int))); // and above INT_MIN
    apply<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, d_min, d_max);
    CUDA_CHECK(cudaGetLastError());
}
