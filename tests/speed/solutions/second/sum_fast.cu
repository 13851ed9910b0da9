// Right solutions of sum_fast.
#include "basics.h"
#include "reduce.h"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

#define SOLUTION(name) extern "C" void name(const float *d_in, int n, float *d_sum, void *d_scratch)

// The block's size is a power of two. Every thread gets the sum.
static __device__ float tree_sum(float mine)
{
    __shared__ float cells[1024];
    cells[threadIdx.x] = mine;
    __syncthreads();
    for (unsigned half = blockDim.x / 2; half > 0; half >>= 1) {
        if (threadIdx.x < half)
            cells[threadIdx.x] += cells[threadIdx.x + half];
        __syncthreads();
    }
    return cells[0];
}

__global__ void kahan(const float *in, int n, float *sums)
{
    float sum = 0, lost = 0;
    for (size_t i = global_id(); i < (size_t)n; i += grid_size()) {
        float term = in[i] - lost, next = sum + term;
        lost = (next - sum) - term;
        sum = next;
    }
    sum = tree_sum(sum);
    if (threadIdx.x == 0)
        sums[blockIdx.x] = sum;
}

static void add_partial_sums(const void *d_sums, int count, float *d_sum)
{
    kahan<<<1, 512>>>((const float *)d_sums, count, d_sum);
}

// Kahan's compensated sum, in 120 blocks of 512.
SOLUTION(compensated)
{
    kahan<<<120, 512>>>(d_in, n, (float *)d_scratch);
    add_partial_sums(d_scratch, 120, d_sum);
}

__global__ void swap_doubles(const float *in, int n, unsigned long long *total)
{
    double sum = 0;
    for (int i = global_id(); i < n; i += grid_size())
        sum += in[i];
    sum = warp_total(sum);
    if (threadIdx.x % 32 != 0)
        return;
    unsigned long long old = 0, assumed;
    do {
        assumed = old;
        old = atomicCAS(total, assumed, __double_as_longlong(__longlong_as_double(assumed) + sum));
    } while (old != assumed);
}

__global__ void narrow(const double *total, float *sum)
{
    *sum = (float)*total;
}

// Each of 1024 warps adds its double to the total by a loop of atomicCAS.
SOLUTION(double_add_by_swaps)
{
    cudaMemset(d_scratch, 0, sizeof(double));
    swap_doubles<<<min(128, ceil_div(n, 256)), 256>>>(d_in, n, (unsigned long long *)d_scratch);
    narrow<<<1, 1>>>((double *)d_scratch, d_sum);
}

__global__ void add_in_shared(const float *in, int n, float *sums)
{
    __shared__ float sum;
    if (threadIdx.x == 0)
        sum = 0;
    __syncthreads();
    float mine = 0;
    for (int i = 4 * global_id(); i < min(n, 4 * global_id() + 4); i++)
        mine += in[i];
    atomicAdd(&sum, mine);
    __syncthreads();
    if (threadIdx.x == 0)
        sums[blockIdx.x] = sum;
}

// Each thread adds four neighbours, then adds those to one float in shared memory by an atomic.
SOLUTION(one_shared_float)
{
    int blocks = ceil_div(n, 512);
    add_in_shared<<<blocks, 128>>>(d_in, n, (float *)d_scratch);
    add_partial_sums(d_scratch, blocks, d_sum);
}

__global__ void halve_together(const float *in, int n, float *work, float *sum)
{
    const float *from = in;
    for (int length = n; length > 1; length = ceil_div(length, 2)) {
        int half = ceil_div(length, 2);
        for (int i = global_id(); i < half; i += grid_size())
            work[i] = from[i] + (i + half < length ? from[i + half] : 0);
        from = work;
        cg::this_grid().sync();
    }
    if (global_id() == 0)
        *sum = from[0];
}

// A tree in global memory, with a grid sync for each level.
SOLUTION(grid_sync_for_each_level)
{
    launch_together(halve_together, ceil_div(n, 512), 256, d_in, n, (float *)d_scratch, d_sum);
}

__global__ void add_two_then_tree(const float *in, float *sums)
{
    int i = blockIdx.x * 2 * blockDim.x + threadIdx.x;
    float sum = tree_sum(in[i] + in[i + blockDim.x]);
    if (threadIdx.x == 0)
        sums[blockIdx.x] = sum;
}

// Clears a buffer of whole tiles and copies the input into it, so that the kernel needs no guard.
SOLUTION(pads_with_zeros)
{
    int tiles = ceil_div(n, 1024);
    float *padded = (float *)d_scratch, *sums = padded + tiles * 1024;
    cudaMemset(padded, 0, (size_t)tiles * 1024 * sizeof(float));
    cudaMemcpy(padded, d_in, n * sizeof(float), cudaMemcpyDeviceToDevice);
    add_two_then_tree<<<tiles, 512>>>(padded, sums);
    add_partial_sums(sums, tiles, d_sum);
}

__global__ void pairwise(const float *in, int n, int each, float *sums)
{
    float own[128];
    for (int j = 0; j < each; j++) {
        int i = j * grid_size() + global_id();
        own[j] = i < n ? in[i] : 0;
    }
    for (int length = each / 2; length > 0; length /= 2)
        for (int j = 0; j < length; j++)
            own[j] = own[2 * j] + own[2 * j + 1];
    float sum = tree_sum(own[0]);
    if (threadIdx.x == 0)
        sums[blockIdx.x] = sum;
}

// A thread adds 128 elements pairwise, in an array that lies in local memory.
SOLUTION(pairwise_in_local_memory)
{
    int blocks = ceil_div(n, 128 * 128);
    pairwise<<<blocks, 128>>>(d_in, n, 128, (float *)d_scratch);
    add_partial_sums(d_scratch, blocks, d_sum);
}

__global__ void four_sums(const float *__restrict__ in, int n, float *sum)
{
    float4 sums = {};
    for (int i = global_id(); i < n / 4; i += grid_size()) {
        float4 v = ((const float4 *)in)[i];
        sums = {sums.x + v.x, sums.y + v.y, sums.z + v.z, sums.w + v.w};
    }
    if (global_id() < n % 4)
        sums.x += in[n / 4 * 4 + global_id()];
    float total = tree_sum((sums.x + sums.y) + (sums.z + sums.w));
    if (threadIdx.x == 0)
        atomicAdd(sum, total);
}

// A float4 of running sums, a tree, and one atomic for each of 1024 blocks.
SOLUTION(vector_of_sums)
{
    cudaMemsetAsync(d_sum, 0, sizeof(float));
    four_sums<<<min(1024, ceil_div(n, 1024)), 256>>>(d_in, n, d_sum);
}

__global__ void sum_rows(const float *in, int n, float *sums)
{
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    int row = global_id() / 32, end = min(n, (row + 1) * 1500);
    float sum = 0;
    for (int i = row * 1500 + warp.thread_rank(); i < end; i += 32)
        sum += in[i];
    sum = cg::reduce(warp, sum, cg::plus<float>());
    if (warp.thread_rank() == 0)
        sums[row] = sum;
}

// A warp adds a row of 1500 elements, so most rows start in the middle of a cache line.
SOLUTION(row_for_each_warp)
{
    int blocks = ceil_div(n, 4 * 1500);
    sum_rows<<<blocks, 128>>>(d_in, n, (float *)d_scratch);
    add_partial_sums(d_scratch, 4 * blocks, d_sum);
}
