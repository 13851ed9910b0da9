// Deliberate mistake: each block leaves its sum in its first element. The sum is right, but the
// input is destroyed.
// expect: sum_tree wrong_result input_modified
#include "reduce.h"

enum { THREADS = 256 };

static __global__ void sum_blocks(int *d_values, int n, int spacing)
{
    __shared__ int partial[THREADS];
    int t = threadIdx.x;
    int i = blockIdx.x * THREADS + t;
    partial[t] = i < n ? d_values[i * spacing] : 0;
    for (int half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (t < half)
            partial[t] += partial[t + half];
    }
    if (t == 0)
        d_values[i * spacing] = partial[0];
}

void sum_tree(const int *d_in, int n, int *d_sum, void *)
{
    int *d_values = (int *)d_in; // the mistake
    for (long long spacing = 1; n > 1; spacing *= THREADS) {
        int blocks = (n + THREADS - 1) / THREADS;
        sum_blocks<<<blocks, THREADS>>>(d_values, n, (int)spacing);
        n = blocks;
    }
    CUDA_CHECK(cudaMemcpy(d_sum, d_values, sizeof *d_sum, cudaMemcpyDeviceToDevice));
    CUDA_CHECK(cudaGetLastError());
}
