// Right solutions of sum_fast, model-written without sight of the speed model.
#include "pieces.h"

#include "reduce.h"

#define SOLUTION(name) extern "C" void name(const float *d_in, int n, float *d_sum, void *d_scratch)

#define FLOATS (Sum<float>{d_in, n, d_sum})
#define DOUBLES (Sum<float, double>{d_in, n, d_sum})

// At least `wanted` blocks, and so many that no thread adds over 1,024 elements into one float.
static int enough_blocks(int wanted, int threads, int n)
{
    return max(wanted, ceil_div(n, threads * 1024));
}

// Adds in type Total, and merges into a cell that is a double.
template <typename Total>
struct IntoCell : Sum<float, Total> {
    double *cell;
    __device__ void store(Total part) const
    {
        *cell = part;
    }
    __device__ void merge(Total part) const
    {
        atomicAdd(cell, (double)part);
    }
};

#define INTO_CELL(Total) (IntoCell<Total>{{d_in, n, d_sum}, (double *)d_scratch})

static void round_cell(float *d_sum, void *d_scratch)
{
    finish_alone<<<1, 1>>>(Sum<float, double>{nullptr, 0, d_sum}, (double *)d_scratch, 1);
}

// Eight blocks of 256 a multiprocessor, four quads in flight, and a second launch.
SOLUTION(four_quads_then_one_block)
{
    by_two_launches<Plan<256, 4, 4>>(FLOATS, enough_blocks(8 * sm_count(), 256, n), d_scratch);
}

// A block of 1,024 for each 32,768 elements, and the last one finishes.
SOLUTION(large_tiles_draw_tickets)
{
    by_last_block<Plan<1024, 4, 2, BLOCK>>(FLOATS, ceil_div(n, 32768), d_scratch);
}

// One cooperative launch that adds quads into doubles.
SOLUTION(cooperative_quads_in_doubles)
{
    by_grid_sync<Plan<512, 4, 2>>(DOUBLES, ceil_div(n, 4096), d_scratch);
}

// Sixteen scalar loads a thread, all in flight, and a launch for each level.
SOLUTION(levels_of_4096)
{
    by_levels<Plan<256, 1, 16, BLOCK>>(FLOATS, 4096, d_scratch);
}

// Warps walk runs of pairs, and each adds its sum to one double.
SOLUTION(warp_runs_into_a_double)
{
    by_atomics<Plan<192, 2, 4, WARP>, WARP>(INTO_CELL(float),
                                            enough_blocks(5 * sm_count(), 192, n));
    round_cell(d_sum, d_scratch);
}

// Two elements a thread, a shared tree, and a launch for each level.
SOLUTION(textbook_two_a_thread)
{
    by_levels<Plan<256, 1, 2, BLOCK, TREE>>(FLOATS, 512, d_scratch);
}

// The host adds the doubles of 128 blocks.
SOLUTION(host_adds_128_doubles)
{
    store_block_parts<Plan<512, 1, 1, GRID, TREE>><<<128, 512>>>(DOUBLES, (double *)d_scratch);
    float sum = (float)join_on_host<Sum<float, double>>((double *)d_scratch, 128);
    upload(d_sum, &sum);
}

// Each thread adds 128 neighbours, read as quads.
SOLUTION(quad_runs_of_128)
{
    by_levels<Plan<128, 4, 1, THREAD, TREE>>(FLOATS, 128 * 128, d_scratch);
}

// 65,536 threads store doubles, which sixteen launches halve.
SOLUTION(strides_then_halves)
{
    by_halving<Plan<256, 4>>(DOUBLES, 256, d_scratch);
}

// Every thread adds the sum of its 64 elements to one double.
SOLUTION(threads_add_to_a_double)
{
    by_atomics<Plan<256>, THREAD>(INTO_CELL(float), ceil_div(n, 256 * 64));
    round_cell(d_sum, d_scratch);
}

// Blocks of one warp, an element a thread, and a launch and a wait for each level.
SOLUTION(levels_of_single_warps)
{
    by_levels<Plan<32>>(FLOATS, 32, d_scratch, true);
}

// Thread 0 adds its block's 256 elements from shared memory, in memory allocated for the call.
SOLUTION(serial_blocks_in_new_memory)
{
    float *parts = allocate<float>(n / 128 + 256);
    by_levels<Plan<256, 1, 1, GRID, SERIAL>>(FLOATS, 256, parts);
    CUDA_CHECK(cudaFree(parts));
}

// Copies the input to scratch, and folds it in half launch by launch.
SOLUTION(folds_a_copy_in_place)
{
    float *copy = (float *)d_scratch;
    CUDA_CHECK(cudaMemcpyAsync(copy, d_in, n * sizeof(float), cudaMemcpyDeviceToDevice));
    for (int count = n; count > 1; count = (count + 1) / 2)
        fold_in_half<Sum<float>><<<ceil_div(count, 1024), 1024>>>(copy, count);
    CUDA_CHECK(cudaMemcpyAsync(d_sum, copy, sizeof(float), cudaMemcpyDeviceToDevice));
}

// 2,048 threads add a run each in doubles, and one thread adds their sums.
SOLUTION(two_thousand_runs)
{
    store_thread_parts<Plan<128, 1, 1, THREAD>><<<16, 128>>>(DOUBLES, (double *)d_scratch);
    finish_alone<<<1, 1>>>(DOUBLES, (double *)d_scratch, 2048);
}

// A launch of 64 blocks for each 65,536 elements.
SOLUTION(small_pieces_into_a_double)
{
    by_pieces<Plan<1024, 1, 1, GRID, TREE>>(INTO_CELL(double), 65536, 64);
    round_cell(d_sum, d_scratch);
}
