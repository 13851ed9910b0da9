// Pieces shared by the solutions in this folder, model-written without sight of the speed model.
#ifndef KIT_H
#define KIT_H

#include "basics.h"

#include <cooperative_groups.h>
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

template <typename T>
static std::vector<T> fetch(const T *d_values, int count)
{
    std::vector<T> values(count);
    CUDA_CHECK(cudaMemcpy(values.data(), d_values, count * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
}

template <typename T>
static void send(T *d_values, const T *values, int count)
{
    CUDA_CHECK(cudaMemcpy(d_values, values, count * sizeof(T), cudaMemcpyHostToDevice));
}

// Device memory that lasts for one call.
struct Allocation {
    void *memory;
    explicit Allocation(size_t bytes)
    {
        CUDA_CHECK(cudaMalloc(&memory, bytes));
    }
    ~Allocation()
    {
        CUDA_CHECK(cudaDeviceSynchronize());
        CUDA_CHECK(cudaFree(memory));
    }
};

// ---- Packs: W elements that move in one access.

template <typename T, int W>
struct alignas(sizeof(T) * W) Pack {
    T at[W];
};

template <int W, typename T>
static __device__ Pack<T, W> load_pack(const T *in, int i, int n, T padding)
{
    if (i + W <= n)
        return *(const Pack<T, W> *)(in + i);
    Pack<T, W> pack;
#pragma unroll
    for (int w = 0; w < W; w++)
        pack.at[w] = i + w < n ? in[i + w] : padding;
    return pack;
}

template <int W, typename T>
static __device__ void store_pack(T *out, int i, int n, Pack<T, W> pack)
{
    if (i + W <= n) {
        *(Pack<T, W> *)(out + i) = pack;
        return;
    }
#pragma unroll
    for (int w = 0; w < W; w++)
        if (i + w < n)
            out[i + w] = pack.at[w];
}

// ---- Walks: which thread reads which element. W elements a load, U loads in flight.

// Visits packs first, first + step and so on below end, then a share of what fills no pack.
template <int W, int U, typename T, typename F>
static __device__ void visit(const T *in, int n, int first, int end, int step, F use)
{
    const Pack<T, W> *packs = (const Pack<T, W> *)in;
    int i = first;
    for (; U > 1 && i + (U - 1) * step < end; i += U * step) {
        Pack<T, W> held[U];
#pragma unroll
        for (int u = 0; u < U; u++)
            held[u] = packs[i + u * step];
#pragma unroll
        for (int j = 0; j < U * W; j++)
            use(held[j / W].at[j % W]);
    }
    for (; i < end; i += step) {
        Pack<T, W> pack = packs[i];
#pragma unroll
        for (int w = 0; w < W; w++)
            use(pack.at[w]);
    }
    if (W > 1 && global_id() < n % W)
        use(in[n / W * W + global_id()]);
}

template <int W, int U = 1>
struct GridStride {
    template <typename T, typename F>
    static __device__ void each(const T *in, int n, F use)
    {
        visit<W, U>(in, n, global_id(), n / W, grid_size(), use);
    }
};

template <int W, int U = 1>
struct BlockShare {
    template <typename T, typename F>
    static __device__ void each(const T *in, int n, F use)
    {
        int share = ceil_div(ceil_div(n / W, gridDim.x), 32) * 32, first = blockIdx.x * share;
        visit<W, U>(in, n, first + threadIdx.x, min(first + share, n / W), blockDim.x, use);
    }
};

template <int W, int U = 1>
struct WarpShare {
    template <typename T, typename F>
    static __device__ void each(const T *in, int n, F use)
    {
        int share = ceil_div(n / W, grid_size()) * 32, first = global_id() / 32 * share;
        visit<W, U>(in, n, first + lane_id(), min(first + share, n / W), 32, use);
    }
};

template <int W, int U = 1>
struct ThreadShare {
    template <typename T, typename F>
    static __device__ void each(const T *in, int n, F use)
    {
        int share = ceil_div(n / W, grid_size()), first = global_id() * share;
        visit<W, U>(in, n, first, min(first + share, n / W), 1, use);
    }
};

// ---- Reductions. An Op has the types In and Acc, and none, of, join, store, send and merge.

template <typename T>
struct alignas(8) Ends {
    T low, high;
};

template <typename T>
static __device__ T exchange(T value, int mask)
{
    return __shfl_xor_sync(WHOLE_WARP, value, mask);
}

template <typename T>
static __device__ Ends<T> exchange(Ends<T> ends, int mask)
{
    return {exchange(ends.low, mask), exchange(ends.high, mask)};
}

// Joins: the first thread of each group of group(THREADS) threads gets the group's result.

struct NoJoin {
    static constexpr __host__ __device__ int group(int)
    {
        return 1;
    }
    template <int THREADS, typename Op, typename Acc>
    static __device__ Acc run(Acc value)
    {
        return value;
    }
};

struct WarpJoin {
    static constexpr __host__ __device__ int group(int)
    {
        return 32;
    }
    template <int THREADS, typename Op, typename Acc>
    static __device__ Acc run(Acc value)
    {
        for (int mask = 16; mask > 0; mask /= 2)
            value = Op::join(value, exchange(value, mask));
        return value;
    }
};

struct WholeBlock {
    static constexpr __host__ __device__ int group(int threads)
    {
        return threads;
    }
};

struct ShuffleJoin : WholeBlock {
    template <int THREADS, typename Op, typename Acc>
    static __device__ Acc run(Acc value)
    {
        __shared__ Acc warps[32];
        value = WarpJoin::run<THREADS, Op>(value);
        if (lane_id() == 0)
            warps[warp_id()] = value;
        __syncthreads();
        if (warp_id() == 0)
            value = WarpJoin::run<THREADS, Op>(lane_id() < THREADS / 32 ? warps[lane_id()]
                                                                        : Op::none());
        return value;
    }
};

struct TreeJoin : WholeBlock {
    template <int THREADS, typename Op, typename Acc>
    static __device__ Acc run(Acc value)
    {
        __shared__ Acc cells[THREADS];
        cells[threadIdx.x] = value;
        for (int half = THREADS / 2; half > 0; half /= 2) {
            __syncthreads();
            if (threadIdx.x < half)
                cells[threadIdx.x] = value = Op::join(value, cells[threadIdx.x + half]);
        }
        return value;
    }
};

struct NeighbourJoin : WholeBlock {
    template <int THREADS, typename Op, typename Acc>
    static __device__ Acc run(Acc value)
    {
        __shared__ Acc cells[THREADS];
        cells[threadIdx.x] = value;
#pragma unroll
        for (int gap = 1; gap < THREADS; gap *= 2) {
            __syncthreads();
            if (threadIdx.x % (2 * gap) == 0)
                cells[threadIdx.x] = value = Op::join(value, cells[threadIdx.x + gap]);
        }
        return value;
    }
};

struct SerialJoin : WholeBlock {
    template <int THREADS, typename Op, typename Acc>
    static __device__ Acc run(Acc value)
    {
        __shared__ Acc cells[THREADS];
        cells[threadIdx.x] = value;
        __syncthreads();
        if (threadIdx.x == 0)
            for (int i = 1; i < THREADS; i++)
                value = Op::join(value, cells[i]);
        return value;
    }
};

template <typename Walk, typename Join, int THREADS, typename Op>
static __device__ typename Op::Acc fold_input(Op op, const typename Op::In *in, int n)
{
    typename Op::Acc value = Op::none();
    Walk::each(in, n, [&](typename Op::In x) { value = Op::join(value, op.of(x)); });
    return Join::template run<THREADS, Op>(value);
}

// One block joins all the parts and stores the result.
template <typename Join, int THREADS, typename Op>
static __device__ void fold_parts(Op op, typename Op::Acc *parts, int count)
{
    typename Op::Acc value = Op::none();
    for (int i = threadIdx.x; i < count; i += THREADS)
        value = Op::join(value, parts[i]);
    value = Join::template run<THREADS, Op>(value);
    if (threadIdx.x == 0)
        op.store(value);
}

template <typename Op>
static __global__ void start_kernel(Op op)
{
    op.store(Op::none());
}

template <typename Walk, typename Join, int THREADS, typename Op>
static __global__ void __launch_bounds__(THREADS)
    merge_kernel(Op op, const typename Op::In *in, int n)
{
    auto value = fold_input<Walk, Join, THREADS>(op, in, n);
    if (threadIdx.x % Join::group(THREADS) == 0)
        op.merge(value);
}

template <typename Walk, typename Join, int THREADS, typename Op>
static __global__ void __launch_bounds__(THREADS)
    parts_kernel(Op op, const typename Op::In *in, int n, typename Op::Acc *parts)
{
    auto value = fold_input<Walk, Join, THREADS>(op, in, n);
    if (threadIdx.x % Join::group(THREADS) == 0)
        parts[global_id() / Join::group(THREADS)] = value;
}

template <int THREADS, typename Op>
static __global__ void __launch_bounds__(THREADS)
    finish_kernel(Op op, typename Op::Acc *parts, int count)
{
    fold_parts<ShuffleJoin, THREADS>(op, parts, count);
}

template <typename Walk, typename Join, int THREADS, typename Op>
static __global__ void __launch_bounds__(THREADS)
    ticket_kernel(Op op, const typename Op::In *in, int n, typename Op::Acc *parts,
                  unsigned *tickets)
{
    __shared__ bool last;
    auto value = fold_input<Walk, Join, THREADS>(op, in, n);
    if (threadIdx.x == 0) {
        parts[blockIdx.x] = value;
        __threadfence();
        last = atomicAdd(tickets, 1) == gridDim.x - 1;
        __threadfence();
    }
    __syncthreads();
    if (last)
        fold_parts<Join, THREADS>(op, parts, gridDim.x);
}

template <typename Walk, typename Join, int THREADS, typename Op>
static __global__ void __launch_bounds__(THREADS)
    together_kernel(Op op, const typename Op::In *in, int n, typename Op::Acc *parts)
{
    auto value = fold_input<Walk, Join, THREADS>(op, in, n);
    if (threadIdx.x == 0)
        parts[blockIdx.x] = value;
    cg::this_grid().sync();
    if (blockIdx.x == 0)
        fold_parts<Join, THREADS>(op, parts, gridDim.x);
}

template <typename Join, int THREADS, typename Op>
static __global__ void __launch_bounds__(THREADS)
    level_kernel(Op op, const typename Op::Acc *parts, int count, typename Op::Acc *next)
{
    auto value =
        Join::template run<THREADS, Op>(global_id() < count ? parts[global_id()] : Op::none());
    if (threadIdx.x == 0 && gridDim.x == 1)
        op.store(value);
    else if (threadIdx.x == 0)
        next[blockIdx.x] = value;
}

template <typename Op>
static __global__ void halve_kernel(Op op, typename Op::Acc *parts, int count)
{
    int i = global_id(), half = (count + 1) / 2;
    if (i + half < count)
        parts[i] = Op::join(parts[i], parts[i + half]);
    if (i == 0 && half == 1)
        op.store(parts[0]);
}

// Each group merges its result into the output with atomics.
template <typename Walk, typename Join, int THREADS, typename Op>
static void by_atomics(Op op, const typename Op::In *in, int n, int blocks)
{
    start_kernel<<<1, 1>>>(op);
    merge_kernel<Walk, Join, THREADS><<<blocks, THREADS>>>(op, in, n);
}

// The same, with a launch for each piece of the input, and perhaps a wait after each.
template <typename Walk, typename Join, int THREADS, typename Op>
static void by_pieces(Op op, const typename Op::In *in, int n, int blocks, int piece, bool wait)
{
    start_kernel<<<1, 1>>>(op);
    for (int first = 0; first < n; first += piece) {
        merge_kernel<Walk, Join, THREADS>
            <<<blocks, THREADS>>>(op, in + first, min(piece, n - first));
        if (wait)
            CUDA_CHECK(cudaDeviceSynchronize());
    }
}

// A second launch, of one block, joins the groups' results.
template <typename Walk, typename Join, int THREADS, int LAST_THREADS = 256, typename Op>
static void by_two_launches(Op op, const typename Op::In *in, int n, int blocks, void *scratch)
{
    auto parts = (typename Op::Acc *)scratch;
    parts_kernel<Walk, Join, THREADS><<<blocks, THREADS>>>(op, in, n, parts);
    finish_kernel<LAST_THREADS>
        <<<1, LAST_THREADS>>>(op, parts, blocks * (THREADS / Join::group(THREADS)));
}

// The block that finishes last joins the blocks' results.
template <typename Walk, typename Join, int THREADS, typename Op>
static void by_last_block(Op op, const typename Op::In *in, int n, int blocks, void *scratch)
{
    CUDA_CHECK(cudaMemsetAsync(scratch, 0, sizeof(unsigned)));
    ticket_kernel<Walk, Join, THREADS>
        <<<blocks, THREADS>>>(op, in, n, (typename Op::Acc *)scratch + 32, (unsigned *)scratch);
}

// Block 0 joins the blocks' results after a grid sync.
template <typename Walk, typename Join, int THREADS, typename Op>
static void by_grid_sync(Op op, const typename Op::In *in, int n, int blocks, void *scratch)
{
    launch_together(together_kernel<Walk, Join, THREADS, Op>, blocks, THREADS, op, in, n,
                    (typename Op::Acc *)scratch);
}

// The host joins the groups' results.
template <typename Walk, typename Join, int THREADS, typename Op>
static void by_host(Op op, const typename Op::In *in, int n, int blocks, void *scratch)
{
    auto parts = (typename Op::Acc *)scratch;
    parts_kernel<Walk, Join, THREADS><<<blocks, THREADS>>>(op, in, n, parts);
    auto value = Op::none();
    for (auto part : fetch(parts, blocks * (THREADS / Join::group(THREADS))))
        value = Op::join(value, part);
    op.send(value);
}

// Each further launch divides the number of results by THREADS.
template <typename Walk, typename Join, int THREADS, typename Op>
static void by_levels(Op op, const typename Op::In *in, int n, int blocks, void *scratch,
                      bool wait = false)
{
    auto parts = (typename Op::Acc *)scratch;
    parts_kernel<Walk, Join, THREADS><<<blocks, THREADS>>>(op, in, n, parts);
    int count = blocks;
    do {
        if (wait)
            CUDA_CHECK(cudaDeviceSynchronize());
        level_kernel<Join, THREADS>
            <<<ceil_div(count, THREADS), THREADS>>>(op, parts, count, parts + count);
        parts += count;
        count = ceil_div(count, THREADS);
    } while (count > 1);
}

// Each thread stores its result, and each further launch halves their number.
template <typename Walk, int THREADS, typename Op>
static void by_halving(Op op, const typename Op::In *in, int n, int blocks, void *scratch)
{
    auto parts = (typename Op::Acc *)scratch;
    parts_kernel<Walk, NoJoin, THREADS><<<blocks, THREADS>>>(op, in, n, parts);
    for (int count = blocks * THREADS; count > 1; count = (count + 1) / 2)
        halve_kernel<<<ceil_div(count / 2, THREADS), THREADS>>>(op, parts, count);
}

// ---- Exclusive scans of one value a thread. Each may be called again at once.

static inline __device__ unsigned warp_inclusive(unsigned value)
{
    for (int gap = 1; gap < 32; gap *= 2) {
        unsigned other = __shfl_up_sync(WHOLE_WARP, value, gap);
        if (lane_id() >= gap)
            value += other;
    }
    return value;
}

struct ShuffleScan {
    template <int THREADS>
    static __device__ unsigned run(unsigned value, unsigned &total)
    {
        __shared__ unsigned warps[32];
        unsigned inclusive = warp_inclusive(value);
        if (lane_id() == 31)
            warps[warp_id()] = inclusive;
        __syncthreads();
        unsigned own = lane_id() < THREADS / 32 ? warps[lane_id()] : 0;
        unsigned sums = warp_inclusive(own);
        total = __shfl_sync(WHOLE_WARP, sums, 31);
        __syncthreads();
        return __shfl_sync(WHOLE_WARP, sums - own, warp_id()) + inclusive - value;
    }
};

struct DoublingScan {
    template <int THREADS>
    static __device__ unsigned run(unsigned value, unsigned &total)
    {
        __shared__ unsigned cells[THREADS];
        unsigned sum = cells[threadIdx.x] = value;
        __syncthreads();
#pragma unroll
        for (int gap = 1; gap < THREADS; gap *= 2) {
            if (threadIdx.x >= gap)
                sum += cells[threadIdx.x - gap];
            __syncthreads();
            cells[threadIdx.x] = sum;
            __syncthreads();
        }
        total = cells[THREADS - 1];
        __syncthreads();
        return sum - value;
    }
};

struct SerialScan {
    template <int THREADS>
    static __device__ unsigned run(unsigned value, unsigned &total)
    {
        __shared__ unsigned cells[THREADS];
        cells[threadIdx.x] = value;
        __syncthreads();
        if (threadIdx.x == 0)
            for (int i = 1; i < THREADS; i++)
                cells[i] += cells[i - 1];
        __syncthreads();
        unsigned sum = cells[threadIdx.x];
        total = cells[THREADS - 1];
        __syncthreads();
        return sum - value;
    }
};

// One block scans in place, and stores the total if asked.
template <int THREADS>
static __global__ void __launch_bounds__(THREADS)
    scan_in_one_block(unsigned *values, int count, unsigned *sum)
{
    unsigned carry = 0;
    for (int first = 0; first < count; first += THREADS) {
        int i = first + threadIdx.x;
        unsigned total, before = ShuffleScan::run<THREADS>(i < count ? values[i] : 0, total);
        if (i < count)
            values[i] = carry + before;
        carry += total;
    }
    if (sum && threadIdx.x == 0)
        *sum = carry;
}

// The host scans in place, and returns the total.
static inline unsigned scan_on_host(unsigned *d_values, int count)
{
    std::vector<unsigned> values = fetch(d_values, count);
    unsigned sum = 0;
    for (unsigned &value : values) {
        sum += value;
        value = sum - value;
    }
    send(d_values, values.data(), count);
    return sum;
}

#endif
