// Right solutions of smooth.
#include "basics.h"
#include "groups.h"

#include <cooperative_groups.h>

#define SOLUTION(name) extern "C" void name(float *d_data, int n, int steps, void *d_scratch)

static __device__ void sync_grid()
{
    cooperative_groups::this_grid().sync();
}

// Way::advance takes up to Way::STEPS steps from one buffer to the other, between two grid syncs.
template <typename Way>
__global__ void alternate(float *data, int n, int steps, float *spare)
{
    float *from = data, *to = spare;
    for (; steps > 0; steps -= Way::STEPS) {
        Way::advance(from, n, steps < Way::STEPS ? steps : Way::STEPS, to);
        sync_grid();
        float *written = to;
        to = from;
        from = written;
    }
    if (from != data)
        for (int i = global_id(); i < n; i += grid_size())
            data[i] = from[i];
}

template <typename Way>
static void run(int blocks, int threads, float *d_data, int n, int steps, void *d_scratch)
{
    launch_together(alternate<Way>, blocks, threads, d_data, n, steps, (float *)d_scratch);
}

__global__ void shift_then_blend(float *data, int n, int steps, float *next)
{
    for (int step = 0; step < steps; step++) {
        for (int i = global_id(); i < n; i += grid_size())
            next[i] = data[(i + 1) % n];
        __threadfence();
        sync_grid();
        for (int i = global_id(); i < n; i += grid_size())
            next[i] += data[i];
        __threadfence();
        sync_grid();
        for (int i = global_id(); i < n; i += grid_size())
            data[i] = next[i] / 2;
        __threadfence();
        sync_grid();
    }
}

// Shifts, adds and halves in three phases, each with a fence and a grid sync.
SOLUTION(three_phases)
{
    launch_together(shift_then_blend, ceil_div(n, 128), 128, d_data, n, steps, (float *)d_scratch);
}

__global__ void trade_edges(float *data, int n, int steps, float *edges)
{
    __shared__ float tile[513];
    int tiles = ceil_div(n, 512), t = threadIdx.x;
    for (int step = 0; step < steps; step++) {
        float *firsts = edges + step % 2 * tiles;
        for (int b = blockIdx.x; t == 0 && b < tiles; b += gridDim.x)
            firsts[b] = data[b * 512];
        sync_grid();
        for (int b = blockIdx.x; b < tiles; b += gridDim.x) {
            int length = min(512, n - b * 512);
            if (t < length)
                tile[t] = data[b * 512 + t];
            if (t == 0)
                tile[length] = firsts[(b + 1) % tiles];
            __syncthreads();
            if (t < length)
                data[b * 512 + t] = (tile[t] + tile[t + 1]) * 0.5f;
            __syncthreads();
        }
    }
}

// Works in place, through shared memory. Only a tile's first element goes to the scratch space.
SOLUTION(edges_only)
{
    launch_together(trade_edges, ceil_div(n, 512), 512, d_data, n, steps, (float *)d_scratch);
}

struct Transposed {
    static constexpr int STEPS = 1;

    static __device__ void advance(const float *from, int n, int, float *to)
    {
        for (long long i = threadIdx.x * gridDim.x + blockIdx.x; i < n; i += grid_size())
            to[i] = (from[i] + from[(i + 1) % n]) / 2.0;
    }
};

// Swaps the roles of block and thread in the index, so no two lanes read neighbours.
SOLUTION(transposed_index)
{
    run<Transposed>(ceil_div(n, 1024), 1024, d_data, n, steps, d_scratch);
}

struct Vectors {
    static constexpr int STEPS = 1;

    static __device__ void advance(const float *from, int n, int, float *to)
    {
        for (int i = 4 * global_id(); i + 4 <= n; i += 4 * grid_size()) {
            float4 v = *(const float4 *)(from + i);
            float next = from[i + 4 == n ? 0 : i + 4];
            *(float4 *)(to + i) = {(v.x + v.y) * 0.5f, (v.y + v.z) * 0.5f, (v.z + v.w) * 0.5f,
                                   (v.w + next) * 0.5f};
        }
        int i = n / 4 * 4 + global_id();
        if (i < n)
            to[i] = (from[i] + from[i + 1 == n ? 0 : i + 1]) * 0.5f;
    }
};

// A float4 a thread, so that a quarter as many blocks meet at each grid sync.
SOLUTION(vectors_in_fewer_blocks)
{
    run<Vectors>(ceil_div(n, 4 * 384), 384, d_data, n, steps, d_scratch);
}

struct Registers {
    static constexpr int STEPS = 5;

    static __device__ void advance(const float *from, int n, int steps, float *to)
    {
        for (int i = global_id(); i < n; i += grid_size()) {
            float x[STEPS + 1];
            for (int j = 0; j <= STEPS; j++)
                x[j] = from[(i + j) % n];
            for (int step = 0; step < steps; step++)
                for (int j = 0; j < STEPS; j++)
                    x[j] = (x[j] + x[j + 1]) * 0.5f;
            to[i] = x[0];
        }
    }
};

// A thread loads six elements, and takes five steps in registers for each grid sync.
SOLUTION(five_steps_in_registers)
{
    run<Registers>(ceil_div(n, 256), 256, d_data, n, steps, d_scratch);
}

struct Triangle {
    static constexpr int STEPS = 100;

    static __device__ void advance(const float *from, int n, int steps, float *to)
    {
        for (int i = global_id(); i < n; i += grid_size()) {
            float x[STEPS + 1];
            for (int j = 0; j <= steps; j++)
                x[j] = from[(i + j) % n];
            for (int width = steps; width > 0; width--)
                for (int j = 0; j < width; j++)
                    x[j] = (x[j] + x[j + 1]) * 0.5f;
            to[i] = x[0];
        }
    }
};

// A thread works out all that its element needs for 100 steps, in local memory.
SOLUTION(triangle_for_each_thread)
{
    run<Triangle>(ceil_div(n, 256), 256, d_data, n, steps, d_scratch);
}

struct Shuffles {
    static constexpr int STEPS = 16;

    static __device__ void advance(const float *from, int n, int steps, float *to)
    {
        int lane = threadIdx.x % 32;
        for (int first = global_id() / 32 * 16; first < n; first += grid_size() / 2) {
            float x = from[(first + lane) % n];
            for (int step = 0; step < steps; step++)
                x = (x + __shfl_down_sync(WHOLE_WARP, x, 1)) * 0.5f;
            if (lane < 16 && first + lane < n)
                to[first + lane] = x;
        }
    }
};

// A warp takes sixteen steps by shuffles, after which half of its lanes are still right.
SOLUTION(half_a_warp_survives)
{
    run<Shuffles>(ceil_div(n, 256), 512, d_data, n, steps, d_scratch);
}

struct Tiles {
    static constexpr int STEPS = 256, KEPT = 512, THREADS = KEPT + STEPS;

    static __device__ void advance(const float *from, int n, int steps, float *to)
    {
        __shared__ float rows[2][THREADS];
        int t = threadIdx.x, right = min(t + 1, THREADS - 1);
        for (int first = blockIdx.x * KEPT; first < n; first += gridDim.x * KEPT) {
            float x = from[(first + t) % n];
            for (int step = 0; step < steps; step++) {
                rows[step & 1][t] = x;
                __syncthreads();
                x = (x + rows[step & 1][right]) * 0.5f;
            }
            if (t < KEPT && first + t < n)
                to[first + t] = x;
            __syncthreads();
        }
    }
};

// A block takes up to 256 steps alone, with one barrier for each.
SOLUTION(all_steps_in_a_block)
{
    run<Tiles>(ceil_div(n, Tiles::KEPT), Tiles::THREADS, d_data, n, steps, d_scratch);
}
