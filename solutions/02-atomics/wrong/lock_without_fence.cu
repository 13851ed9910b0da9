// Deliberate mistake: a spin lock guards a plain update, with no fence. The lock makes blocks take
// turns, but nothing makes the next holder see what the last one wrote.
// expect: select_above race global_race
// needs: race-check
#include "atomics.h"

enum { THREADS = 1024 };

static __device__ int lock; // 0 when free, as every holder leaves it

static __global__ void append(const int *d_in, int n, int limit, int *d_out, int *d_count)
{
    __shared__ int length, start;
    int i = blockIdx.x * THREADS + threadIdx.x;
    bool keep = i < n && d_in[i] > limit;
    if (threadIdx.x == 0)
        length = 0;
    __syncthreads();
    int slot = keep ? atomicAdd(&length, 1) : 0;
    __syncthreads();
    if (threadIdx.x == 0) {
        while (atomicCAS(&lock, 0, 1) != 0) {
        }
        start = *d_count;
        *d_count = start + length;
        atomicExch(&lock, 0); // the mistake
    }
    __syncthreads();
    if (keep)
        d_out[start + slot] = d_in[i];
}

void select_above(const int *d_in, int n, int limit, int *d_out, int *d_count, void *)
{
    CUDA_CHECK(cudaMemset(d_count, 0, sizeof *d_count));
    append<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_in, n, limit, d_out, d_count);
    CUDA_CHECK(cudaGetLastError());
}
