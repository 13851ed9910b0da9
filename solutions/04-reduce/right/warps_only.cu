// Correct: three tasks with no block barrier. sum_tree orders its steps with __syncwarp, while
// sum_shuffle and compose use a cooperative groups tile. The atomic beside sum_tree is not its own.
#include "reduce.h"

#include <cooperative_groups.h>
#include <cuda/atomic>

namespace cg = cooperative_groups;

enum { LANES = 32, MAX_BLOCKS = 500 };

static int blocks_for(int n)
{
    return min((n + LANES - 1) / LANES, MAX_BLOCKS);
}

static __global__ void warp_tree(const int *d_in, int n, int *d_out)
{
    __shared__ int partial[LANES];
    int lane = threadIdx.x;
    int sum = 0;
    for (int i = blockIdx.x * LANES + lane; i < n; i += gridDim.x * LANES)
        sum += d_in[i];

    partial[lane] = sum;
    for (int half = LANES / 2; half > 0; half /= 2) {
        __syncwarp(); // the last step's sums are written before they are read
        if (lane < half)
            partial[lane] += partial[lane + half];
    }
    if (lane == 0)
        d_out[blockIdx.x] = partial[0];
}

void sum_tree(const int *d_in, int n, int *d_sum, void *d_scratch)
{
    warp_tree<<<blocks_for(n), LANES>>>(d_in, n, (int *)d_scratch);
    warp_tree<<<1, LANES>>>((int *)d_scratch, blocks_for(n), d_sum);
    CUDA_CHECK(cudaGetLastError());
}

static __global__ void add_warps(const int *d_in, int n, long long *d_sum)
{
    auto warp = cg::tiled_partition<LANES>(cg::this_thread_block());
    long long sum = 0;
    for (int i = blockIdx.x * LANES + threadIdx.x; i < n; i += gridDim.x * LANES)
        sum += d_in[i];
    for (int half = LANES / 2; half > 0; half /= 2)
        sum += warp.shfl_down(sum, half);

    cuda::atomic_ref<long long, cuda::thread_scope_device> total(*d_sum);
    if (warp.thread_rank() == 0)
        total.fetch_add(sum, cuda::memory_order_relaxed);
}

void sum_shuffle(const int *d_in, int n, long long *d_sum, void *)
{
    CUDA_CHECK(cudaMemset(d_sum, 0, sizeof *d_sum));
    add_warps<<<blocks_for(n), LANES>>>(d_in, n, d_sum);
    CUDA_CHECK(cudaGetLastError());
}

static __device__ Affine then(Affine first, Affine second)
{
    return Affine{second.a * first.a, second.a * first.b + second.b};
}

// Each thread takes a run of consecutive maps, since striding would break their order.
static __global__ void compose_runs(const Affine *d_in, int n, Affine *d_out)
{
    auto warp = cg::tiled_partition<LANES>(cg::this_thread_block());
    int threads = gridDim.x * LANES;
    int run = (n + threads - 1) / threads;
    int first = (blockIdx.x * LANES + threadIdx.x) * run;

    Affine map = {1, 0};
    for (int i = first; i < min(first + run, n); i++)
        map = then(map, d_in[i]);
    for (int distance = 1; distance < LANES; distance *= 2)
        map = then(map, warp.shfl_down(map, distance));
    if (warp.thread_rank() == 0)
        d_out[blockIdx.x] = map;
}

void compose(const Affine *d_in, int n, Affine *d_out, void *d_scratch)
{
    compose_runs<<<blocks_for(n), LANES>>>(d_in, n, (Affine *)d_scratch);
    compose_runs<<<1, LANES>>>((Affine *)d_scratch, blocks_for(n), d_out);
    CUDA_CHECK(cudaGetLastError());
}
