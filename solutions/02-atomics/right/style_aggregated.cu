// In the style of warp-aggregated atomics: a coalesced group's leader reserves room for them all.
#include "atomics.h"
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

__device__ int reserve(int *counter)
{
    cg::coalesced_group active = cg::coalesced_threads();
    int first = 0;
    if (active.thread_rank() == 0)
        first = atomicAdd(counter, (int)active.size());
    return active.shfl(first, 0) + active.thread_rank();
}

__global__ void filter(const int *in, int n, int limit, int *out, int *count)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        if (in[i] > limit)
            out[reserve(count)] = in[i];
}

void select_above(const int *d_in, int n, int limit, int *d_out, int *d_count, void *)
{
    CUDA_CHECK(cudaMemset(d_count, 0, sizeof(int)));
    filter<<<min((n + 255) / 256, 120), 256>>>(d_in, n, limit, d_out, d_count);
    CUDA_CHECK(cudaGetLastError());
}
