// Lab 03: float_range by CUB, in one pass over the input, for the benchmark to compare tuned.cu
// with. It is no submission: the labs forbid CUB.
#include "float_atomics.h"
#include "peer.h"

// CCCL 3.2 prefers a cuda:: output iterator, which the toolkits before it lack.
#define CCCL_IGNORE_DEPRECATED_API
#include <cub/device/device_reduce.cuh>
#include <thrust/iterator/tabulate_output_iterator.h>

// A range is a float2: its least value in x, its greatest in y.
struct RangeOf {
    __device__ float2 operator()(float value) const
    {
        return {value, value};
    }
};

struct Join {
    __device__ float2 operator()(float2 a, float2 b) const
    {
        return {fminf(a.x, b.x), fmaxf(a.y, b.y)};
    }
};

// CUB's last kernel stores through this, so the two outputs cost no further launch.
struct StoreEnds {
    float *d_min, *d_max;
    __device__ void operator()(ptrdiff_t, float2 range) const
    {
        *d_min = range.x;
        *d_max = range.y;
    }
};

PEER(float_range, CUB_VERSION, "`DeviceReduce::TransformReduce`, in one pass for both ends.");

void float_range(const float *d_in, int n, float *d_min, float *d_max, void *d_scratch)
{
    size_t scratch_bytes = LAB_SCRATCH_BYTES(n);
    auto ends = thrust::make_tabulate_output_iterator(StoreEnds{d_min, d_max});
    CUDA_CHECK(cub::DeviceReduce::TransformReduce(d_scratch, scratch_bytes, d_in, ends, n, Join{},
                                                  RangeOf{}, float2{INFINITY, -INFINITY}));
}
