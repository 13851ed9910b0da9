// Right solutions of float_range, model-written without sight of the speed model.
#include "pieces.h"

#include "float_atomics.h"

#define SOLUTION(name)                                                                             \
    extern "C" void name(const float *d_in, int n, float *d_min, float *d_max, void *d_scratch)

// Swaps until the cell is as extreme as the value, which is no NaN.
template <bool GREATEST>
static __device__ void swap_in(float *cell, float value)
{
    int guess = *(volatile int *)cell;
    while (GREATEST ? value > __int_as_float(guess) : value < __int_as_float(guess)) {
        int found = atomicCAS((int *)cell, guess, __float_as_int(value));
        if (found == guess)
            return;
        guess = found;
    }
}

// Every part has been joined to none(), so it holds no NaN.
struct Range {
    using Part = Ends<float>;
    const float *in;
    int n;
    float *low, *high;
    static __host__ __device__ Part none()
    {
        return {INFINITY, -INFINITY};
    }
    static __device__ Part of(float value, int)
    {
        return {value, value};
    }
    static __host__ __device__ Part join(Part a, Part b)
    {
        return {fminf(a.low, b.low), fmaxf(a.high, b.high)};
    }
    __device__ void store(Part part) const
    {
        *low = part.low;
        *high = part.high;
    }
    __device__ void merge(Part part) const
    {
        swap_in<false>(low, part.low);
        swap_in<true>(high, part.high);
    }
};

// Merges with integer atomics on the floats' bits.
struct BitRange : Range {
    __device__ void merge(Part part) const
    {
        if (__float_as_int(part.low) >= 0)
            atomicMin((int *)low, __float_as_int(part.low));
        else
            atomicMax((unsigned *)low, __float_as_uint(part.low));
        if (__float_as_int(part.high) >= 0)
            atomicMax((int *)high, __float_as_int(part.high));
        else
            atomicMin((unsigned *)high, __float_as_uint(part.high));
    }
};

#define JOB (Range{d_in, n, d_min, d_max})

// Two blocks of 1,024 a multiprocessor, quads, and two swap loops for each block.
SOLUTION(two_large_blocks_swap)
{
    by_atomics<Plan<1024, 4>>(JOB, 2 * sm_count());
}

// Three quads in flight, and the last block joins the parts.
SOLUTION(ticket_for_the_last_block)
{
    by_last_block<Plan<384, 4, 3>>(JOB, 4 * sm_count(), d_scratch);
}

// A warp walks 4,096 neighbours in quads, then makes integer atomics.
SOLUTION(warp_runs_merge_bits)
{
    by_atomics<Plan<128, 4, 4, WARP>, WARP>(BitRange{JOB}, ceil_div(n, 4 * 4096));
}

// Eight scalar loads in flight, a shared tree, and a second launch.
SOLUTION(eight_scalars_then_a_tree)
{
    by_two_launches<Plan<512, 1, 8, GRID, TREE>>(JOB, 512, d_scratch);
}

// The plain strided loop in 2,048 blocks, with swap loops for each.
SOLUTION(plain_stride_in_2048_blocks)
{
    by_atomics<Plan<256, 1, 1, GRID, TREE>>(JOB, 2048);
}

// A quad for each thread, and a launch for each level.
SOLUTION(levels_of_one_quad)
{
    by_levels<Plan<64, 4>>(JOB, 256, d_scratch);
}

// The host joins the ranges of 300 blocks and copies both ends back.
SOLUTION(host_joins_300_ranges)
{
    auto *parts = (Range::Part *)d_scratch;
    store_block_parts<Plan<256, 2, 1, BLOCK>><<<300, 256>>>(JOB, parts);
    Range::Part ends = join_on_host<Range>(parts, 300);
    upload(d_min, &ends.low);
    upload(d_max, &ends.high);
}

// A launch for each 2^19 elements.
SOLUTION(half_a_million_a_launch)
{
    by_pieces<Plan<256>>(BitRange{JOB}, 1 << 19, 256);
}

// Each thread reads 32 neighbours one by one, and thread 0 joins the block.
SOLUTION(neighbours_then_thread_zero)
{
    by_atomics<Plan<128, 1, 1, THREAD, SERIAL>>(JOB, ceil_div(n, 128 * 32));
}

// A cooperative launch of 64 small blocks that read pairs.
SOLUTION(small_cooperative_grid)
{
    by_grid_sync<Plan<128, 2, 2>>(JOB, 64, d_scratch);
}

// An element a thread, shuffles, and integer atomics from every warp.
SOLUTION(bits_from_every_warp)
{
    by_atomics<Plan<256>, WARP>(BitRange{JOB}, ceil_div(n, 256));
}

// An element a thread, a tree of remainders, and swap loops for each block.
SOLUTION(remainder_tree_then_swaps)
{
    by_atomics<Plan<512, 1, 1, GRID, MODULO_TREE>>(JOB, ceil_div(n, 512));
}

// A range for each two elements in global memory, halved launch by launch.
SOLUTION(ranges_halved_in_scratch)
{
    by_halving<Plan<512, 2>>(JOB, ceil_div(n, 1024), d_scratch);
}

// One block of 512 reads everything.
SOLUTION(a_single_block_of_512)
{
    store_block_parts<Plan<512, 1, 1, GRID, TREE>><<<1, 512>>>(JOB, (Range::Part *)d_scratch);
    finish_alone<<<1, 1>>>(JOB, (Range::Part *)d_scratch, 1);
}

static __global__ void swap_every_element(Range job)
{
    walk<GRID, 1, 1>(job.in, job.n, [&](float value, int) {
        if (!isnan(value))
            job.merge({value, value});
    });
}

// A strided loop that calls both swap loops for every element, after two copies from the host.
SOLUTION(swap_loops_inside_the_stride)
{
    Range::Part none = Range::none();
    upload(d_min, &none.low);
    upload(d_max, &none.high);
    swap_every_element<<<128, 128>>>(JOB);
}
