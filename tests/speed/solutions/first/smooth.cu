// Right solutions of smooth. See parts.h.
#include "groups.h"
#include "parts.h"

#define ARGUMENTS float *d_data, int n, int steps, float *d_spare
#define SOLUTION(name) extern "C" void name(ARGUMENTS)

// At most `blocks`, and no more than the card holds.
#define RUN(kernel, blocks, threads)                                                               \
    void *arguments[] = {&d_data, &n, &steps, &d_spare};                                           \
    CUDA_CHECK(cudaLaunchCooperativeKernel(                                                        \
        (const void *)kernel, min(blocks, resident_blocks(kernel, threads)), threads, arguments))

enum Step { PLAIN, REMAINDER, DOUBLE_DIVISION, RUNS };

template <Step STEP>
static __device__ void step_once(const float *d_from, int n, float *d_to, int divisor)
{
    int run = divide_up(n, THREADS), end = STEP == RUNS ? min(n, (THREAD + 1) * run) : n;
    for (int i = STEP == RUNS ? THREAD * run : THREAD; i < end; i += STEP == RUNS ? 1 : THREADS) {
        float sum = d_from[i] + d_from[STEP == REMAINDER ? (i + 1) % n : i + 1 < n ? i + 1 : 0];
        d_to[i] = STEP == DOUBLE_DIVISION ? (float)(sum / (double)divisor) : sum * 0.5f;
    }
}

static __device__ void copy_back(float *d_data, int n, const float *d_from)
{
    for (int i = THREAD; d_from != d_data && i < n; i += THREADS)
        d_data[i] = d_from[i];
}

static __device__ unsigned arrivals, generation;

static __device__ void own_grid_sync()
{
    __syncthreads();
    if (threadIdx.x == 0) {
        unsigned old = *(volatile unsigned *)&generation;
        __threadfence();
        if (atomicInc(&arrivals, gridDim.x - 1) == gridDim.x - 1) {
            __threadfence();
            atomicAdd(&generation, 1);
        }
        while (*(volatile unsigned *)&generation == old)
            continue;
        __threadfence();
    }
    __syncthreads();
}

template <Step STEP, bool OWN_SYNC = false>
static __global__ void in_turns(ARGUMENTS)
{
    float *d_from = d_data, *d_to = d_spare;
    for (int step = 0; step < steps; step++) {
        step_once<STEP>(d_from, n, d_to, 1 + (n > 0));
        OWN_SYNC ? own_grid_sync() : cg::this_grid().sync();
        float *d_written = d_to;
        d_to = d_from, d_from = d_written;
    }
    cg::this_grid().sync();
    copy_back(d_data, n, d_from);
}

SOLUTION(large_blocks)
{
    RUN(in_turns<PLAIN>, divide_up(n, 1024), 1024);
}

SOLUTION(blocks_of_256)
{
    RUN(in_turns<REMAINDER>, divide_up(n, 256), 256);
}

SOLUTION(fills_the_card)
{
    RUN(in_turns<PLAIN>, INT_MAX, 256);
}

SOLUTION(blocks_of_a_warp)
{
    RUN(in_turns<PLAIN>, divide_up(n, 32), 32);
}

SOLUTION(sixteen_blocks)
{
    RUN(in_turns<REMAINDER>, 16, 256);
}

SOLUTION(one_block)
{
    RUN(in_turns<PLAIN>, 1, 1024);
}

SOLUTION(double_divisions)
{
    RUN(in_turns<DOUBLE_DIVISION>, multiprocessors(), 256);
}

SOLUTION(thread_runs)
{
    RUN(in_turns<RUNS>, 32, 128);
}

SOLUTION(own_barrier)
{
    RUN((in_turns<PLAIN, true>), divide_up(n, 512), 512);
}

static __global__ void in_place(ARGUMENTS)
{
    for (int step = 0; step < steps; step++) {
        step_once<PLAIN>(d_data, n, d_spare, 2);
        cg::this_grid().sync();
        copy_back(d_data, n, d_spare);
        cg::this_grid().sync();
    }
}

SOLUTION(copies_back)
{
    RUN(in_place, divide_up(n, 512), 512);
}

SOLUTION(copies_back_in_small_blocks)
{
    RUN(in_place, divide_up(n, 128), 128);
}

// A block takes up to HALO steps in shared memory between two grid syncs.
template <int HALO>
static __global__ void with_halos(ARGUMENTS)
{
    __shared__ float cells[2][1024];
    float *d_from = d_data, *d_to = d_spare;
    int t = threadIdx.x, tile = blockDim.x - HALO;
    for (; steps > 0; steps -= HALO) {
        for (int first = blockIdx.x * tile; first < n; first += gridDim.x * tile) {
            float x = d_from[(first + t) % n];
            for (int step = 0; step < min(steps, HALO); step++) {
                cells[step % 2][t] = x;
                __syncthreads();
                x = (x + cells[step % 2][min(t + 1, (int)blockDim.x - 1)]) * 0.5f;
            }
            __syncthreads();
            if (t < tile && first + t < n)
                d_to[first + t] = x;
        }
        cg::this_grid().sync();
        float *d_written = d_to;
        d_to = d_from, d_from = d_written;
    }
    copy_back(d_data, n, d_from);
}

SOLUTION(two_steps_a_sync)
{
    RUN(with_halos<2>, divide_up(n, 256 - 2), 256);
}

SOLUTION(wide_halos)
{
    RUN(with_halos<32>, divide_up(n, 1024 - 32), 1024);
}
