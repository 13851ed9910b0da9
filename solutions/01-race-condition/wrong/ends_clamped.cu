// Deliberate mistake: an index beyond an end is clamped, so the end's element is added twice.
// expect: window_sum wrong_result ends_not_zero
#include "race.h"

enum { THREADS = 256 };

static __global__ void add_windows(const int *d_in, int n, int *d_out)
{
    __shared__ int tile[THREADS + 2];
    int t = threadIdx.x;
    int i = blockIdx.x * THREADS + t;
    for (int cell = t; cell < THREADS + 2; cell += THREADS)
        tile[cell] = d_in[min(max(i - t + cell - 1, 0), n - 1)]; // the mistake
    __syncthreads();
    if (i < n)
        d_out[i] = tile[t] + tile[t + 1] + tile[t + 2];
}

void window_sum(const int *d_in, int n, int *d_out)
{
    add_windows<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, d_out);
    CUDA_CHECK(cudaGetLastError());
}
