// Deliberate mistake: the half rounds down, so a pass over an odd length loses its last value.
// A million matches come out as 524,288.
// expect: count_passes wrong_result tail_dropped
#include "race.h"

enum { THREADS = 256 };

static __global__ void write_flags(const int *d_in, int n, int target, int *d_flags)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n)
        d_flags[i] = d_in[i] == target;
}

static __global__ void add_halves(int *d_values, int half)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < half)
        d_values[i] += d_values[i + half];
}

void count_passes(const int *d_in, int n, int target, int *d_count, void *d_scratch)
{
    int *d_values = (int *)d_scratch;
    write_flags<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, target, d_values);
    for (int half = n / 2; half > 0; half /= 2) // the mistake
        add_halves<<<(half + THREADS - 1) / THREADS, THREADS>>>(d_values, half);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpy(d_count, d_values, sizeof *d_count, cudaMemcpyDeviceToDevice));
}
