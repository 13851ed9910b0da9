// Right solutions of scan_fast.
#include "basics.h"
#include "scan.h"

#include <cooperative_groups.h>

#define SOLUTION(name)                                                                             \
    extern "C" void name(const unsigned *d_in, int n, unsigned *d_out, void *d_scratch)

static __device__ unsigned warp_inclusive(unsigned value)
{
    for (unsigned gap = 1; gap < 32; gap *= 2) {
        unsigned left = __shfl_up_sync(WHOLE_WARP, value, gap);
        if (threadIdx.x % 32 >= gap)
            value += left;
    }
    return value;
}

static __device__ unsigned block_exclusive(unsigned value, unsigned &total)
{
    __shared__ unsigned warps[32];
    unsigned lane = threadIdx.x % 32, through_me = warp_inclusive(value);
    if (lane == 31)
        warps[threadIdx.x / 32] = through_me;
    __syncthreads();
    unsigned of_warp = lane < blockDim.x / 32 ? warps[lane] : 0, through = warp_inclusive(of_warp);
    __syncthreads();
    total = __shfl_sync(WHOLE_WARP, through, 31);
    return __shfl_sync(WHOLE_WARP, through - of_warp, threadIdx.x / 32) + through_me - value;
}

// One block scans a run, a block's width at a time. It may do so in place.
static __device__ void scan_run(const unsigned *in, int first, int end, unsigned carry,
                                unsigned *out)
{
    for (; first < end; first += blockDim.x) {
        int i = first + threadIdx.x;
        unsigned total, before = block_exclusive(i < end ? in[i] : 0, total);
        if (i < end)
            out[i] = carry + before;
        carry += total;
    }
}

__global__ void scan_totals(unsigned *totals, int count)
{
    scan_run(totals, 0, count, 0, totals);
}

__global__ void add_offsets(unsigned *out, int n, int tile, const unsigned *offsets)
{
    int i = global_id();
    if (i < n)
        out[i] += offsets[i / tile];
}

static void finish_tiles(unsigned *d_out, int n, int tile, void *d_totals)
{
    scan_totals<<<1, 1024>>>((unsigned *)d_totals, ceil_div(n, tile));
    add_offsets<<<ceil_div(n, 256), 256>>>(d_out, n, tile, (unsigned *)d_totals);
}

__global__ void doubling_step(const unsigned *from, int n, int gap, unsigned *to)
{
    for (int i = global_id(); i < n; i += grid_size())
        to[i] = from[i] + (i >= gap ? from[i - gap] : 0);
}

// Hillis and Steele's scan in global memory, with a copy back after each step.
SOLUTION(global_steps_with_copies)
{
    cudaMemset(d_out, 0, sizeof(unsigned));
    cudaMemcpy(d_out + 1, d_in, (n - 1) * sizeof(unsigned), cudaMemcpyDeviceToDevice);
    for (int gap = 1; gap < n; gap *= 2) {
        doubling_step<<<min(4096, ceil_div(n, 256)), 256>>>(d_out, n, gap, (unsigned *)d_scratch);
        cudaMemcpy(d_out, d_scratch, n * sizeof(unsigned), cudaMemcpyDeviceToDevice);
    }
}

template <bool UP>
__global__ void sweep(unsigned *tree, int pairs, int gap)
{
    if (global_id() >= pairs)
        return;
    int right = (global_id() + 1) * 2 * gap - 1;
    unsigned left = tree[right - gap];
    if (!UP)
        tree[right - gap] = tree[right];
    tree[right] += left;
}

// Blelloch's scan in global memory, with a launch for each level up and down.
SOLUTION(global_sweeps)
{
    unsigned *tree = (unsigned *)d_scratch;
    int size = 1;
    while (size < n)
        size *= 2;
    cudaMemcpy(tree, d_in, n * sizeof *tree, cudaMemcpyDeviceToDevice);
    cudaMemset(tree + n, 0, (size - n) * sizeof *tree);
    for (int pairs = size / 2; pairs >= 1; pairs /= 2)
        sweep<true><<<ceil_div(pairs, 256), 256>>>(tree, pairs, size / pairs / 2);
    cudaMemset(tree + size - 1, 0, sizeof *tree);
    for (int pairs = 1; pairs < size; pairs *= 2)
        sweep<false><<<ceil_div(pairs, 256), 256>>>(tree, pairs, size / pairs / 2);
    cudaMemcpy(d_out, tree, n * sizeof *tree, cudaMemcpyDeviceToDevice);
}

__global__ void total_of_rows(const unsigned *in, int n, unsigned *totals)
{
    int row = global_id() / 32, end = min(n, (row + 1) * 2048);
    unsigned sum = 0;
    for (int i = row * 2048 + threadIdx.x % 32; i < end; i += 32)
        sum += in[i];
    sum = warp_total(sum);
    if (threadIdx.x % 32 == 0)
        totals[row] = sum;
}

__global__ void scan_rows(const unsigned *in, int n, const unsigned *offsets, unsigned *out)
{
    int row = global_id() / 32, end = min(n, (row + 1) * 2048);
    unsigned carry = offsets[row];
    for (int first = row * 2048; first < end; first += 32) {
        int i = first + threadIdx.x % 32;
        unsigned value = i < end ? in[i] : 0, through = warp_inclusive(value);
        if (i < end)
            out[i] = carry + through - value;
        carry += __shfl_sync(WHOLE_WARP, through, 31);
    }
}

// A warp adds a row of 2048, and later scans it 32 at a time. The rows need no barrier.
SOLUTION(rows_of_warps)
{
    unsigned *totals = (unsigned *)d_scratch;
    int blocks = ceil_div(n, 4 * 2048);
    total_of_rows<<<blocks, 128>>>(d_in, n, totals);
    scan_totals<<<1, 1024>>>(totals, 4 * blocks);
    scan_rows<<<blocks, 128>>>(d_in, n, totals, d_out);
}

__global__ void rake(const unsigned *in, int n, unsigned *out, unsigned *totals)
{
    __shared__ unsigned tile[128 * 32];
    int first = blockIdx.x * 4096;
    for (int j = threadIdx.x; j < 4096; j += 128)
        tile[j] = first + j < n ? in[first + j] : 0;
    __syncthreads();
    unsigned *mine = tile + 32 * threadIdx.x, sum = 0, total;
    for (int j = 0; j < 32; j++)
        sum += mine[j];
    sum = block_exclusive(sum, total);
    for (int j = 0; j < 32; j++) {
        unsigned value = mine[j];
        mine[j] = sum;
        sum += value;
    }
    __syncthreads();
    for (int j = threadIdx.x; j < 4096 && first + j < n; j += 128)
        out[first + j] = tile[j];
    if (threadIdx.x == 0)
        totals[blockIdx.x] = total;
}

// A thread scans 32 neighbours in shared memory with no padding, so the lanes share their banks.
SOLUTION(unpadded_raking)
{
    rake<<<ceil_div(n, 4096), 128>>>(d_in, n, d_out, (unsigned *)d_scratch);
    finish_tiles(d_out, n, 4096, d_scratch);
}

__global__ void add_all_before(const unsigned *in, int n, unsigned *out, unsigned *totals)
{
    __shared__ unsigned tile[512];
    int i = global_id();
    tile[threadIdx.x] = i < n ? in[i] : 0;
    __syncthreads();
    unsigned sum = 0;
    for (unsigned j = 0; j < threadIdx.x; j++)
        sum += tile[j];
    if (i < n)
        out[i] = sum;
    if (threadIdx.x == 511)
        totals[blockIdx.x] = sum + tile[511];
}

// Each thread adds all the earlier elements of its tile by itself.
SOLUTION(quadratic_tiles)
{
    add_all_before<<<ceil_div(n, 512), 512>>>(d_in, n, d_out, (unsigned *)d_scratch);
    finish_tiles(d_out, n, 512, d_scratch);
}

static __device__ unsigned sum_of_run(const unsigned *in, int first, int end)
{
    unsigned sum = 0, total;
    for (int i = first + threadIdx.x; i < end; i += blockDim.x)
        sum += in[i];
    block_exclusive(sum, total);
    return total;
}

__global__ void scan_together(const unsigned *in, int n, unsigned *out, unsigned *totals)
{
    int share = ceil_div(n, grid_size()) * blockDim.x;
    int first = blockIdx.x * share, end = min(n, first + share);
    unsigned total = sum_of_run(in, first, end);
    if (threadIdx.x == 0)
        totals[blockIdx.x] = total;
    cooperative_groups::this_grid().sync();
    scan_run(in, first, end, sum_of_run(totals, 0, blockIdx.x), out);
}

// One cooperative launch: a block adds its share, waits for the grid, and scans its share.
SOLUTION(cooperative_shares)
{
    launch_together(scan_together, ceil_div(n, 2048), 512, d_in, n, d_out, (unsigned *)d_scratch);
}

__global__ void scan_piece(const unsigned *in, int first, int end, unsigned *out)
{
    unsigned carry = first > 0 ? out[first - 1] + in[first - 1] : 0;
    int mine = first + blockIdx.x * 1024;
    scan_run(in, mine, min(end, mine + 1024), carry + sum_of_run(in, first, mine), out);
}

// A launch for each 32,768 elements. A block adds all that lies before it in that piece.
SOLUTION(piece_after_piece)
{
    for (int first = 0; first < n; first += 32768) {
        int end = min(n, first + 32768);
        scan_piece<<<ceil_div(end - first, 1024), 1024>>>(d_in, first, end, d_out);
    }
}

static __device__ uint4 load_four(const unsigned *in, int i, int n)
{
    if (i + 4 <= n)
        return *(const uint4 *)(in + i);
    return {i < n ? in[i] : 0, i + 1 < n ? in[i + 1] : 0, i + 2 < n ? in[i + 2] : 0, 0};
}

__global__ void total_of_shares(const unsigned *in, int n, int share, unsigned *totals)
{
    unsigned sum = 0, total;
    for (int j = 4 * threadIdx.x; j < share; j += 1024) {
        uint4 v = load_four(in, blockIdx.x * share + j, n);
        sum += v.x + v.y + v.z + v.w;
    }
    block_exclusive(sum, total);
    if (threadIdx.x == 0)
        totals[blockIdx.x] = total;
}

__global__ void scan_shares(const unsigned *in, int n, int share, const unsigned *totals,
                            unsigned *out)
{
    unsigned carry = sum_of_run(totals, 0, blockIdx.x), total;
    for (int j = 4 * threadIdx.x; j < share; j += 1024) {
        int i = blockIdx.x * share + j;
        uint4 v = load_four(in, i, n);
        unsigned s = carry + block_exclusive(v.x + v.y + v.z + v.w, total);
        if (i + 4 <= n)
            *(uint4 *)(out + i) = {s, s + v.x, s + v.x + v.y, s + v.x + v.y + v.z};
        else
            for (; i < n; s += in[i++])
                out[i] = s;
        carry += total;
    }
}

// Two launches over at most 1024 shares, by uint4. Each block adds the totals before its own.
SOLUTION(two_passes_of_vectors)
{
    int share = max(2, ceil_div(n, 1024 * 1024)) * 1024, blocks = ceil_div(n, share);
    total_of_shares<<<blocks, 256>>>(d_in, n, share, (unsigned *)d_scratch);
    scan_shares<<<blocks, 256>>>(d_in, n, share, (unsigned *)d_scratch, d_out);
}
