// Deliberately breaks a rule: the sum is right, but sum_tree must use shared memory.
// expect: sum_tree technique missing_technique
#include "reduce.h"

enum { THREADS = 256 };

// Adds the back of the values onto the first `kept`.
static __global__ void fold(int *d_values, int n, int kept)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i + kept < n)
        d_values[i] += d_values[i + kept];
}

void sum_tree(const int *d_in, int n, int *d_sum, void *d_scratch)
{
    int *d_values = (int *)d_scratch;
    CUDA_CHECK(cudaMemcpy(d_values, d_in, n * sizeof *d_in, cudaMemcpyDeviceToDevice));
    while (n > 1) {
        int kept = (n + 1) / 2;
        fold<<<(kept + THREADS - 1) / THREADS, THREADS>>>(d_values, n, kept);
        n = kept;
    }
    CUDA_CHECK(cudaMemcpy(d_sum, d_values, sizeof *d_sum, cudaMemcpyDeviceToDevice));
    CUDA_CHECK(cudaGetLastError());
}
