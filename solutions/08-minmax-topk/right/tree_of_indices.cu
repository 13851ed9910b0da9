// Correct: arg_max with no atomics. A tree in shared memory passes on indices alone and looks their
// values up. The blocks' winners wait in a __device__ array.
#include "topk.h"

enum { THREADS = 128 };

static __device__ int block_winners[THREADS];

static __device__ int better(const int *d_in, int a, int b)
{
    return d_in[a] > d_in[b] || (d_in[a] == d_in[b] && a < b) ? a : b;
}

// All threads call; thread 0 stores the best of their indices.
static __device__ void store_best(const int *d_in, int index, int *d_out)
{
    __shared__ int indices[THREADS];
    int t = threadIdx.x;
    indices[t] = index;
    for (int half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads(); // the back half is written before it is read
        if (t < half)
            indices[t] = better(d_in, indices[t], indices[t + half]);
    }
    if (t == 0)
        *d_out = indices[0];
}

static __global__ void search_blocks(const int *d_in, int n)
{
    int best = 0; // a real candidate, so it is safe for a thread with no element too
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS)
        best = better(d_in, best, i);
    store_best(d_in, best, &block_winners[blockIdx.x]);
}

static __global__ void search_winners(const int *d_in, int blocks, int *d_index)
{
    store_best(d_in, block_winners[threadIdx.x % blocks], d_index);
}

void arg_max(const int *d_in, int n, int *d_index, void *)
{
    int blocks = min((n + THREADS - 1) / THREADS, THREADS);
    search_blocks<<<blocks, THREADS>>>(d_in, n);
    search_winners<<<1, THREADS>>>(d_in, blocks, d_index);
    CUDA_CHECK(cudaGetLastError());
}
