// Deliberate mistake: a short last run is mirrored as if it were whole, which brings in its
// padding.
// expect: block_reverse wrong_result short_run
#include "groups.h"

static __global__ void reverse_runs(float *d_data, int n)
{
    int first = blockIdx.x * blockDim.x, t = threadIdx.x;
    __shared__ float run[1024];
    run[t] = first + t < n ? d_data[first + t] : 0.0f;
    __syncthreads(); // every element is written before it is read
    if (first + t < n)
        d_data[first + t] = run[blockDim.x - 1 - t]; // the mistake
}

void block_reverse(float *d_data, int n, int block_size)
{
    reverse_runs<<<(n + block_size - 1) / block_size, block_size>>>(d_data, n);
    CUDA_CHECK(cudaGetLastError());
}
