// Right solutions of float_range, model-written without sight of the speed model.
#include "kit.h"

#include "float_atomics.h"

#define SOLUTION(name)                                                                             \
    extern "C" void name(const float *d_in, int n, float *d_min, float *d_max, void *d_scratch)

// Merges with integer atomics, chosen by the sign.
struct Range {
    using In = float;
    using Acc = Ends<float>;
    float *low, *high;
    static __host__ __device__ Acc none()
    {
        return {INFINITY, -INFINITY};
    }
    static __host__ __device__ Acc join(Acc a, Acc b)
    {
        return {fminf(a.low, b.low), fmaxf(a.high, b.high)};
    }
    __device__ Acc of(float x) const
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
        int least = __float_as_int(value.low), most = __float_as_int(value.high);
        if (least >= 0)
            atomicMin((int *)low, least);
        else
            atomicMax((unsigned *)low, (unsigned)least);
        if (most >= 0)
            atomicMax((int *)high, most);
        else
            atomicMin((unsigned *)high, (unsigned)most);
    }
    void send(Acc value) const
    {
        ::send(low, &value.low, 1);
        ::send(high, &value.high, 1);
    }
};

// Swaps for as long as the value would improve the cell.
template <bool LOWER>
static __device__ void improve(float *cell, float value)
{
    int seen = *(volatile int *)cell;
    while (LOWER ? value < __int_as_float(seen) : value > __int_as_float(seen)) {
        int old = atomicCAS((int *)cell, seen, __float_as_int(value));
        if (old == seen)
            break;
        seen = old;
    }
}

// Merges with atomicCAS.
struct Swapped : Range {
    __device__ void merge(Acc value) const
    {
        improve<true>(low, value.low);
        improve<false>(high, value.high);
    }
};

// Resident blocks, three quads in flight, two swap loops a block.
SOLUTION(three_quads_then_swaps)
{
    by_atomics<GridStride<4, 3>, ShuffleJoin, 512>(Swapped{{d_min, d_max}}, d_in, n,
                                                   3 * sm_count());
}

// A block for each 16,384 elements, merged by integer atomics.
SOLUTION(tiles_of_16384_signed_bits)
{
    by_atomics<BlockShare<4, 4>, ShuffleJoin, 512>(Range{d_min, d_max}, d_in, n,
                                                   ceil_div(n, 16384));
}

// Sixteen blocks of 128 a multiprocessor, then one of 1,024.
SOLUTION(small_blocks_then_one_large)
{
    by_two_launches<GridStride<4, 2>, ShuffleJoin, 128, 1024>(Range{d_min, d_max}, d_in, n,
                                                              16 * sm_count(), d_scratch);
}

// A cooperative block of 1,024 a multiprocessor, four quads in flight.
SOLUTION(one_wide_block_each_and_a_sync)
{
    by_grid_sync<GridStride<4, 4>, ShuffleJoin, 1024>(Range{d_min, d_max}, d_in, n, sm_count(),
                                                      d_scratch);
}

// Pairs, a shared tree, and the last block joins.
SOLUTION(pairs_trees_and_tickets)
{
    by_last_block<BlockShare<2, 4>, TreeJoin, 256>(Range{d_min, d_max}, d_in, n, 1000, d_scratch);
}

// Resident blocks with four scalar loads in flight.
SOLUTION(four_scalars_ahead_and_swaps)
{
    by_atomics<GridStride<1, 4>, ShuffleJoin, 1024>(Swapped{{d_min, d_max}}, d_in, n,
                                                    2 * sm_count());
}

// Each warp reads a run of quads and stores its range.
SOLUTION(warp_shares_store_ranges)
{
    by_two_launches<WarpShare<4, 2>, WarpJoin, 256, 512>(Range{d_min, d_max}, d_in, n, 512,
                                                         d_scratch);
}

// Each thread reads two neighbouring quads; a tree; swaps.
SOLUTION(two_quads_side_by_side)
{
    by_atomics<ThreadShare<4, 2>, TreeJoin, 256>(Swapped{{d_min, d_max}}, d_in, n,
                                                 ceil_div(n, 2048));
}

// The host joins the ranges of 8,192 warps.
SOLUTION(host_joins_warp_ranges)
{
    by_host<GridStride<4>, WarpJoin, 512>(Range{d_min, d_max}, d_in, n, 512, d_scratch);
}

// A fixed grid of 64 blocks reads pairs.
SOLUTION(sixty_four_blocks_of_pairs)
{
    by_atomics<GridStride<2>, TreeJoin, 512>(Swapped{{d_min, d_max}}, d_in, n, 64);
}

// Four elements a thread, divergent trees, level by level.
SOLUTION(four_a_thread_divergent_levels)
{
    by_levels<BlockShare<1>, NeighbourJoin, 512>(Range{d_min, d_max}, d_in, n, ceil_div(n, 2048),
                                                 d_scratch);
}

// Each of 65,536 threads ends with two integer atomics.
SOLUTION(all_threads_merge_bits)
{
    by_atomics<GridStride<1>, NoJoin, 256>(Range{d_min, d_max}, d_in, n, 256);
}

// A launch and a wait for each four million elements.
SOLUTION(quarters_with_waits)
{
    by_pieces<GridStride<1, 2>, TreeJoin, 256>(Swapped{{d_min, d_max}}, d_in, n, 1024, 1 << 22,
                                               true);
}

// Blocks of one warp take 512 elements each and swap.
SOLUTION(lone_warps_of_512_elements)
{
    by_atomics<BlockShare<1, 4>, WarpJoin, 32>(Swapped{{d_min, d_max}}, d_in, n, ceil_div(n, 512));
}

// Each thread reads 256 neighbours.
SOLUTION(runs_of_256_scalars)
{
    by_two_launches<ThreadShare<1>, TreeJoin, 64>(Range{d_min, d_max}, d_in, n, ceil_div(n, 16384),
                                                  d_scratch);
}

// Two integer atomics for every two elements.
SOLUTION(every_element_merges_bits)
{
    by_atomics<GridStride<2>, NoJoin, 256>(Range{d_min, d_max}, d_in, n, ceil_div(n, 512));
}

// An element a thread; thread 0 joins the block alone.
SOLUTION(thread_zero_joins_512)
{
    by_atomics<GridStride<1>, SerialJoin, 512>(Swapped{{d_min, d_max}}, d_in, n, ceil_div(n, 512));
}

// An element a thread in blocks of 64; the last block joins them all.
SOLUTION(tiny_tiles_draw_tickets)
{
    by_last_block<GridStride<1>, TreeJoin, 64>(Range{d_min, d_max}, d_in, n, ceil_div(n, 64),
                                               d_scratch);
}

// Three blocks read a third each.
SOLUTION(three_blocks_of_shares)
{
    by_atomics<BlockShare<1>, TreeJoin, 1024>(Swapped{{d_min, d_max}}, d_in, n, 3);
}

// A small launch for each 32,768 elements.
SOLUTION(a_launch_for_32768)
{
    by_pieces<GridStride<1>, ShuffleJoin, 256>(Swapped{{d_min, d_max}}, d_in, n, 32, 32768, false);
}

// Allocates a range for each block of 128; the host joins them.
SOLUTION(new_memory_and_the_host)
{
    Allocation parts(ceil_div(n, 128) * sizeof(Range::Acc));
    by_host<GridStride<1>, TreeJoin, 128>(Range{d_min, d_max}, d_in, n, ceil_div(n, 128),
                                          parts.memory);
}

// An element a thread and two integer atomics for each warp.
SOLUTION(warps_of_elements_merge_bits)
{
    by_atomics<GridStride<1>, WarpJoin, 128>(Range{d_min, d_max}, d_in, n, ceil_div(n, 128));
}
