// What each kind of instruction costs a multiprocessor, and how long its result takes.
#ifndef WARPLAB_INSTRUCTIONS_H
#define WARPLAB_INSTRUCTIONS_H

#include "stopwatch.h"

constexpr int UNROLLED = 16, CHAINS = 4;

// Each step needs the result of the one before it in its chain. `y` is 3, unknown to the compiler.
template <int WIDTH, typename T, typename Step>
static __global__ void run_chains(Step step, T y, int rounds)
{
    __shared__ unsigned long long cells[1024];
    cells[threadIdx.x] = 0;
    __syncthreads();
    T values[WIDTH];
    for (int k = 0; k < WIDTH; k++)
        values[k] = y + (T)(threadIdx.x + k);
#pragma unroll 1
    for (int round = 0; round < rounds; round++)
#pragma unroll
        for (int i = 0; i < UNROLLED * WIDTH; i++)
            values[i % WIDTH] = step(values[i % WIDTH], y, (unsigned *)cells);
    for (T value : values)
        keep((unsigned)value);
}

template <typename T, typename Step>
static double latency_of(Step step, int threads = 32)
{
    return each_cycles(200,
                       [&](int rounds) { run_chains<1><<<1, threads>>>(step, (T)3, rounds); }) /
           UNROLLED;
}

template <typename T, typename Step>
static double cycles_of(Step step, int count = 50)
{
    return each_cycles(count,
                       [&](int rounds) { run_chains<CHAINS><<<1, 1024>>>(step, (T)3, rounds); }) /
           (UNROLLED * CHAINS * 32);
}

#define STEP(T, result) [] __device__(T x, T y, unsigned *cells) -> T { return result; }

// A step holds `count` instructions of the kind.
#define MEASURE(name, T, count, result)                                                            \
    print_rate(name "_cycles", cycles_of<T>(STEP(T, result)) / (count));                           \
    print_rate(name "_latency", latency_of<T>(STEP(T, result)) / (count))

static __device__ inline unsigned warp_total(unsigned value)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(ALL_LANES, value);
#else
    for (int half = 16; half > 0; half /= 2)
        value += __shfl_xor_sync(ALL_LANES, value, half);
    return value;
#endif
}

static __global__ void loop_only(unsigned y, int rounds)
{
    unsigned x = threadIdx.x;
#pragma unroll 1
    for (int round = 0; round < rounds; round++)
        x = x * x + y;
    keep(x);
}

// For a round of a loop that does next to nothing.
static double loop_cycles()
{
    return each_cycles(5000, [](int rounds) { loop_only<<<1, 32>>>(3, rounds); });
}

static void measure_arithmetic()
{
    MEASURE("integer", unsigned, 2, __funnelshift_l(x, y, x) ^ y);
    MEASURE("double", double, 1, fma(x, x, y));
    MEASURE("special", unsigned, 2, __brev(__popc(x)));
    MEASURE("shuffle", unsigned, 1, __shfl_sync(ALL_LANES, x, x));
    MEASURE("reduction", unsigned, 1, warp_total(x + threadIdx.x));
    MEASURE("match", unsigned, 1, __match_any_sync(ALL_LANES, x) + threadIdx.x);
    print_rate("branch_latency", loop_cycles() - latency_of<unsigned>(STEP(unsigned, x *x + y)));
}

static void measure_shared_memory()
{
    print_rate("shared_cycles",
               cycles_of<unsigned>(STEP(unsigned, ((volatile unsigned *)cells)[x % 1024])));
    print_rate("shared_latency",
               latency_of<unsigned>(STEP(unsigned, ((volatile unsigned *)cells)[x % 1024])) -
                   latency_of<unsigned>(STEP(unsigned, x *x + y)));
    // The lanes of a warp share one cell, or all the warps do, but the compiler cannot know.
    auto of_warp = STEP(unsigned, (atomicAdd((float *)cells + threadIdx.x / (29 + y), 1.0f), x));
    auto of_block = STEP(unsigned, (atomicAdd((float *)cells + threadIdx.x / (1021 + y), 1.0f), x));
    double retry = cycles_of<unsigned>(of_warp, 2);
    print_rate("shared_retry_cycles", retry / 32);
    print_rate("shared_retry_latency", latency_of<unsigned>(of_warp) / 32);
    print_rate("shared_retry_crowding", (cycles_of<unsigned>(of_block, 2) / retry - 1) / 31);
    auto barrier = STEP(unsigned, (__syncthreads(), x));
    double alone = latency_of<unsigned>(barrier);
    print_rate("barrier_latency", alone);
    print_rate("barrier_cycles", (latency_of<unsigned>(barrier, 1024) - alone) / 31);
    print_rate("counting_latency",
               latency_of<unsigned>(STEP(unsigned, __syncthreads_count(x))) - alone);
    // All the lanes want one cell, and then each its own.
    print_rate("pass_latency",
               (latency_of<unsigned>(STEP(unsigned, atomicAdd(cells + threadIdx.x / (29 + y), x))) -
                latency_of<unsigned>(STEP(unsigned, atomicAdd(cells + threadIdx.x, x)))) /
                   31);
}

template <bool SYNCS>
static __global__ void work_in_phases(unsigned y, int rounds)
{
    __shared__ volatile unsigned cells[1024];
#pragma unroll 1
    for (int round = 0; round < rounds; round++) {
        if (SYNCS)
            __syncthreads();
        unsigned x = cells[threadIdx.x ^ 1];
        for (int step = 0; step < 4; step++)
            x = __funnelshift_l(x, y, x) ^ y;
        cells[threadIdx.x] = x;
    }
}

template <bool SYNCS>
static double phase_cycles(int threads)
{
    return each_cycles(2000, [=](int rounds) { work_in_phases<SYNCS><<<1, threads>>>(3, rounds); });
}

// One warp shows the latency of a phase, and a full block with no barriers its instructions.
static void measure_phases()
{
    auto barrier = STEP(unsigned, (__syncthreads(), x));
    double latency = phase_cycles<true>(32) + latency_of<unsigned>(barrier, 1024) -
                     latency_of<unsigned>(barrier);
    print_rate("phase_overlap",
               overlap_of(latency, phase_cycles<false>(1024), phase_cycles<true>(1024)));
}

#endif
