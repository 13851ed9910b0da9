// Lab 06: histogram_fast by CUB, the library that the benchmark compares tuned.cu with.
// It is no submission: the labs forbid CUB.
#include "histogram.h"
#include "peer.h"

#include <cub/device/device_histogram.cuh>

PEER(histogram_fast, CUB_VERSION, "`DeviceHistogram::HistogramEven`.");

void histogram_fast(const unsigned char *d_in, int n, unsigned *d_bins, void *d_scratch)
{
    // CUB needs 1 KiB for each resident block, and returns an error if this is short.
    size_t scratch_bytes = FAST_SCRATCH_BYTES;
    const int lowest = 0, past_highest = BYTE_BINS, edges = BYTE_BINS + 1;
    CUDA_CHECK(cub::DeviceHistogram::HistogramEven(d_scratch, scratch_bytes, d_in, d_bins, edges,
                                                   lowest, past_highest, n));
}
