// Pieces that the solutions in this folder share.
#ifndef PIECES_H
#define PIECES_H

#include "basics.h"

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <math.h>
#include <vector>

namespace cg = cooperative_groups;

static inline __device__ int lane_id()
{
    return threadIdx.x % 32;
}

static inline __device__ int warp_id()
{
    return threadIdx.x / 32;
}

// ---- Memory

// Neighbours that move in one access.
template <typename T, int WIDTH>
struct alignas(sizeof(T) * WIDTH) Pack {
    T at[WIDTH];
};

// Elements i and on, with `pad` for those past the end. i is a multiple of WIDTH.
template <int WIDTH, typename T>
static __device__ Pack<T, WIDTH> load_pack(const T *in, int i, int n, T pad)
{
    if (i + WIDTH <= n)
        return *(const Pack<T, WIDTH> *)(in + i);
    Pack<T, WIDTH> pack;
    for (int j = 0; j < WIDTH; j++)
        pack.at[j] = i + j < n ? in[i + j] : pad;
    return pack;
}

template <typename T>
static std::vector<T> download(const T *d_from, int count)
{
    std::vector<T> copy(count);
    CUDA_CHECK(cudaMemcpy(copy.data(), d_from, count * sizeof(T), cudaMemcpyDeviceToHost));
    return copy;
}

template <typename T>
static void upload(T *d_to, const T *from, int count = 1)
{
    CUDA_CHECK(cudaMemcpy(d_to, from, count * sizeof(T), cudaMemcpyHostToDevice));
}

template <typename T>
static void clear(T *d_cells, int count = 1)
{
    CUDA_CHECK(cudaMemsetAsync(d_cells, 0, count * sizeof(T)));
}

template <typename T>
static T *allocate(int count)
{
    T *d_memory;
    CUDA_CHECK(cudaMalloc(&d_memory, count * sizeof(T)));
    return d_memory;
}

static inline __device__ void acquire(int *lock)
{
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    __threadfence();
}

static inline __device__ void release(int *lock)
{
    __threadfence();
    atomicExch(lock, 0);
}

// ---- Walks over the input

// Who has a contiguous run of the input, and strides over it.
enum Owner { GRID, BLOCK, WARP, THREAD };

// Calls visit(element, index) for this thread's share, with DEPTH loads of WIDTH in flight.
template <Owner OWNER, int WIDTH, int DEPTH, typename T, typename Visit>
static __device__ void walk(const T *in, int n, Visit visit)
{
    int begin = 0, end = n, rank = global_id(), team = grid_size();
    if (OWNER != GRID) {
        team = OWNER == BLOCK ? blockDim.x : OWNER == WARP ? 32 : 1;
        rank = OWNER == BLOCK ? threadIdx.x : OWNER == WARP ? lane_id() : 0;
        int owner = OWNER == BLOCK ? blockIdx.x : global_id() / team;
        int run = ceil_div(n, grid_size() * WIDTH) * team * WIDTH;
        begin = owner * run;
        if (begin >= n)
            return;
        end = min(n, begin + run);
    }
    const Pack<T, WIDTH> *packs = (const Pack<T, WIDTH> *)in;
    int i = begin / WIDTH + rank, last = end / WIDTH;
    for (; DEPTH > 1 && i + (DEPTH - 1) * team < last; i += DEPTH * team) {
        Pack<T, WIDTH> held[DEPTH];
#pragma unroll
        for (int d = 0; d < DEPTH; d++)
            held[d] = packs[i + d * team];
#pragma unroll
        for (int j = 0; j < DEPTH * WIDTH; j++)
            visit(held[j / WIDTH].at[j % WIDTH], (i + j / WIDTH * team) * WIDTH + j % WIDTH);
    }
    for (; i < last; i += team) {
        Pack<T, WIDTH> pack = packs[i];
#pragma unroll
        for (int j = 0; j < WIDTH; j++)
            visit(pack.at[j], i * WIDTH + j);
    }
    for (i = last * WIDTH + rank; WIDTH > 1 && i < end; i += team)
        visit(in[i], i);
}

// ---- Scans

template <typename T>
static __device__ T warp_inclusive(T value)
{
    for (int gap = 1; gap < 32; gap *= 2) {
        T other = __shfl_up_sync(WHOLE_WARP, value, gap);
        if (lane_id() >= gap)
            value += other;
    }
    return value;
}

// The sum of the earlier warps' amounts. The last lane has its warp's.
template <typename T>
static __device__ T warps_before(T amount, T &total)
{
    __shared__ T amounts[32];
    if (lane_id() == 31)
        amounts[warp_id()] = amount;
    __syncthreads();
    T own = lane_id() < blockDim.x / 32 ? amounts[lane_id()] : 0;
    __syncthreads();
    T upto = warp_inclusive(own);
    total = __shfl_sync(WHOLE_WARP, upto, 31);
    return __shfl_sync(WHOLE_WARP, upto - own, warp_id());
}

template <typename T>
static __device__ T block_exclusive(T value, T &total)
{
    T upto = warp_inclusive(value);
    return warps_before(upto, total) + upto - value;
}

// The same by doubling gaps in shared memory.
template <int THREADS, typename T>
static __device__ T doubling_exclusive(T value, T &total)
{
    __shared__ T cells[THREADS];
    T upto = cells[threadIdx.x] = value;
    __syncthreads();
    for (int gap = 1; gap < THREADS; gap *= 2) {
        if (threadIdx.x >= gap)
            upto += cells[threadIdx.x - gap];
        __syncthreads();
        cells[threadIdx.x] = upto;
        __syncthreads();
    }
    total = cells[THREADS - 1];
    __syncthreads();
    return upto - value;
}

// One block's exclusive scan in place. The total goes to cells[count].
template <typename T>
static __global__ void scan_in_one_block(T *cells, int count)
{
    T carry = 0, total;
    for (int first = 0; first < count; first += blockDim.x) {
        int i = first + threadIdx.x;
        T before = block_exclusive(i < count ? cells[i] : 0, total);
        if (i < count)
            cells[i] = carry + before;
        carry += total;
    }
    if (threadIdx.x == 0)
        cells[count] = carry;
}

// The same on the host. Returns the total.
template <typename T>
static T scan_on_host(T *d_cells, int count)
{
    std::vector<T> cells = download(d_cells, count);
    T total = 0;
    for (T &cell : cells) {
        T own = cell;
        cell = total;
        total += own;
    }
    upload(d_cells, cells.data(), count);
    return total;
}

// ---- Reductions
//
// A job has the input (in, n) and a type Part of partial results, with none(), of(element, index)
// and join(a, b). store(part) sets the outputs, and merge(part) joins to them atomically.

template <typename T>
struct alignas(2 * sizeof(T)) Ends {
    T low, high;
};

template <typename T>
static __device__ T shuffle_down(T value, int gap)
{
    return __shfl_down_sync(WHOLE_WARP, value, gap);
}

template <typename T>
static __device__ Ends<T> shuffle_down(Ends<T> ends, int gap)
{
    return {shuffle_down(ends.low, gap), shuffle_down(ends.high, gap)};
}

// Lane 0 gets the result.
template <typename Job>
static __device__ typename Job::Part warp_join(typename Job::Part part)
{
    for (int gap = 16; gap > 0; gap /= 2)
        part = Job::join(part, shuffle_down(part, gap));
    return part;
}

// How a block joins its threads' parts.
enum Joining { SHUFFLES, TREE, MODULO_TREE, SERIAL };

// Thread 0 gets the result. Two calls need a barrier between them.
template <typename Job, int THREADS, Joining JOINING>
static __device__ typename Job::Part block_join(typename Job::Part part)
{
    __shared__ typename Job::Part parts[JOINING == SHUFFLES ? 32 : THREADS];
    int t = threadIdx.x;
    if constexpr (JOINING == SHUFFLES) {
        part = warp_join<Job>(part);
        if (lane_id() == 0)
            parts[warp_id()] = part;
        __syncthreads();
        if (t < 32)
            part = warp_join<Job>(t < THREADS / 32 ? parts[t] : Job::none());
    } else {
        parts[t] = part;
        __syncthreads();
        if constexpr (JOINING == TREE) {
            for (int half = THREADS / 2; half > 0; half /= 2) {
                if (t < half)
                    parts[t] = part = Job::join(part, parts[t + half]);
                __syncthreads();
            }
        } else if constexpr (JOINING == MODULO_TREE) {
            for (int gap = 1; gap < THREADS; gap *= 2) {
                if (t % (2 * gap) == 0)
                    parts[t] = part = Job::join(part, parts[t + gap]);
                __syncthreads();
            }
        } else if (t == 0) {
            for (int i = 1; i < THREADS; i++)
                part = Job::join(part, parts[i]);
        }
    }
    return part;
}

// The shape of a reduction's main kernel.
template <int BLOCK_SIZE, int WIDTH = 1, int DEPTH = 1, Owner OWNER = GRID,
          Joining JOINING = SHUFFLES>
struct Plan {
    static constexpr int THREADS = BLOCK_SIZE;

    template <typename Job>
    static __device__ typename Job::Part thread_part(const Job &job)
    {
        auto part = Job::none();
        walk<OWNER, WIDTH, DEPTH>(
            job.in, job.n, [&](auto value, int i) { part = Job::join(part, job.of(value, i)); });
        return part;
    }

    template <typename Job>
    static __device__ typename Job::Part block_part(const Job &job)
    {
        return block_join<Job, THREADS, JOINING>(thread_part(job));
    }
};

template <typename Job>
static __global__ void store_none(Job job)
{
    job.store(Job::none());
}

template <typename P, Owner MERGER, typename Job>
static __global__ void merge_parts(Job job)
{
    if constexpr (MERGER == BLOCK) {
        auto part = P::block_part(job);
        if (threadIdx.x == 0)
            job.merge(part);
    } else if constexpr (MERGER == WARP) {
        auto part = warp_join<Job>(P::thread_part(job));
        if (lane_id() == 0)
            job.merge(part);
    } else {
        job.merge(P::thread_part(job));
    }
}

// One launch starts the outputs. In the next, each block, warp or thread merges its part.
template <typename P, Owner MERGER = BLOCK, typename Job>
static void by_atomics(Job job, int blocks)
{
    store_none<<<1, 1>>>(job);
    merge_parts<P, MERGER><<<blocks, P::THREADS>>>(job);
}

template <typename P, typename Job>
static __global__ void store_block_parts(Job job, typename Job::Part *parts)
{
    auto part = P::block_part(job);
    if (threadIdx.x == 0)
        parts[blockIdx.x] = part;
}

template <typename P, typename Job>
static __global__ void store_thread_parts(Job job, typename Job::Part *parts)
{
    parts[global_id()] = P::thread_part(job);
}

// One block joins the parts and stores the result.
template <int THREADS, typename Job>
static __device__ void finish(const Job &job, const typename Job::Part *parts, int count)
{
    auto part = Job::none();
    for (int i = threadIdx.x; i < count; i += THREADS)
        part = Job::join(part, parts[i]);
    part = block_join<Job, THREADS, SHUFFLES>(part);
    if (threadIdx.x == 0)
        job.store(part);
}

template <int THREADS, typename Job>
static __global__ void finish_parts(Job job, const typename Job::Part *parts, int count)
{
    finish<THREADS>(job, parts, count);
}

template <typename Job>
static __global__ void finish_alone(Job job, const typename Job::Part *parts, int count)
{
    auto part = Job::none();
    for (int i = 0; i < count; i++)
        part = Job::join(part, parts[i]);
    job.store(part);
}

template <typename P, typename Job>
static void by_two_launches(Job job, int blocks, void *d_scratch)
{
    auto *parts = (typename Job::Part *)d_scratch;
    store_block_parts<P><<<blocks, P::THREADS>>>(job, parts);
    finish_parts<P::THREADS><<<1, P::THREADS>>>(job, parts, blocks);
}

template <typename P, typename Job>
static __global__ void last_block_finishes(Job job, typename Job::Part *parts, unsigned *done)
{
    auto part = P::block_part(job);
    bool last = false;
    if (threadIdx.x == 0) {
        parts[blockIdx.x] = part;
        __threadfence();
        last = atomicAdd(done, 1) == gridDim.x - 1;
        __threadfence();
    }
    if (__syncthreads_or(last))
        finish<P::THREADS>(job, parts, gridDim.x);
}

template <typename P, typename Job>
static void by_last_block(Job job, int blocks, void *d_scratch)
{
    auto *parts = (typename Job::Part *)d_scratch;
    unsigned *done = (unsigned *)(parts + blocks);
    clear(done);
    last_block_finishes<P><<<blocks, P::THREADS>>>(job, parts, done);
}

template <typename P, typename Job>
static __global__ void first_block_finishes(Job job, typename Job::Part *parts)
{
    auto part = P::block_part(job);
    if (threadIdx.x == 0)
        parts[blockIdx.x] = part;
    cg::this_grid().sync();
    if (blockIdx.x == 0)
        finish<P::THREADS>(job, parts, gridDim.x);
}

template <typename P, typename Job>
static void by_grid_sync(Job job, int blocks, void *d_scratch)
{
    launch_together(first_block_finishes<P, Job>, blocks, P::THREADS, job,
                    (typename Job::Part *)d_scratch);
}

template <typename Job>
static typename Job::Part join_on_host(const typename Job::Part *d_parts, int count)
{
    auto total = Job::none();
    for (auto part : download(d_parts, count))
        total = Job::join(total, part);
    return total;
}

// The job of joining another job's parts.
template <typename Job>
struct PartsOf {
    using Part = typename Job::Part;
    const Part *in;
    int n;
    static __device__ Part none()
    {
        return Job::none();
    }
    static __device__ Part of(Part part, int)
    {
        return part;
    }
    static __device__ Part join(Part a, Part b)
    {
        return Job::join(a, b);
    }
};

// A launch for each level, in which a block joins `tile` >= 32 items.
template <typename P, typename Job>
static void by_levels(Job job, int tile, void *d_scratch, bool waits = false)
{
    auto *parts = (typename Job::Part *)d_scratch;
    int count = ceil_div(job.n, tile);
    store_block_parts<P><<<count, P::THREADS>>>(job, parts);
    while (count > 1) {
        if (waits)
            CUDA_CHECK(cudaDeviceSynchronize());
        PartsOf<Job> level = {parts, count};
        parts += ceil_div(count, 32) * 32;
        count = ceil_div(count, tile);
        store_block_parts<P><<<count, P::THREADS>>>(level, parts);
    }
    finish_alone<<<1, 1>>>(job, parts, 1);
}

template <typename Job>
static __global__ void fold_in_half(typename Job::Part *parts, int count)
{
    int i = global_id(), other = i + (count + 1) / 2;
    if (other < count)
        parts[i] = Job::join(parts[i], parts[other]);
}

// Every thread stores a part, and each later launch halves their number.
template <typename P, typename Job>
static void by_halving(Job job, int blocks, void *d_scratch)
{
    auto *parts = (typename Job::Part *)d_scratch;
    store_thread_parts<P><<<blocks, P::THREADS>>>(job, parts);
    for (int count = blocks * P::THREADS; count > 1; count = (count + 1) / 2)
        fold_in_half<Job><<<ceil_div(count / 2, P::THREADS), P::THREADS>>>(parts, count);
    finish_alone<<<1, 1>>>(job, parts, 1);
}

// A launch for each piece of the input.
template <typename P, typename Job>
static void by_pieces(Job job, int piece, int blocks)
{
    store_none<<<1, 1>>>(job);
    for (int first = 0; first < job.n; first += piece) {
        Job some = job;
        some.in += first;
        some.n = min(piece, job.n - first);
        merge_parts<P, BLOCK><<<blocks, P::THREADS>>>(some);
    }
}

// The job of adding elements of type T in type Total.
template <typename T, typename Total = T>
struct Sum {
    using Part = Total;
    const T *in;
    int n;
    T *out;
    static __host__ __device__ Part none()
    {
        return 0;
    }
    static __device__ Part of(T value, int)
    {
        return value;
    }
    static __host__ __device__ Part join(Part a, Part b)
    {
        return a + b;
    }
    __device__ void store(Part part) const
    {
        *out = (T)part;
    }
};

// The job of counting the ints that pass a test.
template <typename Test>
struct Count : Sum<int> {
    Test test;
    __device__ int of(int value, int) const
    {
        return test(value);
    }
    __device__ void merge(int part) const
    {
        if (part != 0)
            atomicAdd(out, part);
    }
};

#endif
