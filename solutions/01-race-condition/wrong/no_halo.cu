// Deliberate mistake: each block takes the ends of its tile for the ends of the input.
// expect: window_sum wrong_result halo_missing
#include "race.h"

enum { THREADS = 256 };

static __global__ void add_windows(const int *d_in, int n, int *d_out)
{
    __shared__ int tile[THREADS + 2];
    int t = threadIdx.x;
    int i = blockIdx.x * THREADS + t;
    tile[t + 1] = i < n ? d_in[i] : 0;
    if (t == 0)
        tile[0] = tile[THREADS + 1] = 0; // the mistake
    __syncthreads();
    if (i < n)
        d_out[i] = tile[t] + tile[t + 1] + tile[t + 2];
}

void window_sum(const int *d_in, int n, int *d_out)
{
    add_windows<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, d_out);
    CUDA_CHECK(cudaGetLastError());
}
