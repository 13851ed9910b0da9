// Right solutions of min_max, model-written without sight of the speed model.
#include "pieces.h"

#include "topk.h"

#define SOLUTION(name)                                                                             \
    extern "C" void name(const int *d_in, int n, int *d_min, int *d_max, void *d_scratch)

struct Extremes {
    using Part = Ends<int>;
    const int *in;
    int n;
    int *low, *high;
    static __host__ __device__ Part none()
    {
        return {INT_MAX, INT_MIN};
    }
    static __device__ Part of(int value, int)
    {
        return {value, value};
    }
    static __host__ __device__ Part join(Part a, Part b)
    {
        return {min(a.low, b.low), max(a.high, b.high)};
    }
    __device__ void store(Part part) const
    {
        *low = part.low;
        *high = part.high;
    }
    __device__ void merge(Part part) const
    {
        atomicMin(low, part.low);
        atomicMax(high, part.high);
    }
};

#define JOB (Extremes{d_in, n, d_min, d_max})

// Six blocks of 256 a multiprocessor, two quads in flight, and atomics for each block.
SOLUTION(six_blocks_two_quads)
{
    by_atomics<Plan<256, 4, 2>>(JOB, 6 * sm_count());
}

// A block of 512 for each 16,384 elements, all loads in flight, and a second launch.
SOLUTION(tiles_wholly_in_flight)
{
    by_two_launches<Plan<512, 4, 8, BLOCK>>(JOB, ceil_div(n, 16384), d_scratch);
}

// One block of 1,024 a multiprocessor walks its own share, and the last one finishes.
SOLUTION(shares_and_a_last_block)
{
    by_last_block<Plan<1024, 4, 4, BLOCK>>(JOB, sm_count(), d_scratch);
}

static __global__ void through_shared_cells(Extremes job)
{
    __shared__ int low, high;
    if (threadIdx.x == 0)
        low = INT_MAX, high = INT_MIN;
    __syncthreads();
    Extremes::Part part = Plan<512, 2, 4>::thread_part(job);
    atomicMin(&low, part.low);
    atomicMax(&high, part.high);
    __syncthreads();
    if (threadIdx.x == 0)
        job.merge({low, high});
}

// Pairs, then atomics on two shared cells from every thread.
SOLUTION(pairs_into_shared_cells)
{
    store_none<<<1, 1>>>(JOB);
    through_shared_cells<<<4 * sm_count(), 512>>>(JOB);
}

// A cooperative launch in which each warp walks a run of quads.
SOLUTION(cooperative_warp_runs)
{
    by_grid_sync<Plan<128, 4, 1, WARP>>(JOB, ceil_div(n, 4096), d_scratch);
}

// A quad for each thread, and atomics for each warp.
SOLUTION(one_quad_and_warp_atomics)
{
    by_atomics<Plan<256, 4>, WARP>(JOB, ceil_div(n, 1024));
}

// Four elements a thread, a shared tree of 1,024, and a wait at each level.
SOLUTION(large_trees_with_waits)
{
    by_levels<Plan<1024, 1, 4, BLOCK, TREE>>(JOB, 4096, d_scratch, true);
}

// A hundred blocks of 100 threads, each of which makes its own atomics.
SOLUTION(hundred_by_hundred)
{
    by_atomics<Plan<100>, THREAD>(JOB, 100);
}

// The usual two launches, in memory allocated for the call.
SOLUTION(allocates_its_parts)
{
    auto *parts = allocate<Extremes::Part>(1024);
    by_two_launches<Plan<256, 1, 1, GRID, TREE>>(JOB, 1024, parts);
    CUDA_CHECK(cudaFree(parts));
}

// A launch for each 2^20 elements, with a quad for each thread.
SOLUTION(million_quads_at_a_time)
{
    by_pieces<Plan<512, 4>>(JOB, 1 << 20, 512);
}

// An element a thread, and both atomics from every one.
SOLUTION(atomics_from_all_elements)
{
    by_atomics<Plan<1024>, THREAD>(JOB, ceil_div(n, 1024));
}

// Trees of 64 elements, whose results the host joins.
SOLUTION(tiny_trees_to_the_host)
{
    int blocks = ceil_div(n, 64);
    auto *parts = (Extremes::Part *)d_scratch;
    store_block_parts<Plan<64, 1, 1, GRID, TREE>><<<blocks, 64>>>(JOB, parts);
    Extremes::Part ends = join_on_host<Extremes>(parts, blocks);
    upload(d_min, &ends.low);
    upload(d_max, &ends.high);
}

// A pair of ends for every element in global memory, halved launch by launch.
SOLUTION(ends_for_every_element)
{
    by_halving<Plan<128>>(JOB, ceil_div(n, 128), d_scratch);
}

// Four blocks, in which each thread has a run of its own.
SOLUTION(four_blocks_of_runs)
{
    by_two_launches<Plan<1024, 1, 1, THREAD, MODULO_TREE>>(JOB, 4, d_scratch);
}

// Blocks of one thread, each with 1,024 neighbours.
SOLUTION(blocks_of_one_thread)
{
    by_atomics<Plan<1, 1, 1, THREAD>, THREAD>(JOB, ceil_div(n, 1024));
}
