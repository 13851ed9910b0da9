// Correct: min_max by cuda::atomic_ref, starting from element 0. arg_max finds the maximum with it,
// and in a later launch the lowest index that holds that value.
#include "topk.h"

#include <cuda/atomic>

enum { THREADS = 96, MAX_BLOCKS = 200 };

typedef cuda::atomic_ref<int, cuda::thread_scope_device> AtomicInt;

static int blocks_for(int n)
{
    return min((n + THREADS - 1) / THREADS, MAX_BLOCKS);
}

static __global__ void widen(const int *d_in, int n, int *d_min, int *d_max)
{
    int low = d_in[0], high = low;
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS) {
        low = min(low, d_in[i]);
        high = max(high, d_in[i]);
    }
    AtomicInt(*d_min).fetch_min(low, cuda::memory_order_relaxed);
    AtomicInt(*d_max).fetch_max(high, cuda::memory_order_relaxed);
}

void min_max(const int *d_in, int n, int *d_min, int *d_max, void *)
{
    CUDA_CHECK(cudaMemcpyAsync(d_min, d_in, sizeof(int), cudaMemcpyDeviceToDevice));
    CUDA_CHECK(cudaMemcpyAsync(d_max, d_in, sizeof(int), cudaMemcpyDeviceToDevice));
    widen<<<blocks_for(n), THREADS>>>(d_in, n, d_min, d_max);
    CUDA_CHECK(cudaGetLastError());
}

static __global__ void find_first(const int *d_in, int n, const int *d_max, int *d_index)
{
    int largest = *d_max;
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS)
        if (d_in[i] == largest) {
            AtomicInt(*d_index).fetch_min(i, cuda::memory_order_relaxed);
            return;
        }
}

void arg_max(const int *d_in, int n, int *d_index, void *d_scratch)
{
    int *d_min = (int *)d_scratch, *d_max = d_min + 1;
    min_max(d_in, n, d_min, d_max, NULL);
    CUDA_CHECK(cudaMemsetAsync(d_index, 0x7f, sizeof(int))); // 0x7f7f7f7f is above any index
    find_first<<<blocks_for(n), THREADS>>>(d_in, n, d_max, d_index);
    CUDA_CHECK(cudaGetLastError());
}
