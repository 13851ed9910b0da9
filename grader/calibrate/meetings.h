// What it costs threads to meet in global memory: atomics, fences, flags and grid syncs.
#ifndef WARPLAB_MEETINGS_H
#define WARPLAB_MEETINGS_H

#include "instructions.h"

#include <cmath>
#include <cooperative_groups.h>

#define ACCESS(result) [] __device__(unsigned *d_word) -> unsigned { return result; }

// One thread makes each access when the one before has ended. The words hold 0.
template <typename Access>
static __global__ void one_by_one(Access access, unsigned *d_words, int rounds)
{
    unsigned zero = 0;
#pragma unroll 1
    for (int round = 0; round < rounds; round++)
        zero = access(d_words + round % 64 * 128 + zero);
    keep(zero);
}

// The first `lanes` of each warp access a word each. Warps take turns among `groups` of 32 words.
template <typename Access>
static __global__ void all_at_once(Access access, unsigned *d_words, unsigned lanes,
                                   unsigned groups, int rounds)
{
    unsigned sum = 0, lane = threadIdx.x % 32;
#pragma unroll 1
    for (int round = 0; lane < lanes && round < rounds; round++)
        sum += access(d_words + THREAD / 32 % groups * 32 + lane);
    keep(sum);
}

template <typename Access>
static double ns_for_warp(Access access, unsigned lanes, unsigned groups = 1)
{
    int blocks = 4 * card.multiProcessorCount;
    return 1000 *
           each_us(8,
                   [=](int rounds) {
                       all_at_once<<<blocks, 256>>>(access, (unsigned *)d_arena, lanes, groups,
                                                    rounds);
                   }) /
           (8 * blocks);
}

// Each warp has an address of its own, far from the others.
static __global__ void add_apart(unsigned *d_words, int rounds)
{
#pragma unroll 1
    for (int round = 0; threadIdx.x % 32 == 0 && round < rounds; round++)
        atomicAdd(d_words + THREAD * 4, round);
}

// Each block waits for the one before. Blocks start in order.
static __global__ void relay(volatile unsigned long long *d_flags)
{
    while (blockIdx.x > 0 && !d_flags[blockIdx.x - 1])
        continue;
    d_flags[blockIdx.x] = 1;
}

static __global__ void add_by_swaps(unsigned *d_sum, int rounds)
{
    for (int round = 0; round < rounds; round++)
        for (unsigned guess = *d_sum, found; (found = atomicCAS(d_sum, guess, guess + 1)) != guess;)
            guess = found;
}

static __global__ void sync_grid(unsigned *d_words, int rounds)
{
#pragma unroll 1
    for (int round = 0; round < rounds; round++) {
        d_words[THREAD] = 0;
        cooperative_groups::this_grid().sync();
    }
}

static double grid_sync_cycles(int blocks)
{
    return each_cycles(50, [=](int rounds) {
        void *arguments[] = {&d_arena, &rounds};
        CUDA_CHECK(cudaLaunchCooperativeKernel((const void *)sync_grid, blocks, 64, arguments));
    });
}

static void measure_meetings()
{
    unsigned *d_words = (unsigned *)d_arena;
    int multiprocessors = card.multiProcessorCount;
    CUDA_CHECK(cudaMemset(d_words, 0, MEGABYTE));
    double loop = loop_cycles();
    auto latency = [=](auto access) {
        return each_cycles(256,
                           [=](int rounds) { one_by_one<<<1, 1>>>(access, d_words, rounds); }) -
               loop;
    };
    double load = latency(ACCESS(__ldcg(d_word))), atomic = latency(ACCESS(atomicExch(d_word, 0)));
    // A fence nearly always has a store to wait for.
    double fence = latency(ACCESS((*d_word = 0, __threadfence(), 0)));
    print_rate("l2_latency", load);
    print_rate("atomic_latency", atomic);
    print_rate("fence_latency", fence);
    // A grid sync is a fence, an atomic and an acquire. Its other instructions take as long as
    // about eleven rounds of a loop.
    print_rate("acquire_latency", grid_sync_cycles(1) - fence - atomic - load - 11 * loop);
    print_rate("relay_latency",
               each_cycles(2 * multiprocessors, [=](int blocks) {
                   CUDA_CHECK(cudaMemsetAsync(d_words, 0, 4 * multiprocessors * sizeof(long long)));
                   relay<<<blocks, 1>>>((unsigned long long *)d_words);
               }) - loop);
    print_rate("swap_ns",
               1000 * each_us(64, [=](int blocks) { add_by_swaps<<<blocks, 1>>>(d_words, 1); }));

    auto add = ACCESS((atomicAdd(d_word, threadIdx.x), 0));
    double atomic_ns = ns_for_warp(add, 1), line_ns = ns_for_warp(add, 32, 2);
    print_rate("atomic_ns", atomic_ns);
    print_rate("float_atomic_ns", ns_for_warp(ACCESS((atomicAdd((float *)d_word, 1.0f), 0)), 1));
    print_rate("sector_atomic_ns", line_ns / 4);
    print_rate("queue_bytes", 128 * exp2(round(log2(16 * ns_for_warp(add, 32, 16) / line_ns))));
    print_rate("l2_queues", atomic_ns * 8192 / 1000 / each_us(128, [=](int rounds) {
                                add_apart<<<1024, 256>>>(d_words, rounds);
                            }));
    print_rate("hot_read_ns", ns_for_warp(ACCESS(*(volatile unsigned *)d_word), 1));
    int blocks;
    CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, sync_grid, 64, 0));
    blocks *= multiprocessors;
    print_rate("waiting_ns", 1000 * grid_sync_cycles(blocks) / cycles_per_us / blocks - atomic_ns);
}

#endif
