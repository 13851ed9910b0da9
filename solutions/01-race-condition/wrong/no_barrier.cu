// Deliberate mistake: no barrier between writing the tile and reading it, as in the skeleton.
// expect: window_sum race shared_race
// needs: race-check
#include "race.h"

enum { THREADS = 256 };

static __global__ void add_windows(const int *d_in, int n, int *d_out)
{
    __shared__ int tile[THREADS + 2];
    int t = threadIdx.x;
    int i = blockIdx.x * THREADS + t;
    tile[t + 1] = i < n ? d_in[i] : 0;
    if (t == 0) {
        tile[0] = i > 0 ? d_in[i - 1] : 0;
        tile[THREADS + 1] = i + THREADS < n ? d_in[i + THREADS] : 0;
    }
    if (i < n)
        d_out[i] = tile[t] + tile[t + 1] + tile[t + 2];
}

void window_sum(const int *d_in, int n, int *d_out)
{
    add_windows<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, d_out);
    CUDA_CHECK(cudaGetLastError());
}
