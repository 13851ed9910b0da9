// Reductions, put together from a walk over the input, a way to combine a block, and a finish.
//
// A Job has the types Element and Value, and the functions none(), of(element), join(a, b),
// publish(value), which joins it to the outputs atomically, and store(value).
#ifndef REDUCTIONS_H
#define REDUCTIONS_H

#include "parts.h"

template <typename Job>
static __device__ typename Job::Value warp_join(typename Job::Value value)
{
    for (int half = 16; half > 0; half /= 2) {
        unsigned words[sizeof value / 4];
        memcpy(words, &value, sizeof value);
        for (unsigned &word : words)
            word = __shfl_down_sync(ALL_LANES, word, half);
        typename Job::Value other;
        memcpy(&other, words, sizeof other);
        value = Job::join(value, other);
    }
    return value;
}

// Each of these returns whether the thread is left with a value to pass on.

struct Alone {
    template <typename Job>
    static __device__ bool combine(typename Job::Value &)
    {
        return true;
    }
};

struct Warps {
    template <typename Job>
    static __device__ bool combine(typename Job::Value &value)
    {
        value = warp_join<Job>(value);
        return LANE == 0;
    }
};

struct Shuffles {
    template <typename Job>
    static __device__ bool combine(typename Job::Value &value)
    {
        __shared__ typename Job::Value totals[32];
        value = warp_join<Job>(value);
        if (LANE == 0)
            totals[WARP] = value;
        __syncthreads();
        if (WARP == 0)
            value = warp_join<Job>(LANE < (int)blockDim.x / 32 ? totals[LANE] : Job::none());
        return threadIdx.x == 0;
    }
};

enum Shape { HALVES, REMAINDERS, CONFLICTS, SERIAL };

template <Shape SHAPE>
struct Tree {
    template <typename Job>
    static __device__ bool combine(typename Job::Value &value)
    {
        __shared__ typename Job::Value cells[1024];
        unsigned t = threadIdx.x, width = blockDim.x;
        cells[t] = value;
        __syncthreads();
        for (unsigned half = width / 2, run = 1; SHAPE != SERIAL && half > 0; half /= 2, run *= 2) {
            unsigned left = SHAPE == CONFLICTS ? 2 * run * t : t;
            if (SHAPE == REMAINDERS ? t % (2 * run) == 0 : t < half)
                cells[left] = Job::join(cells[left], cells[left + (SHAPE == HALVES ? half : run)]);
            __syncthreads();
        }
        value = cells[0];
        for (unsigned i = 1; SHAPE == SERIAL && t == 0 && i < width; i++)
            value = Job::join(value, cells[i]);
        return t == 0;
    }
};

template <typename Walk, typename Job>
static __device__ typename Job::Value own_share(const Job &job, const typename Job::Element *d_in,
                                                int n)
{
    typename Job::Value value = Job::none();
    Walk::walk(d_in, n, [&](typename Job::Element x) { value = Job::join(value, job.of(x)); });
    return value;
}

template <typename Job>
static __global__ void start_outputs(Job job)
{
    job.store(Job::none());
}

template <typename Walk, typename Block, typename Job>
static __global__ void publish_shares(Job job, const typename Job::Element *d_in, int n)
{
    auto value = own_share<Walk>(job, d_in, n);
    if (Block::template combine<Job>(value))
        job.publish(value);
}

template <typename Walk, typename Block, typename Job>
static __global__ void write_shares(Job job, const typename Job::Element *d_in, int n,
                                    typename Job::Value *d_shares)
{
    auto value = own_share<Walk>(job, d_in, n);
    if (Block::template combine<Job>(value))
        d_shares[blockIdx.x] = value;
}

template <typename Block, typename Job>
static __device__ void join_in_block(const Job &job, const typename Job::Value *d_shares, int count)
{
    auto value = Job::none();
    for (int i = threadIdx.x; i < count; i += blockDim.x)
        value = Job::join(value, d_shares[i]);
    if (Block::template combine<Job>(value))
        job.store(value);
}

template <typename Block, typename Job>
static __global__ void join_shares(Job job, const typename Job::Value *d_shares, int count)
{
    join_in_block<Block>(job, d_shares, count);
}

template <typename Walk, typename Block, typename Job>
static void by_atomics(Job job, const typename Job::Element *d_in, int n, int blocks, int threads)
{
    start_outputs<<<1, 1>>>(job);
    publish_shares<Walk, Block><<<blocks, threads>>>(job, d_in, n);
}

template <typename Walk, typename Block, typename Job>
static void in_two_launches(Job job, const typename Job::Element *d_in, int n, int blocks,
                            int threads, void *d_scratch)
{
    auto *d_shares = (typename Job::Value *)d_scratch;
    write_shares<Walk, Block><<<blocks, threads>>>(job, d_in, n, d_shares);
    join_shares<Block><<<1, threads>>>(job, d_shares, blocks);
}

template <typename Job>
static __global__ void store_value(Job job, typename Job::Value value)
{
    job.store(value);
}

template <typename Walk, typename Block, typename Job>
static void ending_on_host(Job job, const typename Job::Element *d_in, int n, int blocks,
                           int threads, void *d_scratch)
{
    auto *d_shares = (typename Job::Value *)d_scratch;
    std::vector<typename Job::Value> shares(blocks);
    write_shares<Walk, Block><<<blocks, threads>>>(job, d_in, n, d_shares);
    CUDA_CHECK(
        cudaMemcpy(shares.data(), d_shares, blocks * sizeof *d_shares, cudaMemcpyDeviceToHost));
    auto value = Job::none();
    for (auto share : shares)
        value = Job::join(value, share);
    store_value<<<1, 1>>>(job, value);
}

template <typename Walk, typename Job>
static __global__ void last_block_joins(Job job, const typename Job::Element *d_in, int n,
                                        unsigned *d_done, typename Job::Value *d_shares)
{
    bool is_last = false;
    auto value = own_share<Walk>(job, d_in, n);
    if (Shuffles::combine<Job>(value)) {
        d_shares[blockIdx.x] = value;
        __threadfence();
        is_last = atomicAdd(d_done, 1) == gridDim.x - 1;
        __threadfence();
    }
    if (__syncthreads_or(is_last))
        join_in_block<Shuffles>(job, d_shares, gridDim.x);
}

template <typename Walk, typename Job>
static void by_last_block(Job job, const typename Job::Element *d_in, int n, int blocks,
                          int threads, void *d_scratch)
{
    CUDA_CHECK(cudaMemsetAsync(d_scratch, 0, sizeof(unsigned)));
    last_block_joins<Walk><<<blocks, threads>>>(job, d_in, n, (unsigned *)d_scratch,
                                                (typename Job::Value *)d_scratch + 64);
}

template <typename Walk, typename Job>
static __global__ void sync_and_join(Job job, const typename Job::Element *d_in, int n,
                                     typename Job::Value *d_shares)
{
    auto value = own_share<Walk>(job, d_in, n);
    if (Shuffles::combine<Job>(value))
        d_shares[blockIdx.x] = value;
    cg::this_grid().sync();
    if (blockIdx.x == 0)
        join_in_block<Shuffles>(job, d_shares, gridDim.x);
}

template <typename Walk, typename Job>
static void by_grid_sync(Job job, const typename Job::Element *d_in, int n, int threads,
                         void *d_scratch)
{
    void *arguments[] = {&job, &d_in, &n, &d_scratch};
    auto kernel = sync_and_join<Walk, Job>;
    CUDA_CHECK(cudaLaunchCooperativeKernel((const void *)kernel, resident_blocks(kernel, threads),
                                           threads, arguments));
}

#endif
