// In the style of libcu++: cuda::atomic_ref at block and device scope, on a grid of fixed size.
#include "race.h"
#include <cuda/atomic>

__global__ void count_matches(const int *in, int n, int target, int *count)
{
    __shared__ int found;
    if (threadIdx.x == 0)
        found = 0;
    __syncthreads();
    cuda::atomic_ref<int, cuda::thread_scope_block> local(found);
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        if (in[i] == target)
            local.fetch_add(1, cuda::memory_order_relaxed);
    __syncthreads();
    if (threadIdx.x == 0)
        cuda::atomic_ref<int, cuda::thread_scope_device>(*count) += local.load();
}

void count_atomic(const int *d_in, int n, int target, int *d_count)
{
    CUDA_CHECK(cudaMemsetAsync(d_count, 0, sizeof(int)));
    count_matches<<<40, 192>>>(d_in, n, target, d_count);
    CUDA_CHECK(cudaGetLastError());
}
