// Deliberate mistake: the heads start at 0, so every list leads on to index 0.
// expect: chain wrong_result wrong_start
#include "atomics.h"

enum { THREADS = 256 };

static __global__ void link_indices(const int *d_keys, int n, int *d_head, int *d_next)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n)
        d_next[i] = atomicExch(&d_head[d_keys[i]], i);
}

void chain(const int *d_keys, int n, int buckets, int *d_head, int *d_next)
{
    CUDA_CHECK(cudaMemset(d_head, 0, buckets * sizeof *d_head)); // the mistake
    link_indices<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_keys, n, d_head, d_next);
    CUDA_CHECK(cudaGetLastError());
}
