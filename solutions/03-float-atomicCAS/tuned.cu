// Lab 03: float_range, tuned.
//
// Each thread keeps several 16-byte loads in flight, and each block ends with two integer atomics
// in place of two CAS loops. The outputs need their starting values only by then: from sm_90 on,
// the main kernel starts while the kernel that sets them still runs, and waits for it at the end.
#include "float_atomics.h"

enum {
    BLOCK_THREADS = 512,
    THREAD_QUADS = 4, // 16-byte loads that a thread has in flight
    TILE_QUADS = BLOCK_THREADS * THREAD_QUADS,
    WARP_LANES = 32,
    BLOCK_WARPS = BLOCK_THREADS / WARP_LANES,
};
static_assert(BLOCK_THREADS % WARP_LANES == 0 && BLOCK_WARPS <= WARP_LANES, "see block_range");

typedef struct {
    float low, high;
} Range;

// fminf and fmaxf pass over NaNs, so a range that starts empty never holds one.
static __device__ Range empty_range()
{
    return Range{INFINITY, -INFINITY};
}

static __device__ Range join(Range range, float low, float high)
{
    return Range{fminf(range.low, low), fmaxf(range.high, high)};
}

// All the lanes of a warp call, and all get the result.
static __device__ Range warp_range(Range range)
{
    for (int bit = WARP_LANES / 2; bit > 0; bit /= 2)
        range = join(range, __shfl_xor_sync(0xffffffff, range.low, bit),
                     __shfl_xor_sync(0xffffffff, range.high, bit));
    return range;
}

// All the threads of a block call, once; only the first warp gets the result.
static __device__ Range block_range(Range range)
{
    __shared__ Range warp_ranges[BLOCK_WARPS];
    int lane = threadIdx.x % WARP_LANES;
    int warp = threadIdx.x / WARP_LANES;

    range = warp_range(range);
    if (lane == 0)
        warp_ranges[warp] = range;
    __syncthreads(); // or warp 0 could read the range of a warp that is still loading
    return warp == 0 ? warp_range(warp_ranges[lane % BLOCK_WARPS]) : range;
}

// Joins one thread's share of a tile, from quad `first` on. All the loads are issued before any is
// used, and are marked as streaming, since nothing is read twice.
static __device__ Range join_tile(Range range, const float4 *d_quads, int quads, int first)
{
    float4 loaded[THREAD_QUADS];
#pragma unroll
    for (int k = 0; k < THREAD_QUADS; k++) // past the end, the last quad again does no harm
        loaded[k] = __ldcs(d_quads + min(first + k * BLOCK_THREADS, quads - 1));
#pragma unroll
    for (int k = 0; k < THREAD_QUADS; k++) {
        float4 q = loaded[k];
        range = join(range, fminf(fminf(q.x, q.y), fminf(q.z, q.w)),
                     fmaxf(fmaxf(q.x, q.y), fmaxf(q.z, q.w)));
    }
    return range;
}

// One thread's share of the whole input.
static __device__ Range thread_range(const float *d_in, int n)
{
    int quads = n / 4;
    int first = blockIdx.x * TILE_QUADS + threadIdx.x;

    // Up to three elements follow the last whole quad.
    float extra = first < n % 4 ? d_in[4 * quads + first] : NAN;
    Range range = join(empty_range(), extra, extra);
#pragma unroll 1 // more loads in flight would cost registers, and so resident blocks
    for (; first < quads; first += gridDim.x * TILE_QUADS)
        range = join_tile(range, (const float4 *)d_in, quads, first);
    return range;
}

// As many blocks as the card runs at once, and none without a tile.
template <typename Kernel>
static int grid_blocks(Kernel kernel, int n)
{
    int device, multiprocessors, blocks_each;
    CUDA_CHECK(cudaGetDevice(&device));
    CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
    CUDA_CHECK(
        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, kernel, BLOCK_THREADS, 0));
    return min(multiprocessors * blocks_each, (n + 4 * TILE_QUADS - 1) / (4 * TILE_QUADS));
}

// Integer atomics need no retries. Floats with a clear sign bit sort as their bits do as ints,
// above all the others; floats with it set sort against their bits as unsigneds, which are above
// all the others too. So the sign of the new value picks an atomic that is right for any cell but a
// NaN.
static __device__ void widen(float *d_min, float *d_max, Range range)
{
    int low = __float_as_int(range.low), high = __float_as_int(range.high);
    if (low >= 0)
        atomicMin((int *)d_min, low);
    else
        atomicMax((unsigned *)d_min, (unsigned)low);
    if (high >= 0)
        atomicMax((int *)d_max, high);
    else
        atomicMin((unsigned *)d_max, (unsigned)high);
}

static __global__ void start_range(float *d_min, float *d_max)
{
#if __CUDA_ARCH__ >= 900
    cudaTriggerProgrammaticLaunchCompletion(); // widen_range may start now
#endif
    *d_min = INFINITY;
    *d_max = -INFINITY;
}

// d_in can be read before the wait: whatever wrote it had finished before start_range began.
static __global__ void __launch_bounds__(BLOCK_THREADS)
    widen_range(const float *d_in, int n, float *d_min, float *d_max)
{
    Range range = block_range(thread_range(d_in, n));
    if (threadIdx.x == 0) {
#if __CUDA_ARCH__ >= 900
        cudaGridDependencySynchronize(); // or start_range could wipe out this block's range
#endif
        widen(d_min, d_max, range);
    }
}

void float_range(const float *d_in, int n, float *d_min, float *d_max, void *)
{
    // The launches may overlap only if the kernels were compiled with the code that orders them.
    // nvcc lists the oldest architecture first.
    constexpr int ARCHITECTURES[] = {__CUDA_ARCH_LIST__};
    cudaLaunchAttribute overlap = {};
    overlap.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    overlap.val.programmaticStreamSerializationAllowed = 1;

    cudaLaunchConfig_t launch = {};
    launch.gridDim = grid_blocks(widen_range, n);
    launch.blockDim = BLOCK_THREADS;
    launch.attrs = &overlap;
    launch.numAttrs = ARCHITECTURES[0] >= 900 ? 1 : 0;

    start_range<<<1, 1>>>(d_min, d_max);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaLaunchKernelEx(&launch, widen_range, d_in, n, d_min, d_max));
}
