// Deliberate mistake: all the passes run in one launch, with a barrier that holds back only a
// block.
// expect: count_passes race global_race
// needs: race-check
#include "race.h"

enum { THREADS = 256 };

static __global__ void write_flags(const int *d_in, int n, int target, int *d_flags)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n)
        d_flags[i] = d_in[i] == target;
}

static __global__ void add_all_halves(int *d_values, int length)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    while (length > 1) {
        int kept = (length + 1) / 2;
        if (i + kept < length)
            d_values[i] += d_values[i + kept];
        __syncthreads(); // the mistake
        length = kept;
    }
}

void count_passes(const int *d_in, int n, int target, int *d_count, void *d_scratch)
{
    int *d_values = (int *)d_scratch;
    int blocks = (n + THREADS - 1) / THREADS;
    write_flags<<<blocks, THREADS>>>(d_in, n, target, d_values);
    add_all_halves<<<blocks, THREADS>>>(d_values, n);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpy(d_count, d_values, sizeof *d_count, cudaMemcpyDeviceToDevice));
}
