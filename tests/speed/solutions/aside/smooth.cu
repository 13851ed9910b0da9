// Right solutions of smooth, model-written without sight of the speed model.
#include "kit.h"

#include "groups.h"

#define SOLUTION(name) extern "C" void name(float *d_data, int n, int steps, void *d_scratch)

static __device__ float mix(float a, float b)
{
    return (a + b) * 0.5f;
}

static __device__ int wrap(int i, int n)
{
    return i < n ? i : i % n;
}

// A pass takes up to STEPS steps from one buffer to the other. A block covers SPAN elements.

// One step, on packs of W.
template <int T, int W = 1>
struct Plain {
    static constexpr int THREADS = T, STEPS = 1, SPAN = T * W;
    static __device__ void run(const float *from, float *to, int n, int)
    {
        for (int i = global_id() * W; i < n; i += grid_size() * W) {
            Pack<float, W> pack = load_pack<W>(from, i, n, W > 1 && i + W > n ? from[0] : 0.0f);
            float next = from[i + W < n ? i + W : 0];
#pragma unroll
            for (int w = 0; w < W; w++)
                pack.at[w] = mix(pack.at[w], w + 1 < W ? pack.at[(w + 1) % W] : next);
            store_pack<W>(to, i, n, pack);
        }
    }
};

// One step, on a run of neighbours for each thread.
template <int T, int RUN>
struct Runs {
    static constexpr int THREADS = T, STEPS = 1, SPAN = T * RUN;
    static __device__ void run(const float *from, float *to, int n, int)
    {
        int share = ceil_div(n, grid_size());
        for (int i = global_id() * share, end = min(n, i + share); i < end; i++)
            to[i] = mix(from[i], from[(i + 1) % n]);
    }
};

// Each thread works out its element alone, from the S that follow it.
template <int T, int S>
struct Alone {
    static constexpr int THREADS = T, STEPS = S, SPAN = T;
    static __device__ void run(const float *from, float *to, int n, int steps)
    {
        for (int i = global_id(); i < n; i += grid_size()) {
            float x[S + 1];
#pragma unroll
            for (int j = 0; j <= S; j++)
                x[j] = from[wrap(i + j, n)];
#pragma unroll
            for (int s = 0; s < S; s++) {
                if (s < steps) {
#pragma unroll
                    for (int j = 0; j < S - s; j++)
                        x[j] = mix(x[j], x[j + 1]);
                }
            }
            to[i] = x[0];
        }
    }
};

// A tile and its halo, in two buffers of shared memory.
template <int T, int TILE, int HALO>
struct SharedTile {
    static constexpr int THREADS = T, STEPS = HALO, SPAN = TILE;
    static __device__ void run(const float *from, float *to, int n, int steps)
    {
        __shared__ float cells[2][TILE + HALO];
        for (int first = blockIdx.x * TILE; first < n; first += gridDim.x * TILE) {
            for (int i = threadIdx.x; i < TILE + steps; i += T)
                cells[0][i] = from[wrap(first + i, n)];
            __syncthreads();
            for (int s = 1; s <= steps; s++) {
                const float *old = cells[~s & 1];
                for (int i = threadIdx.x; i < TILE + steps - s; i += T)
                    cells[s & 1][i] = mix(old[i], old[i + 1]);
                __syncthreads();
            }
            for (int i = threadIdx.x; i < TILE && first + i < n; i += T)
                to[first + i] = cells[steps & 1][i];
            __syncthreads();
        }
    }
};

// A warp, or with BLOCK a block, holds a tile and its halo in registers, R neighbours a thread.
template <int T, int R, int HALO, bool BLOCK = false>
struct Held {
    static constexpr int GROUP = BLOCK ? T : 32, TILE = GROUP * R - HALO;
    static constexpr int THREADS = T, STEPS = HALO, SPAN = T / GROUP * TILE;
    static __device__ void run(const float *from, float *to, int n, int steps)
    {
        __shared__ float edges[2][BLOCK ? T : 1];
        int own = threadIdx.x % GROUP * R;
        for (int first = global_id() / GROUP * TILE; first < n; first += gridDim.x * SPAN) {
            float x[R];
#pragma unroll
            for (int r = 0; r < R; r++)
                x[r] = from[wrap(first + own + r, n)];
            for (int s = 0; s < steps; s++) {
                float next;
                if (BLOCK) {
                    edges[s & 1][threadIdx.x] = x[0];
                    __syncthreads();
                    next = edges[s & 1][(threadIdx.x + 1) % T];
                } else {
                    next = __shfl_down_sync(WHOLE_WARP, x[0], 1);
                }
#pragma unroll
                for (int r = 0; r < R; r++)
                    x[r] = mix(x[r], r + 1 < R ? x[(r + 1) % R] : next);
            }
#pragma unroll
            for (int r = 0; r < R; r++)
                if (own + r < TILE && first + own + r < n)
                    to[first + own + r] = x[r];
            if (BLOCK)
                __syncthreads();
        }
    }
};

// After each pass the buffers swap, or with COPY the result is copied back behind a second sync.
template <typename Pass, bool COPY>
static __global__ void __launch_bounds__(Pass::THREADS)
    smooth_kernel(float *data, int n, int steps, float *spare)
{
    cg::grid_group grid = cg::this_grid();
    float *from = data, *to = spare;
    for (int left = steps; left > 0; left -= Pass::STEPS) {
        Pass::run(from, to, n, left < Pass::STEPS ? left : Pass::STEPS);
        grid.sync();
        if (COPY) {
            for (int i = global_id(); i < n; i += grid_size())
                data[i] = spare[i];
            grid.sync();
        } else {
            float *written = to;
            to = from;
            from = written;
        }
    }
    if (from != data)
        for (int i = global_id(); i < n; i += grid_size())
            data[i] = from[i];
}

// By default, a block for each span, as far as the card holds them.
template <typename Pass, bool COPY = false>
static void run(float *data, int n, int steps, void *scratch, int blocks = 0)
{
    launch_together(smooth_kernel<Pass, COPY>, blocks ? blocks : ceil_div(n, Pass::SPAN),
                    Pass::THREADS, data, n, steps, (float *)scratch);
}

// A warp holds 352 elements and takes 104 steps between syncs.
SOLUTION(warps_hold_eleven_for_104)
{
    run<Held<64, 11, 104>>(d_data, n, steps, d_scratch);
}

// A warp holds 192 elements and takes 64 steps between syncs.
SOLUTION(warps_hold_six_for_64)
{
    run<Held<128, 6, 64>>(d_data, n, steps, d_scratch);
}

// A warp holds 416 elements and takes 208 steps between syncs.
SOLUTION(warps_hold_thirteen_for_208)
{
    run<Held<96, 13, 208>>(d_data, n, steps, d_scratch);
}

// A block holds 768 elements in registers for 256 steps.
SOLUTION(blocks_hold_three_for_256)
{
    run<Held<256, 3, 256, true>>(d_data, n, steps, d_scratch);
}

// A block holds 640 elements in registers for 128 steps.
SOLUTION(blocks_hold_five_for_128)
{
    run<Held<128, 5, 128, true>>(d_data, n, steps, d_scratch);
}

// Shared tiles of 512 take fifty steps between syncs.
SOLUTION(shared_tiles_of_512_for_fifty)
{
    run<SharedTile<576, 512, 50>>(d_data, n, steps, d_scratch);
}

// A warp holds 128 elements and takes 25 steps between syncs.
SOLUTION(warps_hold_four_for_25)
{
    run<Held<256, 4, 25>>(d_data, n, steps, d_scratch);
}

// Blocks of 256 take 128 steps on shared tiles of 1,024.
SOLUTION(shared_tiles_of_1024_for_128)
{
    run<SharedTile<256, 1024, 128>>(d_data, n, steps, d_scratch);
}

// Shared tiles of 256 take ten steps between syncs.
SOLUTION(shared_tiles_of_256_for_ten)
{
    run<SharedTile<256, 256, 10>>(d_data, n, steps, d_scratch);
}

// An element a lane and eight steps of shuffles between syncs.
SOLUTION(one_a_lane_for_eight)
{
    run<Held<512, 1, 8>>(d_data, n, steps, d_scratch);
}

// Each thread works out sixteen steps of its element alone.
SOLUTION(alone_for_sixteen_steps)
{
    run<Alone<512, 16>>(d_data, n, steps, d_scratch);
}

// Each thread works out three steps of its element alone.
SOLUTION(alone_for_three_steps)
{
    run<Alone<256, 3>>(d_data, n, steps, d_scratch);
}

// Shared tiles of 4,096 take twenty steps and are copied back.
SOLUTION(big_tiles_copied_after_twenty)
{
    run<SharedTile<1024, 4096, 20>, true>(d_data, n, steps, d_scratch);
}

// Blocks of 64 take six steps on shared tiles of 58.
SOLUTION(tiny_tiles_for_six)
{
    run<SharedTile<64, 58, 6>>(d_data, n, steps, d_scratch);
}

// A quad a thread and a sync a step.
SOLUTION(quads_in_blocks_of_512)
{
    run<Plain<512, 4>>(d_data, n, steps, d_scratch);
}

// A block of 384 a multiprocessor and a sync a step.
SOLUTION(one_block_of_384_each)
{
    run<Plain<384>>(d_data, n, steps, d_scratch, sm_count());
}

// An element a thread in blocks of 96 and a sync a step.
SOLUTION(blocks_of_96_sync_each_step)
{
    run<Plain<96>>(d_data, n, steps, d_scratch);
}

// Six blocks of 128 a multiprocessor, copying back after each step.
SOLUTION(spare_small_blocks_copy_back)
{
    run<Plain<128>, true>(d_data, n, steps, d_scratch, 6 * sm_count());
}

// Sixteen neighbours a thread, copying back after each step.
SOLUTION(runs_of_sixteen_copy_back)
{
    run<Runs<128, 16>, true>(d_data, n, steps, d_scratch);
}

// Three blocks stride over pairs, with a sync a step.
SOLUTION(three_blocks_of_pairs)
{
    run<Plain<256, 2>>(d_data, n, steps, d_scratch, 3);
}

// A single block takes forty steps on each shared tile in turn.
SOLUTION(lone_block_of_shared_tiles)
{
    run<SharedTile<512, 2048, 40>>(d_data, n, steps, d_scratch, 1);
}

// Two blocks of 512 in which each thread walks one run.
SOLUTION(two_blocks_of_long_runs)
{
    run<Runs<512, 64>>(d_data, n, steps, d_scratch, 2);
}
