// Lab 04: sum_fast by CUB, the library that the benchmark compares tuned.cu with.
// It is no submission: the labs forbid CUB.
#include "peer.h"
#include "reduce.h"

#include <cub/device/device_reduce.cuh>

PEER(sum_fast, CUB_VERSION,
     "`DeviceReduce::Sum`. It gives the same bits in every run, which the task does not ask for.");

void sum_fast(const float *d_in, int n, float *d_sum, void *d_scratch)
{
    // CUB needs a float for each block, far less than this, and returns an error if it is short.
    size_t scratch_bytes = LAB_SCRATCH_BYTES(n);
    CUDA_CHECK(cub::DeviceReduce::Sum(d_scratch, scratch_bytes, d_in, d_sum, n));
}
