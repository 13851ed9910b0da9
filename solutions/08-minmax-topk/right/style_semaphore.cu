// In the style of a critical section in libcu++: warps offer their best under a binary semaphore.
#include "topk.h"
#include <climits>
#include <cuda/semaphore>

struct Candidate {
    int value, index;
    __device__ bool beats(const Candidate &other) const
    {
        return value > other.value || (value == other.value && index < other.index);
    }
};

__device__ cuda::binary_semaphore<cuda::thread_scope_device> turn(1);

__global__ void start(const int *in, int *value, int *index)
{
    *value = in[0];
    *index = 0;
}

__global__ void search(const int *in, int n, int *value, int *index)
{
    Candidate best{INT_MIN, INT_MAX};
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        if (Candidate next{in[i], i}; next.beats(best))
            best = next;
    for (int mask = warpSize / 2; mask > 0; mask /= 2) {
        Candidate other{__shfl_xor_sync(~0u, best.value, mask),
                        __shfl_xor_sync(~0u, best.index, mask)};
        if (other.beats(best))
            best = other;
    }
    if (threadIdx.x % warpSize == 0) {
        turn.acquire();
        if (best.beats({*value, *index})) {
            *value = best.value;
            *index = best.index;
        }
        turn.release();
    }
}

void arg_max(const int *d_in, int n, int *d_index, void *d_scratch)
{
    start<<<1, 1>>>(d_in, (int *)d_scratch, d_index);
    search<<<16, 128>>>(d_in, n, (int *)d_scratch, d_index);
    CUDA_CHECK(cudaGetLastError());
}
