// Deliberate mistake: nothing stops a warp from overwriting what another has yet to read.
// expect: block_reverse race global_race
// needs: race-check
#include "groups.h"

static __global__ void reverse_runs(float *d_data, int n)
{
    int first = blockIdx.x * blockDim.x, t = threadIdx.x;
    int length = min((int)blockDim.x, n - first);
    if (t < length)
        d_data[first + t] = d_data[first + length - 1 - t]; // the mistake
}

void block_reverse(float *d_data, int n, int block_size)
{
    reverse_runs<<<(n + block_size - 1) / block_size, block_size>>>(d_data, n);
    CUDA_CHECK(cudaGetLastError());
}
