// Right solutions of float_range.
#include "basics.h"
#include "float_atomics.h"

#include <cooperative_groups.h>
#include <math.h>

#define SOLUTION(name)                                                                             \
    extern "C" void name(const float *d_in, int n, float *d_min, float *d_max, void *d_scratch)

struct Span {
    float low, high;

    static __device__ Span empty()
    {
        return {INFINITY, -INFINITY};
    }

    __device__ void take(float least, float greatest)
    {
        low = fminf(low, least);
        high = fmaxf(high, greatest);
    }

    __device__ void join_warp()
    {
        for (int mask = 16; mask; mask >>= 1)
            take(__shfl_xor_sync(WHOLE_WARP, low, mask), __shfl_xor_sync(WHOLE_WARP, high, mask));
    }

    // Thread 0 has the result.
    __device__ void join_block()
    {
        __shared__ Span warps[32];
        join_warp();
        if (threadIdx.x % 32 == 0)
            warps[threadIdx.x / 32] = *this;
        __syncthreads();
        if (threadIdx.x < 32) {
            *this = threadIdx.x < blockDim.x / 32 ? warps[threadIdx.x] : empty();
            join_warp();
        }
    }
};

__global__ void start_empty(float *low, float *high)
{
    *low = INFINITY;
    *high = -INFINITY;
}

template <bool GREATER>
static __device__ void improve(float *cell, float value)
{
    int seen = *(volatile int *)cell;
    while (GREATER ? value > __int_as_float(seen) : value < __int_as_float(seen)) {
        int before = atomicCAS((int *)cell, seen, __float_as_int(value));
        if (before == seen)
            break;
        seen = before;
    }
}

__global__ void peek_at_both(const float *in, int n, float *low, float *high)
{
    int i = global_id();
    if (i < n) {
        improve<false>(low, in[i]);
        improve<true>(high, in[i]);
    }
}

// Every element reads both results, and swaps only if it is better.
SOLUTION(every_element_peeks)
{
    start_empty<<<1, 1>>>(d_min, d_max);
    peek_at_both<<<ceil_div(n, 512), 512>>>(d_in, n, d_min, d_max);
}

__global__ void swap_in_shared(const float *in, int n, float *low, float *high)
{
    __shared__ float cells[2];
    if (threadIdx.x < 2)
        cells[threadIdx.x] = threadIdx.x ? -INFINITY : INFINITY;
    __syncthreads();
    if (global_id() < n) {
        improve<false>(&cells[0], in[global_id()]);
        improve<true>(&cells[1], in[global_id()]);
    }
    __syncthreads();
    if (threadIdx.x == 0) {
        improve<false>(low, cells[0]);
        improve<true>(high, cells[1]);
    }
}

// One element a thread, with loops of atomicCAS on two cells in shared memory.
SOLUTION(shared_swap_loops)
{
    start_empty<<<1, 1>>>(d_min, d_max);
    swap_in_shared<<<ceil_div(n, 256), 256>>>(d_in, n, d_min, d_max);
}

template <bool GREATER>
__global__ void one_end(const float *in, int n, float *cell)
{
    Span span = Span::empty();
    for (int i = global_id(); i < n; i += grid_size())
        span.take(in[i], in[i]);
    span.join_block();
    if (threadIdx.x == 0)
        improve<GREATER>(cell, GREATER ? span.high : span.low);
}

// One pass for the least, and another for the greatest.
SOLUTION(pass_for_each_end)
{
    int blocks = min(ceil_div(n, 512), 512);
    start_empty<<<1, 1>>>(d_min, d_max);
    one_end<false><<<blocks, 512>>>(d_in, n, d_min);
    one_end<true><<<blocks, 512>>>(d_in, n, d_max);
}

__global__ void tree_of_doubles(const float *in, int n, float *low, float *high)
{
    extern __shared__ double both[];
    int t = threadIdx.x, i = global_id();
    both[2 * t] = both[2 * t + 1] = in[i < n ? i : 0];
    for (int gap = 1; gap < (int)blockDim.x; gap *= 2) {
        __syncthreads();
        if (t % (2 * gap) == 0)
            both[2 * t] = fmin(both[2 * t], both[2 * (t + gap)]);
        __syncthreads();
        if (t % (2 * gap) == 0)
            both[2 * t + 1] = fmax(both[2 * t + 1], both[2 * (t + gap) + 1]);
    }
    if (t == 0) {
        improve<false>(low, (float)both[0]);
        improve<true>(high, (float)both[1]);
    }
}

// A tree of doubles in blocks of 1024, with a remainder and two barriers at each level.
SOLUTION(double_tree)
{
    start_empty<<<1, 1>>>(d_min, d_max);
    tree_of_doubles<<<ceil_div(n, 1024), 1024, 2048 * sizeof(double)>>>(d_in, n, d_min, d_max);
}

__global__ void fold_in_half(float *lows, float *highs, int length)
{
    int i = global_id(), other = i + ceil_div(length, 2);
    if (other < length) {
        lows[i] = fminf(lows[i], lows[other]);
        highs[i] = fmaxf(highs[i], highs[other]);
    }
}

// Copies the input twice, then folds both copies in half, with a launch and a wait each time.
SOLUTION(folds_two_copies)
{
    float *lows = (float *)d_scratch, *highs = lows + n;
    cudaMemcpy(lows, d_in, n * sizeof(float), cudaMemcpyDeviceToDevice);
    cudaMemcpy(highs, d_in, n * sizeof(float), cudaMemcpyDeviceToDevice);
    for (int length = n; length > 1; length = ceil_div(length, 2)) {
        fold_in_half<<<ceil_div(length / 2, 256), 256>>>(lows, highs, length);
        CUDA_CHECK(cudaDeviceSynchronize());
    }
    cudaMemcpy(d_min, lows, sizeof(float), cudaMemcpyDeviceToDevice);
    cudaMemcpy(d_max, highs, sizeof(float), cudaMemcpyDeviceToDevice);
}

__global__ void pairs_together(const float *in, int n, float *low, float *high)
{
    if (global_id() == 0) {
        *low = INFINITY;
        *high = -INFINITY;
    }
    Span span = Span::empty();
    span.take(in[n - 1], in[n - 1]);
    for (int i = global_id(); i < n / 2; i += grid_size()) {
        float2 pair = ((const float2 *)in)[i];
        span.take(fminf(pair.x, pair.y), fmaxf(pair.x, pair.y));
    }
    span.join_block();
    cooperative_groups::this_grid().sync();
    if (threadIdx.x == 0) {
        improve<false>(low, span.low);
        improve<true>(high, span.high);
    }
}

// One cooperative launch that loads float2. After a grid sync, all blocks swap at once.
SOLUTION(cooperative_pairs)
{
    launch_together(pairs_together, ceil_div(n, 1024), 256, d_in, n, d_min, d_max);
}

__global__ void spans_of_tiles(const float *__restrict__ in, int n, Span *spans)
{
    Span span = Span::empty();
    int first = blockIdx.x * 8192;
    if (first + 8192 <= n) {
#pragma unroll
        for (int j = 0; j < 8; j++) {
            float4 v = ((const float4 *)(in + first))[j * 256 + threadIdx.x];
            span.take(fminf(fminf(v.x, v.y), fminf(v.z, v.w)),
                      fmaxf(fmaxf(v.x, v.y), fmaxf(v.z, v.w)));
        }
    } else {
        for (int i = first + threadIdx.x; i < n; i += 256)
            span.take(in[i], in[i]);
    }
    span.join_block();
    if (threadIdx.x == 0)
        spans[blockIdx.x] = span;
}

__global__ void join_spans(const Span *spans, int count, float *low, float *high)
{
    Span span = Span::empty();
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        span.take(spans[i].low, spans[i].high);
    span.join_block();
    if (threadIdx.x == 0) {
        *low = span.low;
        *high = span.high;
    }
}

// Eight unguarded float4 a thread, and a second launch to join the tiles. No atomics.
SOLUTION(whole_tiles)
{
    int tiles = ceil_div(n, 8192);
    spans_of_tiles<<<tiles, 256>>>(d_in, n, (Span *)d_scratch);
    join_spans<<<1, 1024>>>((Span *)d_scratch, tiles, d_min, d_max);
}
