// In the style of CUDA by Example: each block adds its share under a spin lock, here with fences.
#include "race.h"

struct Lock {
    int *mutex;
    __device__ void lock()
    {
        while (atomicCAS(mutex, 0, 1) != 0) {
        }
        __threadfence();
    }
    __device__ void unlock()
    {
        __threadfence();
        atomicExch(mutex, 0);
    }
};

__global__ void count_locked(Lock lock, const int *in, int n, int target, int *count)
{
    int total = 0;
    for (int base = blockIdx.x * blockDim.x; base < n; base += gridDim.x * blockDim.x) {
        int i = base + threadIdx.x;
        total += __syncthreads_count(i < n && in[i] == target);
    }
    if (threadIdx.x == 0) {
        lock.lock();
        *count += total;
        lock.unlock();
    }
}

void count_fast(const int *d_in, int n, int target, int *d_count, void *)
{
    Lock lock;
    int zero = 0;
    CUDA_CHECK(cudaMalloc(&lock.mutex, sizeof(int)));
    CUDA_CHECK(cudaMemcpy(lock.mutex, &zero, sizeof(int), cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy(d_count, &zero, sizeof(int), cudaMemcpyHostToDevice));
    count_locked<<<min(32, (n + 255) / 256), 256>>>(lock, d_in, n, target, d_count);
    CUDA_CHECK(cudaDeviceSynchronize());
    CUDA_CHECK(cudaFree(lock.mutex));
}
