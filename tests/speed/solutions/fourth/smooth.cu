// Right solutions of smooth, model-written without sight of the speed model.
#include "pieces.h"

#include "groups.h"

#define SOLUTION(name) extern "C" void name(float *d_data, int n, int steps, void *d_scratch)

static __device__ int wrap(int i, int n)
{
    return i < n ? i : i % n;
}

static __device__ float mean(float a, float b)
{
    return (a + b) * 0.5f;
}

// A round takes up to STEPS steps from one buffer to the other. The grid syncs between rounds.
template <typename Round>
static __global__ void __launch_bounds__(Round::THREADS)
    take_rounds(float *data, int n, int steps, float *spare)
{
    float *from = data, *to = spare;
    for (int left = steps; left > 0; left -= Round::STEPS) {
        Round::take(from, to, n, left < Round::STEPS ? left : Round::STEPS);
        if (left > Round::STEPS || to != data)
            cg::this_grid().sync();
        float *old = from;
        from = to;
        to = old;
    }
    if (from != data)
        for (int i = global_id(); i < n; i += grid_size())
            data[i] = from[i];
}

template <typename Round>
static void in_rounds(float *d_data, int n, int steps, void *d_scratch, int most_blocks = INT_MAX)
{
    launch_together(take_rounds<Round>, min(most_blocks, ceil_div(n, Round::OUTPUTS)),
                    Round::THREADS, d_data, n, steps, (float *)d_scratch);
}

// A warp or a block holds ITEMS neighbours in each thread, of which the last HALO in all go stale.
template <Owner TEAM, int BLOCK_SIZE, int ITEMS, int HALO>
struct InRegisters {
    static constexpr int THREADS = BLOCK_SIZE, STEPS = HALO, MEMBERS = TEAM == WARP ? 32 : THREADS;
    static constexpr int KEPT = MEMBERS * ITEMS - HALO, OUTPUTS = THREADS / MEMBERS * KEPT;

    // The first value of the next thread.
    static __device__ float next_of(float value, int step)
    {
        if constexpr (TEAM == WARP) {
            return shuffle_down(value, 1);
        } else {
            __shared__ float edges[2][THREADS];
            edges[step & 1][threadIdx.x] = value;
            __syncthreads();
            return edges[step & 1][(threadIdx.x + 1) % THREADS];
        }
    }

    static __device__ void take(const float *from, float *to, int n, int steps)
    {
        int own = threadIdx.x % MEMBERS * ITEMS;
        for (int first = global_id() / MEMBERS * KEPT; first < n; first += gridDim.x * OUTPUTS) {
            float x[ITEMS + 1];
#pragma unroll
            for (int j = 0; j < ITEMS; j++)
                x[j] = from[wrap(first + own + j, n)];
            for (int step = 0; step < steps; step++) {
                x[ITEMS] = next_of(x[0], step);
#pragma unroll
                for (int j = 0; j < ITEMS; j++)
                    x[j] = mean(x[j], x[j + 1]);
            }
#pragma unroll
            for (int j = 0; j < ITEMS; j++)
                if (own + j < KEPT && first + own + j < n)
                    to[first + own + j] = x[j];
            if (TEAM == BLOCK)
                __syncthreads();
        }
    }
};

// A warp holds twelve values a lane, and takes up to 256 steps between syncs.
SOLUTION(warps_with_a_halo_of_256)
{
    in_rounds<InRegisters<WARP, 128, 12, 256>>(d_data, n, steps, d_scratch);
}

// A warp holds eight values a lane, and takes 100 steps between syncs.
SOLUTION(hundred_steps_by_shuffles)
{
    in_rounds<InRegisters<WARP, 128, 8, 100>>(d_data, n, steps, d_scratch);
}

// A block holds three values a thread, and passes edges through shared memory for 256 steps.
SOLUTION(registers_with_shared_edges)
{
    in_rounds<InRegisters<BLOCK, 256, 3, 256>>(d_data, n, steps, d_scratch);
}

// A warp holds two values a lane, and takes twelve steps between syncs.
SOLUTION(twelve_steps_two_a_lane)
{
    in_rounds<InRegisters<WARP, 512, 2, 12>>(d_data, n, steps, d_scratch);
}

// A block steps a tile and its halo between two shared buffers.
template <int BLOCK_SIZE, int TILE, int HALO>
struct InShared {
    static constexpr int THREADS = BLOCK_SIZE, STEPS = HALO, OUTPUTS = TILE;

    static __device__ void take(const float *from, float *to, int n, int steps)
    {
        __shared__ float x[2][TILE + HALO];
        for (int first = blockIdx.x * TILE; first < n; first += gridDim.x * TILE) {
            for (int i = threadIdx.x; i < TILE + steps; i += THREADS)
                x[0][i] = from[wrap(first + i, n)];
            __syncthreads();
            for (int step = 0; step < steps; step++) {
                for (int i = threadIdx.x; i < TILE + steps - 1 - step; i += THREADS)
                    x[~step & 1][i] = mean(x[step & 1][i], x[step & 1][i + 1]);
                __syncthreads();
            }
            for (int i = threadIdx.x; i < TILE && first + i < n; i += THREADS)
                to[first + i] = x[steps & 1][i];
            __syncthreads();
        }
    }
};

// Shared tiles of 512 with a halo of 128, and a thread for each cell.
SOLUTION(thread_for_each_halo_cell)
{
    in_rounds<InShared<640, 512, 128>>(d_data, n, steps, d_scratch);
}

// Shared tiles of 256 with a halo of 32.
SOLUTION(small_tiles_for_32_steps)
{
    in_rounds<InShared<256, 256, 32>>(d_data, n, steps, d_scratch);
}

// Shared tiles of 4,096 with a halo of 50, in blocks of only 128.
SOLUTION(long_tiles_in_small_blocks)
{
    in_rounds<InShared<128, 4096, 50>>(d_data, n, steps, d_scratch);
}

// Shared tiles of 1,024 with a halo of four.
SOLUTION(four_steps_in_shared_tiles)
{
    in_rounds<InShared<1024, 1024, 4>>(d_data, n, steps, d_scratch);
}

// One step through global memory.
template <int BLOCK_SIZE, int WIDTH, Owner OWNER = GRID>
struct InGlobal {
    static constexpr int THREADS = BLOCK_SIZE, STEPS = 1, OUTPUTS = THREADS * WIDTH;

    static __device__ void take(const float *from, float *to, int n, int)
    {
        walk<OWNER, WIDTH, 1>(from, n,
                              [&](float value, int i) { to[i] = mean(value, from[(i + 1) % n]); });
    }
};

// A sync for each step, with a pair for each thread in blocks of 384.
SOLUTION(pairs_and_a_sync_a_step)
{
    in_rounds<InGlobal<384, 2>>(d_data, n, steps, d_scratch);
}

// A sync for each step, with an element for each thread in blocks of 64.
SOLUTION(thousand_blocks_of_64)
{
    in_rounds<InGlobal<64, 1>>(d_data, n, steps, d_scratch);
}

// A sync for each step, in eight blocks of 128.
SOLUTION(eight_small_blocks_stride)
{
    in_rounds<InGlobal<128, 1>>(d_data, n, steps, d_scratch, 8);
}

// A sync for each step, in four blocks whose threads have a run each.
SOLUTION(four_blocks_of_thread_runs)
{
    in_rounds<InGlobal<512, 1, THREAD>>(d_data, n, steps, d_scratch, 4);
}

// A sync for each step, and each tile of 128 goes through shared memory for it.
SOLUTION(stages_every_single_step)
{
    in_rounds<InShared<128, 128, 1>>(d_data, n, steps, d_scratch);
}

static __global__ void wait_for_neighbours(float *data, int n, int steps, float *spare)
{
    volatile int *done = (volatile int *)(spare + n);
    int block = blockIdx.x, blocks = gridDim.x;
    int begin = (long long)n * block / blocks, end = (long long)n * (block + 1) / blocks;
    if (threadIdx.x == 0)
        done[block] = 0;
    cg::this_grid().sync();
    float *from = data, *to = spare;
    for (int step = 0; step < steps; step++) {
        for (int i = begin + threadIdx.x; i < end; i += blockDim.x)
            to[i] = mean(from[i], from[wrap(i + 1, n)]);
        __syncthreads();
        if (threadIdx.x == 0) {
            __threadfence();
            done[block] = step + 1;
            while (done[(block + 1) % blocks] <= step ||
                   done[(block + blocks - 1) % blocks] <= step) {
            }
            __threadfence();
        }
        __syncthreads();
        float *old = from;
        from = to;
        to = old;
    }
    if (from != data)
        for (int i = begin + threadIdx.x; i < end; i += blockDim.x)
            data[i] = from[i];
}

// After each step, a block waits only for the blocks on either side.
SOLUTION(flags_between_neighbours)
{
    launch_together(wait_for_neighbours, ceil_div(n, 1024), 1024, d_data, n, steps,
                    (float *)d_scratch);
}

static __global__ void shift_then_mix(float *data, int n, int steps, float *shifted)
{
    cg::grid_group grid = cg::this_grid();
    for (int step = 0; step < steps; step++) {
        for (int i = global_id(); i < n; i += grid_size())
            shifted[i] = data[(i + 1) % n];
        grid.sync();
        for (int i = global_id(); i < n; i += grid_size())
            data[i] = mean(data[i], shifted[i]);
        grid.sync();
    }
}

// Each step copies the neighbours aside and then mixes in place, in three blocks a multiprocessor.
SOLUTION(shifted_copy_then_mix)
{
    launch_together(shift_then_mix, 3 * sm_count(), 256, d_data, n, steps, (float *)d_scratch);
}
