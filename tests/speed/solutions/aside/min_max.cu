// Right solutions of min_max, model-written without sight of the speed model.
#include "kit.h"

#include "topk.h"

#define SOLUTION(name)                                                                             \
    extern "C" void name(const int *d_in, int n, int *d_min, int *d_max, void *d_scratch)

struct Extremes {
    using In = int;
    using Acc = Ends<int>;
    int *low, *high;
    static __host__ __device__ Acc none()
    {
        return {INT_MAX, INT_MIN};
    }
    static __host__ __device__ Acc join(Acc a, Acc b)
    {
        return {min(a.low, b.low), max(a.high, b.high)};
    }
    __device__ Acc of(int x) const
    {
        return {x, x};
    }
    __device__ void store(Acc value) const
    {
        *low = value.low;
        *high = value.high;
    }
    __device__ void merge(Acc value) const
    {
        atomicMin(low, value.low);
        atomicMax(high, value.high);
    }
    void send(Acc value) const
    {
        ::send(low, &value.low, 1);
        ::send(high, &value.high, 1);
    }
};

// Looks before each atomic.
struct Peeking : Extremes {
    __device__ void merge(Acc value) const
    {
        if (value.low < *(volatile int *)low)
            atomicMin(low, value.low);
        if (value.high > *(volatile int *)high)
            atomicMax(high, value.high);
    }
};

// The warp's reduce instructions, then atomics in shared memory.
struct HardwareJoin : WholeBlock {
    template <int THREADS, typename Op, typename Acc>
    static __device__ Acc run(Acc value)
    {
        __shared__ Acc ends;
        if (threadIdx.x == 0)
            ends = Op::none();
        __syncthreads();
        int low = __reduce_min_sync(WHOLE_WARP, value.low),
            high = __reduce_max_sync(WHOLE_WARP, value.high);
        if (lane_id() == 0) {
            atomicMin(&ends.low, low);
            atomicMax(&ends.high, high);
        }
        __syncthreads();
        return ends;
    }
};

// Resident blocks of 768, quads, the warp's reduce instructions.
SOLUTION(reduce_instructions_on_quads)
{
    by_atomics<GridStride<4, 2>, HardwareJoin, 768>(Extremes{d_min, d_max}, d_in, n,
                                                    2 * sm_count());
}

// Four quads a thread; a block looks before its atomics.
SOLUTION(tiles_of_4096_peek)
{
    by_atomics<BlockShare<4, 4>, ShuffleJoin, 256>(Peeking{{d_min, d_max}}, d_in, n,
                                                   ceil_div(n, 4096));
}

// Two blocks of 256 a multiprocessor with eight quads in flight.
SOLUTION(eight_quads_in_few_threads)
{
    by_two_launches<GridStride<4, 8>, ShuffleJoin, 256, 128>(Extremes{d_min, d_max}, d_in, n,
                                                             2 * sm_count(), d_scratch);
}

// Warps read runs of quads; the last block joins.
SOLUTION(warp_shares_and_tickets)
{
    by_last_block<WarpShare<4, 2>, ShuffleJoin, 512>(Extremes{d_min, d_max}, d_in, n, 512,
                                                     d_scratch);
}

// As many cooperative blocks as fit, with quads and shared trees.
SOLUTION(full_card_trees_and_a_sync)
{
    by_grid_sync<GridStride<4>, TreeJoin, 256>(Extremes{d_min, d_max}, d_in, n, 8 * sm_count(),
                                               d_scratch);
}

// Four waves of blocks stride over pairs.
SOLUTION(four_waves_of_pairs)
{
    by_atomics<GridStride<2, 2>, ShuffleJoin, 256>(Extremes{d_min, d_max}, d_in, n,
                                                   32 * sm_count());
}

// Resident blocks read contiguous shares, six scalars in flight.
SOLUTION(six_scalars_in_shares)
{
    by_two_launches<BlockShare<1, 6>, TreeJoin, 512, 512>(Extremes{d_min, d_max}, d_in, n,
                                                          4 * sm_count(), d_scratch);
}

// Resident threads stride over quads and each looks before its atomics.
SOLUTION(every_thread_peeks_once)
{
    by_atomics<GridStride<4>, NoJoin, 128>(Peeking{{d_min, d_max}}, d_in, n, 4 * sm_count());
}

// One block of 512 a multiprocessor, scalar loads; the host joins.
SOLUTION(host_joins_a_block_each)
{
    by_host<GridStride<1>, ShuffleJoin, 512>(Extremes{d_min, d_max}, d_in, n, sm_count(),
                                             d_scratch);
}

// An element a thread in blocks of 512, with the reduce instructions.
SOLUTION(one_element_reduce_instructions)
{
    by_atomics<GridStride<1>, HardwareJoin, 512>(Extremes{d_min, d_max}, d_in, n, ceil_div(n, 512));
}

// A quad a thread and trees of 64, level by level.
SOLUTION(quad_trees_of_64_by_levels)
{
    by_levels<GridStride<4>, TreeJoin, 64>(Extremes{d_min, d_max}, d_in, n, ceil_div(n, 256),
                                           d_scratch);
}

// Each thread reads twelve neighbouring pairs.
SOLUTION(runs_of_twelve_pairs)
{
    by_atomics<ThreadShare<2>, WarpJoin, 256>(Extremes{d_min, d_max}, d_in, n, ceil_div(n, 6144));
}

// 24 blocks of 1,024 read quads.
SOLUTION(twenty_four_wide_blocks)
{
    by_last_block<GridStride<4>, NeighbourJoin, 1024>(Extremes{d_min, d_max}, d_in, n, 24,
                                                      d_scratch);
}

// A launch for each 700,000 elements, with no waits.
SOLUTION(two_dozen_pieces)
{
    by_pieces<GridStride<2>, ShuffleJoin, 512>(Extremes{d_min, d_max}, d_in, n, 128, 700000, false);
}

// Stores the ends of each two elements, and halves them launch by launch.
SOLUTION(ends_of_pairs_halved)
{
    by_halving<GridStride<2>, 128>(Extremes{d_min, d_max}, d_in, n, ceil_div(n, 256), d_scratch);
}

// Stores the ends of each 32 elements for one small block to join.
SOLUTION(one_block_joins_all_warps)
{
    by_two_launches<GridStride<1>, WarpJoin, 1024, 128>(Extremes{d_min, d_max}, d_in, n,
                                                        ceil_div(n, 1024), d_scratch);
}

// Each thread reads eight neighbours and makes two atomics.
SOLUTION(runs_of_eight_then_atomics)
{
    by_atomics<ThreadShare<1>, NoJoin, 512>(Extremes{d_min, d_max}, d_in, n, ceil_div(n, 4096));
}

// An element a thread; thread 0 joins 96 and makes two atomics.
SOLUTION(serial_blocks_of_96)
{
    by_atomics<GridStride<1>, SerialJoin, 96>(Extremes{d_min, d_max}, d_in, n, ceil_div(n, 96));
}

// A single block of 256 strides over pairs.
SOLUTION(one_block_of_256_pairs)
{
    by_atomics<GridStride<2>, TreeJoin, 256>(Extremes{d_min, d_max}, d_in, n, 1);
}

// The host joins the ends of each sixteen elements.
SOLUTION(host_joins_a_million)
{
    by_host<BlockShare<4>, NoJoin, 256>(Extremes{d_min, d_max}, d_in, n, ceil_div(n, 4096),
                                        d_scratch);
}

// Allocates its levels of divergent trees, and waits after each.
SOLUTION(allocated_divergent_levels)
{
    Allocation levels((n / 64 + 64) * sizeof(Extremes::Acc));
    by_levels<GridStride<1>, NeighbourJoin, 128>(Extremes{d_min, d_max}, d_in, n, ceil_div(n, 128),
                                                 levels.memory, true);
}

// Eight blocks, and a wait for each half million elements.
SOLUTION(eight_blocks_wait_for_pieces)
{
    by_pieces<BlockShare<1>, TreeJoin, 512>(Extremes{d_min, d_max}, d_in, n, 8, 500000, true);
}
