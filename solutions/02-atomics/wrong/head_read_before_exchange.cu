// Deliberate mistake: the old head comes from a read of its own, so several threads get the same.
// expect: chain wrong_result updates_lost
#include "atomics.h"

enum { THREADS = 256 };

static __global__ void link_indices(const int *d_keys, int n, int *d_head, int *d_next)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n) {
        d_next[i] = d_head[d_keys[i]]; // the mistake
        atomicExch(&d_head[d_keys[i]], i);
    }
}

void chain(const int *d_keys, int n, int buckets, int *d_head, int *d_next)
{
    CUDA_CHECK(cudaMemset(d_head, 0xff, buckets * sizeof *d_head));
    link_indices<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_keys, n, d_head, d_next);
    CUDA_CHECK(cudaGetLastError());
}
