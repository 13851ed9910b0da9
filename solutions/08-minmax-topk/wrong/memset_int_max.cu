// Deliberate mistake: cudaMemset is asked for INT_MAX. It repeats the lowest byte, which gives -1.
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
    CUDA_CHECK(cudaMemset(d_min, INT_MAX, sizeof(int))); // the mistake
    CUDA_CHECK(cudaMemcpy(d_max, d_in, sizeof(int), cudaMemcpyDeviceToDevice));
    apply<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, d_min, d_max);
    CUDA_CHECK(cudaGetLastError());
}
