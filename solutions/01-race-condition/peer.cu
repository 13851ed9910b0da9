// Lab 01: count_fast by CUB, the library that the benchmark compares tuned.cu with.
// It is no submission: the labs forbid CUB.
#include "peer.h"
#include "race.h"

#include <cub/device/device_reduce.cuh>
#include <cuda/std/functional>

struct Matches {
    int target;

    __host__ __device__ int operator()(int value) const
    {
        return value == target;
    }
};

PEER(count_fast, CUB_VERSION, "`DeviceReduce::TransformReduce`.");

void count_fast(const int *d_in, int n, int target, int *d_count, void *d_scratch)
{
    // CUB needs an int for each block, far less than this, and returns an error if it is short.
    size_t scratch_bytes = LAB_SCRATCH_BYTES(n);
    CUDA_CHECK(cub::DeviceReduce::TransformReduce(d_scratch, scratch_bytes, d_in, d_count, n,
                                                  cuda::std::plus<>(), Matches{target}, 0));
}
