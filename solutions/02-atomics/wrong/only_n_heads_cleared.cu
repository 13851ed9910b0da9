// Deliberate mistake: at most n heads are set to -1, though there may be more buckets than that.
// expect: chain wrong_result not_cleared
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
    CUDA_CHECK(cudaMemset(d_head, 0xff, min(n, buckets) * sizeof *d_head)); // the mistake
    link_indices<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_keys, n, d_head, d_next);
    CUDA_CHECK(cudaGetLastError());
}
