// Deliberate mistake: one block with a thread for each element. A block has at most 1024, and
// nothing here asks whether the launch failed.
// expect: count_atomic launch bad_configuration
#include "race.h"

static __global__ void count_matches(const int *d_in, int n, int target, int *d_count)
{
    int i = threadIdx.x;
    if (i < n && d_in[i] == target)
        atomicAdd(d_count, 1);
}

void count_atomic(const int *d_in, int n, int target, int *d_count)
{
    CUDA_CHECK(cudaMemset(d_count, 0, sizeof *d_count));
    count_matches<<<1, n>>>(d_in, n, target, d_count); // the mistake
}
