// Lab 08: the timed tasks by CUB, the library that the benchmark compares tuned.cu with.
// It is no submission: the labs forbid CUB. CUB returns an error if its storage is too small.
#include "peer.h"
#include "topk.h"

#include <cub/device/device_reduce.cuh>
#include <iterator>
#include <limits.h>

// ---- min_max, in one pass

// An int converts to this, so CUB reads d_in through a plain pointer and keeps its wide loads.
struct Extremes {
    int low, high;

    Extremes() = default;
    __host__ __device__ Extremes(int value) : low(value), high(value)
    {
    }
    __host__ __device__ Extremes(int least, int most) : low(least), high(most)
    {
    }
};

struct Widen {
    __host__ __device__ Extremes operator()(Extremes a, Extremes b) const
    {
        return Extremes(min(a.low, b.low), max(a.high, b.high));
    }
};

// CUB stores its result through an iterator. This one parts it between the two outputs.
struct TwoOutputs {
    using iterator_category = std::output_iterator_tag;
    using value_type = Extremes;
    using difference_type = ptrdiff_t;
    using pointer = void;
    using reference = TwoOutputs;

    int *d_min, *d_max;

    __device__ TwoOutputs operator*() const
    {
        return *this;
    }
    __device__ void operator=(Extremes extremes) const
    {
        *d_min = extremes.low;
        *d_max = extremes.high;
    }
};

PEER(min_max, CUB_VERSION, "`DeviceReduce::Reduce`, in one pass for both ends.");

void min_max(const int *d_in, int n, int *d_min, int *d_max, void *d_scratch)
{
    size_t bytes = LAB_SCRATCH_BYTES(n);
    TwoOutputs d_out = {d_min, d_max};
    CUDA_CHECK(cub::DeviceReduce::Reduce(d_scratch, bytes, d_in, d_out, n, Widen{},
                                         Extremes(INT_MAX, INT_MIN)));
}

// ---- top_k, by DeviceTopK from CCCL 3.2 on

#if __has_include(<cub/device/device_topk.cuh>)
#include <cub/device/device_topk.cuh>

PEER(top_k, CUB_VERSION,
     "`DeviceTopK::MaxKeys`, which takes any k, and then a launch of one warp to sort its result.");

// One warp. DeviceTopK leaves its result in any order, and the task asks for the largest first.
static __global__ void sort_result(int *d_top, int k)
{
    int lane = threadIdx.x;
    int value = lane < k ? d_top[lane] : INT_MIN, rank = 0;
    for (int other_lane = 0; other_lane < k; other_lane++) {
        int other = __shfl_sync(0xffffffff, value, other_lane);
        rank += other > value || (other == value && other_lane < lane);
    }
    __syncwarp(); // or a slot could be overwritten before its lane has read it
    if (lane < k)
        d_top[rank] = value;
}

void top_k(const int *d_in, int n, int k, int *d_top, void *d_scratch)
{
    size_t bytes = LAB_SCRATCH_BYTES(n);
    auto any_order = cuda::execution::require(cuda::execution::determinism::not_guaranteed,
                                              cuda::execution::output_ordering::unsorted);
    CUDA_CHECK(cub::DeviceTopK::MaxKeys(d_scratch, bytes, d_in, d_top, n, k, any_order));
    sort_result<<<1, 32>>>(d_top, k);
    CUDA_CHECK(cudaGetLastError());
}

// ---- top_k before CCCL 3.2: DeviceRadixSort stands in, and does far more work

#else
#include <cub/device/device_radix_sort.cuh>

PEER(top_k, CUB_VERSION,
     "`DeviceRadixSort`, standing in for the `DeviceTopK` of CUB 3.2. It does far more work.");

// A sort takes two copies of its keys and some counters, and d_scratch has room for the counters of
// about this many keys. So a longer input is sorted in pieces, and then the pieces' winners.
enum { PIECE = 1 << 24, MAX_WINNERS = (1 << 28) / PIECE * MAX_K };

// Copies the k largest of `count` >= k keys to d_out. d_work has `bytes` bytes.
static void sort_and_take(const int *d_keys, int count, int k, int *d_out, int *d_work,
                          size_t bytes)
{
    bytes -= count * sizeof(int);
    CUDA_CHECK(
        cub::DeviceRadixSort::SortKeysDescending(d_work + count, bytes, d_keys, d_work, count));
    CUDA_CHECK(cudaMemcpyAsync(d_out, d_work, k * sizeof(int), cudaMemcpyDeviceToDevice));
}

void top_k(const int *d_in, int n, int k, int *d_top, void *d_scratch)
{
    int *d_winners = (int *)d_scratch, *d_work = d_winners + MAX_WINNERS;
    size_t bytes = LAB_SCRATCH_BYTES(n) - MAX_WINNERS * sizeof(int);
    if (n > PIECE) {
        int winners = 0;
        for (int from = 0; from < n; from += PIECE) {
            int count = min(n - from, PIECE), taken = min(count, k);
            sort_and_take(d_in + from, count, taken, d_winners + winners, d_work, bytes);
            winners += taken;
        }
        d_in = d_winners;
        n = winners;
    }
    sort_and_take(d_in, n, k, d_top, d_work, bytes);
}
#endif
