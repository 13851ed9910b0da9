// Deliberate mistake: the sums are right, but come straight from global memory.
// expect: window_sum technique missing_technique
#include "race.h"

enum { THREADS = 256 };

static __global__ void add_windows(const int *d_in, int n, int *d_out)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n)
        d_out[i] = (i > 0 ? d_in[i - 1] : 0) + d_in[i] + (i + 1 < n ? d_in[i + 1] : 0);
}

void window_sum(const int *d_in, int n, int *d_out)
{
    add_windows<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, d_out);
    CUDA_CHECK(cudaGetLastError());
}
