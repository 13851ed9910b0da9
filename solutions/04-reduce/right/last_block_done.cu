// Correct: sum_shuffle and sum_fast from one template and one launch. Blocks leave their totals in
// a __device__ array, and whichever finishes last adds them up and resets the counter.
#include "reduce.h"

enum { THREADS = 128, WARPS = THREADS / 32, MAX_BLOCKS = 600 };

static __device__ unsigned blocks_done;
template <typename Sum>
static __device__ Sum block_totals[MAX_BLOCKS];

// All threads call, and all get the total.
template <typename Sum>
static __device__ Sum block_sum(Sum value)
{
    __shared__ Sum warp_totals[WARPS];
    for (int bit = 1; bit < 32; bit *= 2)
        value += __shfl_xor_sync(0xffffffff, value, bit);
    if (threadIdx.x % 32 == 0)
        warp_totals[threadIdx.x / 32] = value;
    __syncthreads(); // every warp's total is written before it is read

    Sum total = 0;
    for (int warp = 0; warp < WARPS; warp++)
        total += warp_totals[warp];
    return total;
}

template <typename Sum, typename In, typename Out>
static __global__ void sum_all(const In *d_in, int n, Out *d_out)
{
    __shared__ bool is_last;
    Sum sum = 0;
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS)
        sum += d_in[i];
    sum = block_sum(sum);

    volatile Sum *totals = block_totals<Sum>;
    if (threadIdx.x == 0) {
        totals[blockIdx.x] = sum;
        __threadfence(); // the total is visible before the count that announces it
        is_last = atomicAdd(&blocks_done, 1) == gridDim.x - 1;
    }
    __syncthreads(); // is_last is written, and block_sum's shared memory is free again
    if (!is_last)
        return;

    sum = 0;
    for (unsigned block = threadIdx.x; block < gridDim.x; block += THREADS)
        sum += totals[block];
    sum = block_sum(sum);
    if (threadIdx.x == 0) {
        *d_out = (Out)sum;
        blocks_done = 0;
    }
}

template <typename Sum, typename In, typename Out>
static void launch(const In *d_in, int n, Out *d_out)
{
    sum_all<Sum><<<min((n + THREADS - 1) / THREADS, MAX_BLOCKS), THREADS>>>(d_in, n, d_out);
    CUDA_CHECK(cudaGetLastError());
}

void sum_shuffle(const int *d_in, int n, long long *d_sum, void *)
{
    launch<long long>(d_in, n, d_sum);
}

void sum_fast(const float *d_in, int n, float *d_sum, void *)
{
    launch<double>(d_in, n, d_sum);
}
