// Lab 05: scan_fast by CUB, the library that the benchmark compares tuned.cu with.
// It is no submission: the labs forbid CUB.
#include "peer.h"
#include "scan.h"

#include <cub/device/device_scan.cuh>

PEER(scan_fast, CUB_VERSION, "`DeviceScan::ExclusiveSum`.");

void scan_fast(const unsigned *d_in, int n, unsigned *d_out, void *d_scratch)
{
    // CUB needs a word for each tile, far less than this, and returns an error if it is short.
    size_t scratch_bytes = LAB_SCRATCH_BYTES(n);
    CUDA_CHECK(cub::DeviceScan::ExclusiveSum(d_scratch, scratch_bytes, d_in, d_out, n));
}
