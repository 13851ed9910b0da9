// Right solutions of sum_fast, model-written without sight of the speed model.
#include "kit.h"

#include "reduce.h"

#define SOLUTION(name) extern "C" void name(const float *d_in, int n, float *d_sum, void *d_scratch)

// Adds in T, and keeps the result in an Out. Only a double is merged into.
template <typename T, typename Out = float>
struct Sum {
    using In = float;
    using Acc = T;
    Out *sum;
    static __host__ __device__ T none()
    {
        return 0;
    }
    static __host__ __device__ T join(T a, T b)
    {
        return a + b;
    }
    __device__ T of(float x) const
    {
        return x;
    }
    __device__ void store(T value) const
    {
        *sum = (Out)value;
    }
    __device__ void merge(T value) const
    {
        atomicAdd(sum, (Out)value);
    }
    void send(T value) const
    {
        Out rounded = (Out)value;
        ::send(sum, &rounded, 1);
    }
};

using Floats = Sum<float>;
using Doubles = Sum<double>;

template <typename T>
static Sum<T, double> into_cell(void *scratch)
{
    return {(double *)scratch};
}

static __global__ void round_kernel(const double *cell, float *sum)
{
    *sum = (float)*cell;
}

static void round_cell(void *scratch, float *sum)
{
    round_kernel<<<1, 1>>>((double *)scratch, sum);
}

// The blocks wanted, or enough that no thread adds much over 1,024 floats in a row.
static int enough(int wanted, int threads, int n)
{
    return max(wanted, ceil_div(n, threads * 1024));
}

// Five blocks of 384 a multiprocessor read quads; a second launch.
SOLUTION(five_blocks_of_384_quads)
{
    by_two_launches<GridStride<4>, ShuffleJoin, 384>(Floats{d_sum}, d_in, n,
                                                     enough(5 * sm_count(), 384, n), d_scratch);
}

// Tiles of 16,384 with eight quads in flight; a second launch.
SOLUTION(sixteen_quads_a_thread)
{
    by_two_launches<BlockShare<4, 8>, ShuffleJoin, 256, 1024>(Floats{d_sum}, d_in, n,
                                                              ceil_div(n, 16384), d_scratch);
}

// Resident blocks with shared trees; the last to finish adds up.
SOLUTION(resident_trees_last_one_adds)
{
    by_last_block<GridStride<4, 4>, TreeJoin, 512>(Floats{d_sum}, d_in, n,
                                                   enough(2 * sm_count(), 512, n), d_scratch);
}

// One cooperative launch adds pairs in doubles.
SOLUTION(paired_doubles_and_a_sync)
{
    by_grid_sync<GridStride<2, 4>, ShuffleJoin, 512>(Doubles{d_sum}, d_in, n, 4 * sm_count(),
                                                     d_scratch);
}

// Float sums of quads, added into one double.
SOLUTION(block_floats_into_a_double)
{
    by_atomics<GridStride<4, 2>, ShuffleJoin, 256>(into_cell<float>(d_scratch), d_in, n,
                                                   enough(8 * sm_count(), 256, n));
    round_cell(d_scratch, d_sum);
}

// Tiles of 8,192 read as sixteen scalars at once.
SOLUTION(sixteen_scalars_in_flight)
{
    by_two_launches<BlockShare<1, 16>, ShuffleJoin, 512, 512>(Floats{d_sum}, d_in, n,
                                                              ceil_div(n, 8192), d_scratch);
}

// Each warp of 256 large blocks reads a run of quads.
SOLUTION(warp_shares_of_wide_blocks)
{
    by_two_launches<WarpShare<4, 4>, ShuffleJoin, 1024, 32>(Floats{d_sum}, d_in, n, 256, d_scratch);
}

// The host adds the doubles of 4,096 blocks.
SOLUTION(host_adds_4096_trees)
{
    by_host<GridStride<1>, TreeJoin, 128>(Doubles{d_sum}, d_in, n, 4096, d_scratch);
}

// A pair a thread and shuffles in blocks of 1,024, level by level.
SOLUTION(a_pair_a_thread_levels)
{
    by_levels<GridStride<2>, ShuffleJoin, 1024>(Floats{d_sum}, d_in, n, ceil_div(n, 2048),
                                                d_scratch);
}

// A small cooperative grid reads quads into doubles.
SOLUTION(forty_eight_cooperative_blocks)
{
    by_grid_sync<BlockShare<4>, TreeJoin, 256>(Doubles{d_sum}, d_in, n, 48, d_scratch);
}

// Each thread reads eight neighbouring quads.
SOLUTION(runs_of_eight_quads)
{
    by_two_launches<ThreadShare<4>, TreeJoin, 128, 1024>(Floats{d_sum}, d_in, n, ceil_div(n, 4096),
                                                         d_scratch);
}

// Eight elements a thread, divergent trees, a wait at each level.
SOLUTION(eight_a_thread_with_waits)
{
    by_levels<BlockShare<1>, NeighbourJoin, 256>(Floats{d_sum}, d_in, n, ceil_div(n, 2048),
                                                 d_scratch, true);
}

// Sixteen elements a thread, then a launch for each halving.
SOLUTION(a_million_sums_halved)
{
    by_halving<BlockShare<4>, 1024>(Floats{d_sum}, d_in, n, ceil_div(n, 16384), d_scratch);
}

// One block of 64 threads a multiprocessor, with four pairs in flight.
SOLUTION(two_warps_a_multiprocessor)
{
    by_two_launches<GridStride<2, 4>, SerialJoin, 64, 64>(Doubles{d_sum}, d_in, n, sm_count(),
                                                          d_scratch);
}

// An element a thread, a tree of doubles, an atomic a block.
SOLUTION(double_trees_of_elements)
{
    by_atomics<GridStride<1>, TreeJoin, 512>(into_cell<double>(d_scratch), d_in, n,
                                             ceil_div(n, 512));
    round_cell(d_scratch, d_sum);
}

// Every thread adds one quad into the same double.
SOLUTION(an_atomic_for_each_quad)
{
    by_atomics<GridStride<4>, NoJoin, 128>(into_cell<float>(d_scratch), d_in, n, ceil_div(n, 512));
    round_cell(d_scratch, d_sum);
}

// A single block of 1,024 reads quads.
SOLUTION(one_block_of_double_quads)
{
    by_two_launches<GridStride<4, 2>, ShuffleJoin, 1024, 32>(Doubles{d_sum}, d_in, n, 1, d_scratch);
}

// The host adds the sums of 262,144 threads, each of a run.
SOLUTION(host_adds_262144_runs)
{
    by_host<ThreadShare<1>, NoJoin, 256>(Doubles{d_sum}, d_in, n, 1024, d_scratch);
}

// Thread 0 adds its block's 64 elements, level by level.
SOLUTION(serial_levels_of_64)
{
    by_levels<GridStride<1>, SerialJoin, 64>(Floats{d_sum}, d_in, n, ceil_div(n, 64), d_scratch);
}

// A launch and a wait for each 65,536 elements.
SOLUTION(waits_for_each_65536)
{
    by_pieces<GridStride<4>, ShuffleJoin, 256>(into_cell<float>(d_scratch), d_in, n, 64, 65536,
                                               true);
    round_cell(d_scratch, d_sum);
}

// 640 threads each add one long run in a double.
SOLUTION(twenty_warps_of_runs)
{
    by_two_launches<ThreadShare<1>, WarpJoin, 32, 32>(Doubles{d_sum}, d_in, n, 20, d_scratch);
}

// Allocates a double for each four elements and halves them.
SOLUTION(allocates_doubles_to_halve)
{
    Allocation sums((n / 4 + 256) * sizeof(double));
    by_halving<GridStride<1>, 256>(Doubles{d_sum}, d_in, n, ceil_div(n, 1024), sums.memory);
}
