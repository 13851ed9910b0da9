// Right solutions of select_above. See parts.h.
#include "atomics.h"
#include "parts.h"

#define ARGUMENTS const int *d_in, int n, int limit, int *d_out, int *d_count
#define SOLUTION(name) extern "C" void name(ARGUMENTS, void *d_scratch)
#define RUN(kernel, blocks, threads)                                                               \
    CUDA_CHECK(cudaMemsetAsync(d_count, 0, sizeof *d_count));                                      \
    kernel<<<blocks, threads>>>(d_in, n, limit, d_out, d_count)

// All the threads call. Returns the first of `length` slots that are the block's.
static __device__ int block_reserve(int length, int *d_count)
{
    __shared__ int start;
    if (threadIdx.x == 0)
        start = atomicAdd(d_count, length);
    __syncthreads();
    return start;
}

template <typename Walk, int ROOM>
static __global__ void list_in_shared(ARGUMENTS)
{
    __shared__ int kept[ROOM], length;
    if (threadIdx.x == 0)
        length = 0;
    __syncthreads();
    Walk::walk(d_in, n, [&](int x) {
        if (x > limit)
            kept[atomicAdd(&length, 1)] = x;
    });
    __syncthreads();
    int start = block_reserve(length, d_count);
    for (int i = threadIdx.x; i < length; i += blockDim.x)
        d_out[start + i] = kept[i];
}

SOLUTION(list_of_256)
{
    RUN((list_in_shared<Tiled<1>, 256>), divide_up(n, 256), 256);
}

SOLUTION(list_of_1024)
{
    RUN((list_in_shared<Tiled<4>, 1024>), divide_up(n, 1024), 256);
}

SOLUTION(list_of_quads)
{
    RUN((list_in_shared<Striding<4>, 2048 + 4>), divide_up(n, 2048), 512);
}

SOLUTION(list_that_fills_shared_memory)
{
    RUN((list_in_shared<Tiled<88>, 88 * 128>), divide_up(n, 88 * 128), 128);
}

SOLUTION(list_for_1024_threads)
{
    RUN((list_in_shared<Tiled<1>, 1024>), divide_up(n, 1024), 1024);
}

template <int ITEMS>
static __global__ void by_ballots(ARGUMENTS)
{
    int values[ITEMS], total = 0, start = 0;
    unsigned votes[ITEMS];
    for (int k = 0; k < ITEMS; k++) {
        int i = (THREAD / 32 * ITEMS + k) * 32 + LANE;
        values[k] = i < n ? d_in[i] : INT_MIN;
    }
    for (int k = 0; k < ITEMS; k++)
        total += __popc(votes[k] = __ballot_sync(ALL_LANES, values[k] > limit));
    if (LANE == 0)
        start = atomicAdd(d_count, total);
    start = __shfl_sync(ALL_LANES, start, 0);
    for (int k = 0; k < ITEMS; start += __popc(votes[k++]))
        if (values[k] > limit)
            d_out[start + __popc(votes[k] & ((1u << LANE) - 1))] = values[k];
}

SOLUTION(atomic_for_each_warp)
{
    RUN(by_ballots<1>, divide_up(n, 256), 256);
}

SOLUTION(atomic_for_four_votes)
{
    RUN(by_ballots<4>, divide_up(n, 1024), 256);
}

SOLUTION(atomic_for_sixteen_votes)
{
    RUN(by_ballots<16>, divide_up(n, 4096), 256);
}

// Each thread counts what it will keep, and reads it again to store it.
template <typename Walk>
static __global__ void count_then_copy(ARGUMENTS)
{
    unsigned own = 0, total;
    Walk::walk(d_in, n, [&](int x) { own += x > limit; });
    int at = block_scan(own, &total) - own;
    at += block_reserve(total, d_count);
    Walk::walk(d_in, n, [&](int x) {
        if (x > limit)
            d_out[at++] = x;
    });
}

SOLUTION(scattered_stores)
{
    RUN(count_then_copy<Striding<1>>, 1024, 256);
}

SOLUTION(scan_of_quads)
{
    RUN(count_then_copy<Striding<4>>, divide_up(n, 1024), 256);
}

SOLUTION(thread_runs)
{
    RUN(count_then_copy<ThreadRuns>, divide_up(n, 16 * 256), 256);
}

static __global__ void list_in_local_memory(ARGUMENTS)
{
    int kept[32], length = 0;
    Tiled<32>::walk(d_in, n, [&](int x) {
        if (x > limit)
            kept[length++] = x;
    });
    int start = atomicAdd(d_count, length);
    for (int i = 0; i < length; i++)
        d_out[start + i] = kept[i];
}

SOLUTION(list_for_each_thread)
{
    RUN(list_in_local_memory, divide_up(n, 32 * 256), 256);
}

static __global__ void stride_with_barriers(ARGUMENTS)
{
    for (int first = blockIdx.x * blockDim.x; first < n; first += THREADS) {
        int i = first + threadIdx.x, x = i < n ? d_in[i] : INT_MIN;
        unsigned total, slot = block_scan(x > limit, &total) - 1;
        slot += block_reserve(total, d_count);
        if (x > limit)
            d_out[slot] = x;
    }
}

SOLUTION(scan_for_each_round)
{
    RUN(stride_with_barriers, 4 * multiprocessors(), 512);
}
