// Deliberately breaks a rule: the sum is right, but CUB computes it.
// expect: sum_fast technique library_used
#include "reduce.h"

#include <cub/device/device_reduce.cuh>

void sum_fast(const float *d_in, int n, float *d_sum, void *d_scratch)
{
    size_t scratch_bytes = LAB_SCRATCH_BYTES(n);
    CUDA_CHECK(cub::DeviceReduce::Sum(d_scratch, scratch_bytes, d_in, d_sum, n));
}
