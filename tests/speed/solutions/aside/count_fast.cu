// Right solutions of count_fast, model-written without sight of the speed model.
#include "kit.h"

#include "race.h"

#define SOLUTION(name)                                                                             \
    extern "C" void name(const int *d_in, int n, int target, int *d_count, void *d_scratch)

struct Count {
    using In = int;
    using Acc = int;
    int target, *count;
    static __host__ __device__ int none()
    {
        return 0;
    }
    static __host__ __device__ int join(int a, int b)
    {
        return a + b;
    }
    __device__ int of(int x) const
    {
        return x == target;
    }
    __device__ void store(int value) const
    {
        *count = value;
    }
    __device__ void merge(int value) const
    {
        if (value)
            atomicAdd(count, value);
    }
    void send(int value) const
    {
        ::send(count, &value, 1);
    }
};

static __global__ void hardware_reduce_kernel(const int *in, int n, int target, int *count)
{
    __shared__ int total;
    if (threadIdx.x == 0)
        total = 0;
    __syncthreads();
    int own = 0;
    GridStride<4, 2>::each(in, n, [&](int x) { own += x == target; });
    own = __reduce_add_sync(WHOLE_WARP, own);
    if (lane_id() == 0)
        atomicAdd(&total, own);
    __syncthreads();
    if (threadIdx.x == 0)
        atomicAdd(count, total);
}

static __global__ void block_cell_kernel(Count op, const int *in, int n, int *cells)
{
    BlockShare<1>::each(in, n, [&](int x) {
        if (op.of(x))
            atomicAdd(&cells[blockIdx.x], 1);
    });
}

// A memset, quads, the warp's reduce instruction and a shared cell.
SOLUTION(cleared_then_hardware_reduce)
{
    CUDA_CHECK(cudaMemsetAsync(d_count, 0, sizeof(int)));
    hardware_reduce_kernel<<<4 * sm_count(), 512>>>(d_in, n, target, d_count);
}

// A block for each 8,192 elements, eight quads a thread, one atomic.
SOLUTION(tiles_of_8192_merge)
{
    by_atomics<BlockShare<4, 8>, ShuffleJoin, 256>(Count{target, d_count}, d_in, n,
                                                   ceil_div(n, 8192));
}

// Resident warps stride over quads and store counts for a second launch.
SOLUTION(warps_store_their_counts)
{
    by_two_launches<GridStride<4>, WarpJoin, 256, 1024>(Count{target, d_count}, d_in, n,
                                                        6 * sm_count(), d_scratch);
}

// Two blocks of 1,024 a multiprocessor; the last to finish adds up.
SOLUTION(wide_blocks_take_tickets)
{
    by_last_block<GridStride<4, 2>, ShuffleJoin, 1024>(Count{target, d_count}, d_in, n,
                                                       2 * sm_count(), d_scratch);
}

// Resident blocks with eight scalar loads in flight and a shared tree.
SOLUTION(eight_scalars_ahead)
{
    by_atomics<GridStride<1, 8>, TreeJoin, 256>(Count{target, d_count}, d_in, n, 8 * sm_count());
}

// One cooperative launch over contiguous shares of quads.
SOLUTION(cooperative_block_shares)
{
    by_grid_sync<BlockShare<4, 4>, ShuffleJoin, 384>(Count{target, d_count}, d_in, n,
                                                     3 * sm_count(), d_scratch);
}

// Each warp reads its own run in pairs and makes one atomic.
SOLUTION(pairs_in_warp_shares)
{
    by_atomics<WarpShare<2, 4>, WarpJoin, 128>(Count{target, d_count}, d_in, n, 1024);
}

// The host adds the counts of 720 blocks.
SOLUTION(host_adds_720_blocks)
{
    by_host<GridStride<2>, TreeJoin, 256>(Count{target, d_count}, d_in, n, 720, d_scratch);
}

// A fixed small grid of scalar loads.
SOLUTION(hundred_blocks_of_192)
{
    by_atomics<GridStride<1>, ShuffleJoin, 192>(Count{target, d_count}, d_in, n, 100);
}

// Three elements a thread and trees of 128, level by level.
SOLUTION(three_a_thread_by_levels)
{
    by_levels<BlockShare<1>, TreeJoin, 128>(Count{target, d_count}, d_in, n, ceil_div(n, 384),
                                            d_scratch);
}

// A quad a thread and an atomic for each warp.
SOLUTION(one_quad_then_warp_atomic)
{
    by_atomics<GridStride<4>, WarpJoin, 512>(Count{target, d_count}, d_in, n, ceil_div(n, 2048));
}

// Each thread reads twenty neighbours; thread 0 adds the block's counts.
SOLUTION(runs_of_twenty_scalars)
{
    by_atomics<ThreadShare<1>, SerialJoin, 128>(Count{target, d_count}, d_in, n, ceil_div(n, 2560));
}

// A launch for each two million elements, with no waits.
SOLUTION(eight_pieces_in_a_row)
{
    by_pieces<GridStride<4>, ShuffleJoin, 256>(Count{target, d_count}, d_in, n, 512, 1 << 21,
                                               false);
}

// 65,536 threads store counts, which sixteen launches halve.
SOLUTION(thread_counts_halved)
{
    by_halving<GridStride<1, 4>, 256>(Count{target, d_count}, d_in, n, 256, d_scratch);
}

// Every match is an atomic on its block's cell in global memory.
SOLUTION(global_cell_for_each_block)
{
    Count op{target, d_count};
    CUDA_CHECK(cudaMemsetAsync(d_scratch, 0, 2048 * sizeof(int)));
    block_cell_kernel<<<2048, 256>>>(op, d_in, n, (int *)d_scratch);
    finish_kernel<256><<<1, 256>>>(op, (int *)d_scratch, 2048);
}

// An element a thread and a divergent tree in blocks of 1,024.
SOLUTION(neighbour_trees_of_1024)
{
    by_atomics<GridStride<1>, NeighbourJoin, 1024>(Count{target, d_count}, d_in, n,
                                                   ceil_div(n, 1024));
}

// Blocks of 32 threads, an element each.
SOLUTION(a_block_for_each_warp)
{
    by_atomics<GridStride<1>, WarpJoin, 32>(Count{target, d_count}, d_in, n, ceil_div(n, 32));
}

// Six small blocks stride over everything.
SOLUTION(six_blocks_of_128)
{
    by_two_launches<GridStride<1>, TreeJoin, 128, 32>(Count{target, d_count}, d_in, n, 6,
                                                      d_scratch);
}

// A launch and a wait for each 131,072 elements.
SOLUTION(waits_for_each_128k)
{
    by_pieces<GridStride<1>, TreeJoin, 256>(Count{target, d_count}, d_in, n, 128, 1 << 17, true);
}

// Allocates a count for each two elements and halves them.
SOLUTION(fresh_flags_halved)
{
    Allocation flags((n / 2 + 1024) * sizeof(int));
    by_halving<GridStride<1>, 512>(Count{target, d_count}, d_in, n, ceil_div(n, 1024),
                                   flags.memory);
}

// The host adds a count for each warp of one element a thread.
SOLUTION(host_adds_half_a_million)
{
    by_host<GridStride<1>, WarpJoin, 256>(Count{target, d_count}, d_in, n, ceil_div(n, 256),
                                          d_scratch);
}

// A single warp does it all, eight quads in flight.
SOLUTION(one_warp_with_quads)
{
    by_atomics<GridStride<4, 8>, WarpJoin, 32>(Count{target, d_count}, d_in, n, 1);
}
