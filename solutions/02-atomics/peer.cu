// Lab 02: select_above by CUB, the library that the benchmark compares tuned.cu with.
// CUB keeps the elements in their order, which the task does not ask for and which costs it time.
// It is no submission: the labs forbid CUB.
#include "atomics.h"
#include "peer.h"

#include <cub/device/device_select.cuh>

struct Above {
    int limit;

    __host__ __device__ bool operator()(int value) const
    {
        return value > limit;
    }
};

PEER(select_above, CUB_VERSION,
     "`DeviceSelect::If`. It keeps the order of the elements, which the task does not ask for.");

void select_above(const int *d_in, int n, int limit, int *d_out, int *d_count, void *d_scratch)
{
    // CUB needs a few words for each tile, far less than this, and returns an error if it is short.
    size_t scratch_bytes = LAB_SCRATCH_BYTES(n);
    CUDA_CHECK(
        cub::DeviceSelect::If(d_scratch, scratch_bytes, d_in, d_out, d_count, n, Above{limit}));
}
