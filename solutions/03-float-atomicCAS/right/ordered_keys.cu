// Correct: float_range with no CAS loop. Floats become ints that sort as they do, cuda::atomic_ref
// keeps the ends in __device__ variables, and the launches go to a stream of their own.
#include "float_atomics.h"

#include <cuda/atomic>
#include <limits.h>

enum { THREADS = 96, MAX_BLOCKS = 40 };

typedef cuda::atomic_ref<int, cuda::thread_scope_device> AtomicInt;

static __device__ int lowest_key, highest_key;

// Turns a float's bits into its key, and a key back into bits.
static __device__ int flip(int bits)
{
    return bits < 0 ? bits ^ INT_MAX : bits;
}

static __global__ void start_keys()
{
    lowest_key = INT_MAX;
    highest_key = INT_MIN;
}

static __global__ void gather_keys(const float *d_in, int n)
{
    int low = INT_MAX, high = INT_MIN;
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS)
        if (!isnan(d_in[i])) {
            int key = flip(__float_as_int(d_in[i]));
            low = min(low, key);
            high = max(high, key);
        }
    AtomicInt(lowest_key).fetch_min(low, cuda::memory_order_relaxed);
    AtomicInt(highest_key).fetch_max(high, cuda::memory_order_relaxed);
}

static __global__ void store_ends(float *d_min, float *d_max)
{
    *d_min = __int_as_float(flip(lowest_key));
    *d_max = __int_as_float(flip(highest_key));
}

void float_range(const float *d_in, int n, float *d_min, float *d_max, void *)
{
    cudaStream_t stream;
    CUDA_CHECK(cudaStreamCreate(&stream));
    start_keys<<<1, 1, 0, stream>>>();
    gather_keys<<<min((n + THREADS - 1) / THREADS, MAX_BLOCKS), THREADS, 0, stream>>>(d_in, n);
    store_ends<<<1, 1, 0, stream>>>(d_min, d_max);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaStreamSynchronize(stream));
    CUDA_CHECK(cudaStreamDestroy(stream));
}
