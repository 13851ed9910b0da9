// Right solutions of min_max.
#include "basics.h"
#include "topk.h"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

#define SOLUTION(name)                                                                             \
    extern "C" void name(const int *d_in, int n, int *d_min, int *d_max, void *d_scratch)

__global__ void reset(int *lowest, int *highest)
{
    *lowest = INT_MAX;
    *highest = INT_MIN;
}

static __device__ void warp_reports(int lo, int hi, int *lowest, int *highest)
{
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    lo = cg::reduce(warp, lo, cg::less<int>());
    hi = cg::reduce(warp, hi, cg::greater<int>());
    if (warp.thread_rank() == 0) {
        atomicMin(lowest, lo);
        atomicMax(highest, hi);
    }
}

// Every thread gets the block's least as x, and its greatest as y.
static __device__ int2 block_ends(int lo, int hi)
{
    __shared__ int2 ends;
    if (threadIdx.x == 0)
        ends = {INT_MAX, INT_MIN};
    __syncthreads();
    warp_reports(lo, hi, &ends.x, &ends.y);
    __syncthreads();
    return ends;
}

static __device__ void block_reports(int lo, int hi, int *lowest, int *highest)
{
    int2 ends = block_ends(lo, hi);
    if (threadIdx.x == 0) {
        atomicMin(lowest, ends.x);
        atomicMax(highest, ends.y);
    }
}

__global__ void clamped_vectors(const int *__restrict__ in, int n, int *lowest, int *highest)
{
    int lo = in[max(0, n - 1 - (int)threadIdx.x % 4)], hi = lo;
    if (n >= 4) {
#pragma unroll
        for (int j = 0; j < 4; j++) {
            int i = (blockIdx.x * 4 + j) * 512 + threadIdx.x;
            int4 v = ((const int4 *)in)[min(i, n / 4 - 1)];
            lo = min(lo, min(min(v.x, v.y), min(v.z, v.w)));
            hi = max(hi, max(max(v.x, v.y), max(v.z, v.w)));
        }
    }
    block_reports(lo, hi, lowest, highest);
}

// Four int4 a thread. An index past the end is clamped, since a repeat changes nothing.
SOLUTION(clamped_indices)
{
    reset<<<1, 1>>>(d_min, d_max);
    clamped_vectors<<<ceil_div(n, 8192), 512>>>(d_in, n, d_min, d_max);
}

__global__ void from_both_ends(const int *in, int n, int *lowest, int *highest)
{
    int lo = INT_MAX, hi = INT_MIN;
    for (int i = global_id(); i < ceil_div(n, 2); i += grid_size()) {
        int a = in[i], b = in[n - 1 - i];
        if (a < b) {
            lo = min(lo, a);
            hi = max(hi, b);
        } else {
            lo = min(lo, b);
            hi = max(hi, a);
        }
    }
    warp_reports(lo, hi, lowest, highest);
}

// Three comparisons for two elements, taken from opposite ends. Each warp reports by itself.
SOLUTION(opposite_ends)
{
    reset<<<1, 1>>>(d_min, d_max);
    from_both_ends<<<min(6 * sm_count(), ceil_div(n, 1024)), 192>>>(d_in, n, d_min, d_max);
}

__global__ void one_each(const int *in, int n, int *lowest, int *highest)
{
    int value = in[min(global_id(), n - 1)];
    warp_reports(value, value, lowest, highest);
}

// One element a thread in blocks of one warp, and two global atomics for each.
SOLUTION(blocks_of_32)
{
    reset<<<1, 1>>>(d_min, d_max);
    one_each<<<ceil_div(n, 32), 32>>>(d_in, n, d_min, d_max);
}

__global__ void keep_in_global(const int *in, int n, int2 *slots)
{
    int2 *mine = slots + global_id();
    *mine = {INT_MAX, INT_MIN};
    for (int i = global_id(); i < n; i += grid_size()) {
        if (in[i] < mine->x)
            mine->x = in[i];
        if (in[i] > mine->y)
            mine->y = in[i];
    }
}

__global__ void join_slots(const int2 *slots, int count, int *lowest, int *highest)
{
    int lo = INT_MAX, hi = INT_MIN;
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
        lo = min(lo, slots[i].x);
        hi = max(hi, slots[i].y);
    }
    int2 ends = block_ends(lo, hi);
    if (threadIdx.x == 0) {
        *lowest = ends.x;
        *highest = ends.y;
    }
}

// Each thread keeps its extremes in global memory, and one block joins them all.
SOLUTION(slots_in_global_memory)
{
    int blocks = min(256, ceil_div(n, 1024));
    keep_in_global<<<blocks, 256>>>(d_in, n, (int2 *)d_scratch);
    join_slots<<<1, 256>>>((int2 *)d_scratch, blocks * 256, d_min, d_max);
}

__global__ void ends_of_blocks(const int *in, int n, int2 *slots)
{
    int lo = INT_MAX, hi = INT_MIN;
    for (int i = global_id(); i < n; i += grid_size()) {
        lo = min(lo, in[i]);
        hi = max(hi, in[i]);
    }
    int2 ends = block_ends(lo, hi);
    if (threadIdx.x == 0)
        slots[blockIdx.x] = ends;
}

// Fetches the results of 32 pieces one by one, and joins them on the host.
SOLUTION(fetches_each_piece)
{
    int piece = max(4096, ceil_div(n, 32)), lo = INT_MAX, hi = INT_MIN;
    for (int first = 0; first < n; first += piece) {
        int2 slots[64];
        int length = min(piece, n - first), blocks = min(64, ceil_div(length, 2048));
        ends_of_blocks<<<blocks, 1024>>>(d_in + first, length, (int2 *)d_scratch);
        cudaMemcpy(slots, d_scratch, blocks * sizeof(int2), cudaMemcpyDeviceToHost);
        for (int b = 0; b < blocks; b++) {
            lo = min(lo, slots[b].x);
            hi = max(hi, slots[b].y);
        }
    }
    cudaMemcpy(d_min, &lo, sizeof lo, cudaMemcpyHostToDevice);
    cudaMemcpy(d_max, &hi, sizeof hi, cudaMemcpyHostToDevice);
}

__global__ void sort_tile(const int *in, int n, int *lowest, int *highest)
{
    __shared__ int tile[128];
    int t = threadIdx.x;
    for (int j = t; j < 128; j += 64)
        tile[j] = in[min((int)blockIdx.x * 128 + j, n - 1)];
    __syncthreads();
    for (int round = 0; round < 128; round++) {
        int left = 2 * t + round % 2;
        if (left < 127 && tile[left] > tile[left + 1]) {
            int larger = tile[left];
            tile[left] = tile[left + 1];
            tile[left + 1] = larger;
        }
        __syncthreads();
    }
    if (t == 0) {
        atomicMin(lowest, tile[0]);
        atomicMax(highest, tile[127]);
    }
}

// Sorts each tile by odd and even swaps, only to take its first and last elements.
SOLUTION(sorts_tiles)
{
    reset<<<1, 1>>>(d_min, d_max);
    sort_tile<<<ceil_div(n, 128), 64>>>(d_in, n, d_min, d_max);
}

__global__ void stage_rows(const int *in, int n, int *lowest, int *highest)
{
    __shared__ int rows[128][64];
    for (int j = threadIdx.x; j < 8192; j += 128)
        rows[j / 64][j % 64] = in[min((int)blockIdx.x * 8192 + j, n - 1)];
    __syncthreads();
    int lo = INT_MAX, hi = INT_MIN;
    for (int j = 0; j < 64; j++) {
        lo = min(lo, rows[threadIdx.x][j]);
        hi = max(hi, rows[threadIdx.x][j]);
    }
    block_reports(lo, hi, lowest, highest);
}

// Copies 32 KB to shared memory, where each thread reads a row, in the same banks as the others.
SOLUTION(staged_rows)
{
    reset<<<1, 1>>>(d_min, d_max);
    stage_rows<<<ceil_div(n, 8192), 128>>>(d_in, n, d_min, d_max);
}
