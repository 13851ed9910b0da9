// Deliberate mistake: the outputs are reset inside the kernel, where another block may be first.
// expect: min_max race global_race
// needs: race-check
#include "topk.h"

#include <limits.h>

enum { THREADS = 256 };

static __global__ void apply(const int *d_in, int n, int *d_min, int *d_max)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i == 0) {
        *d_min = INT_MAX; // the mistake
        *d_max = INT_MIN;
    }
    __syncthreads();
    if (i < n) {
        atomicMin(d_min, d_in[i]);
        atomicMax(d_max, d_in[i]);
    }
}

void min_max(const int *d_in, int n, int *d_min, int *d_max, void *)
{
    apply<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, d_min, d_max);
    CUDA_CHECK(cudaGetLastError());
}
