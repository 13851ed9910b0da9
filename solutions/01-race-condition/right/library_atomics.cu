// Correct: count_atomic with cuda::atomic_ref and a counter for each block, and count_fast with a
// counting barrier and a total in a __device__ variable, which a second kernel hands over.
#include "race.h"

#include <cuda/atomic>

enum { THREADS = 192, MAX_BLOCKS = 500 };

template <cuda::thread_scope Scope>
static __device__ void add(int &total, int amount)
{
    cuda::atomic_ref<int, Scope>(total).fetch_add(amount, cuda::memory_order_relaxed);
}

static int blocks_for(int n)
{
    return min((n + THREADS - 1) / THREADS, MAX_BLOCKS);
}

static __global__ void count_by_block(const int *d_in, int n, int target, int *d_count)
{
    __shared__ int block_count;
    if (threadIdx.x == 0)
        block_count = 0;
    __syncthreads(); // or the clearing could wipe out a match
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS)
        if (d_in[i] == target)
            add<cuda::thread_scope_block>(block_count, 1);
    __syncthreads(); // or thread 0 could read the count while others still add
    if (threadIdx.x == 0)
        add<cuda::thread_scope_device>(*d_count, block_count);
}

void count_atomic(const int *d_in, int n, int target, int *d_count)
{
    const int zero = 0;
    CUDA_CHECK(cudaMemcpy(d_count, &zero, sizeof zero, cudaMemcpyHostToDevice));
    count_by_block<<<blocks_for(n), THREADS>>>(d_in, n, target, d_count);
    CUDA_CHECK(cudaGetLastError());
}

static __device__ int grid_count;

static __global__ void count_at_barriers(const int *d_in, int n, int target)
{
    int count = 0;
    for (int first = blockIdx.x * THREADS; first < n; first += gridDim.x * THREADS) {
        int i = first + threadIdx.x;
        count += __syncthreads_count(i < n && d_in[i] == target);
    }
    if (threadIdx.x == 0)
        add<cuda::thread_scope_device>(grid_count, count);
}

static __global__ void hand_over(int *d_count)
{
    *d_count = grid_count;
}

void count_fast(const int *d_in, int n, int target, int *d_count, void *)
{
    const int zero = 0;
    CUDA_CHECK(cudaMemcpyToSymbol(grid_count, &zero, sizeof zero));
    count_at_barriers<<<blocks_for(n), THREADS>>>(d_in, n, target);
    CUDA_CHECK(cudaGetLastError());
    hand_over<<<1, 1>>>(d_count);
    CUDA_CHECK(cudaGetLastError());
}
