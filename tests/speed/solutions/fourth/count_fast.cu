// Right solutions of count_fast, model-written without sight of the speed model.
#include "pieces.h"

#include "race.h"

#define SOLUTION(name)                                                                             \
    extern "C" void name(const int *d_in, int n, int target, int *d_count, void *d_scratch)

struct Equals {
    int target;
    __device__ bool operator()(int value) const
    {
        return value == target;
    }
};

#define JOB (Count<Equals>{{d_in, n, d_count}, {target}})

// Four blocks of 512 a multiprocessor, two quads in flight, an atomic for each block.
SOLUTION(resident_double_quads)
{
    clear(d_count);
    merge_parts<Plan<512, 4, 2>, BLOCK><<<4 * sm_count(), 512>>>(JOB);
}

// A block for each 8,192 elements; the last to finish adds up the blocks' counts.
SOLUTION(last_tile_adds_up)
{
    by_last_block<Plan<256, 4, 4, BLOCK>>(JOB, ceil_div(n, 8192), d_scratch);
}

// Pairs, four in flight, a shared tree and a second launch.
SOLUTION(pairs_tree_second_launch)
{
    by_two_launches<Plan<256, 2, 4, GRID, TREE>>(JOB, 1024, d_scratch);
}

static __global__ void count_in_tiles(Count<Equals> job)
{
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    int count = cg::reduce(warp, Plan<128, 4>::thread_part(job), cg::plus<int>());
    if (warp.thread_rank() == 0)
        job.merge(count);
}

// Quads, the library's reduction of a warp, and an atomic for each warp.
SOLUTION(group_reduce_of_quads)
{
    clear(d_count);
    count_in_tiles<<<12 * sm_count(), 128>>>(JOB);
}

// One cooperative launch of scalar loads, in which block 0 adds up after a grid sync.
SOLUTION(scalars_and_a_grid_sync)
{
    by_grid_sync<Plan<1024>>(JOB, ceil_div(n, 1024), d_scratch);
}

// Two elements a thread, a shared tree and an atomic for each block of 128.
SOLUTION(first_add_during_load)
{
    by_atomics<Plan<128, 1, 2, BLOCK, TREE>>(JOB, ceil_div(n, 256));
}

// Forty blocks stride over the input, and every thread makes an atomic.
SOLUTION(forty_blocks_of_threads)
{
    by_atomics<Plan<512>, THREAD>(JOB, 40);
}

// Each thread counts 64 neighbours, read as pairs.
SOLUTION(runs_of_64_as_pairs)
{
    by_atomics<Plan<256, 2, 1, THREAD>, WARP>(JOB, ceil_div(n, 256 * 64));
}

// Every one of 131,072 threads stores its count, and the host adds them.
SOLUTION(host_adds_thread_counts)
{
    store_thread_parts<Plan<256>><<<512, 256>>>(JOB, (int *)d_scratch);
    int count = join_on_host<Count<Equals>>((int *)d_scratch, 512 * 256);
    upload(d_count, &count);
}

// An element a thread, a tree of remainders in blocks of 1,024, and a wait at each level.
SOLUTION(remainder_trees_with_waits)
{
    by_levels<Plan<1024, 1, 1, GRID, MODULO_TREE>>(JOB, 1024, d_scratch, true);
}

// A flag for each element, then a launch for each halving, as in count_passes.
SOLUTION(reuses_count_passes)
{
    by_halving<Plan<256>>(JOB, ceil_div(n, 256), d_scratch);
}

static __global__ void add_to_block_cell(const int *in, int n, int target, int *cells)
{
    int i = global_id();
    if (i < n && in[i] == target)
        atomicAdd(&cells[blockIdx.x % 8], 1);
}

// Every match adds to one of eight neighbouring cells, from blocks of 64.
SOLUTION(eight_cells_in_a_sector)
{
    int *cells = (int *)d_scratch;
    clear(cells, 8);
    add_to_block_cell<<<ceil_div(n, 64), 64>>>(d_in, n, target, cells);
    finish_alone<<<1, 1>>>(JOB, cells, 8);
}

// One thread adds the counts of all the blocks of 512 elements.
SOLUTION(lone_thread_adds_blocks)
{
    int blocks = ceil_div(n, 512);
    store_block_parts<Plan<512, 1, 1, GRID, TREE>><<<blocks, 512>>>(JOB, (int *)d_scratch);
    finish_alone<<<1, 1>>>(JOB, (int *)d_scratch, blocks);
}

// Eight blocks of 64 threads, each thread with a run of its own.
SOLUTION(like_512_cpu_threads)
{
    by_atomics<Plan<64, 1, 1, THREAD>, THREAD>(JOB, 8);
}

static __global__ void add_under_lock(Count<Equals> job, int *lock)
{
    int count = Plan<256>::block_part(job);
    if (threadIdx.x == 0) {
        acquire(lock);
        volatile int *total = job.out;
        *total = *total + count;
        release(lock);
    }
}

// Each of 400 blocks takes a lock to add its count.
SOLUTION(blocks_lock_the_total)
{
    clear(d_count);
    clear((int *)d_scratch);
    add_under_lock<<<400, 256>>>(JOB, (int *)d_scratch);
}
