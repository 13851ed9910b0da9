// Right solutions of histogram_fast. See parts.h.
#include "histogram.h"
#include "parts.h"

#define ARGUMENTS const unsigned char *d_in, int n, unsigned *d_bins
#define SOLUTION(name) extern "C" void name(ARGUMENTS, void *d_scratch)
#define RUN(kernel, blocks, threads)                                                               \
    CUDA_CHECK(cudaMemsetAsync(d_bins, 0, BYTE_BINS * sizeof *d_bins));                            \
    kernel<<<blocks, threads>>>(d_in, n, d_bins)

// Bins lie PITCH words apart. Of the COPIES of each, a lane uses one.
template <typename Walk, int COPIES = 1, int PITCH = COPIES, typename Counter = unsigned>
static __global__ void in_shared(ARGUMENTS)
{
    __shared__ Counter bins[BYTE_BINS * PITCH];
    for (int i = threadIdx.x; i < BYTE_BINS * PITCH; i += blockDim.x)
        bins[i] = 0;
    __syncthreads();
    Walk::walk(d_in, n,
               [&](unsigned char x) { atomicAdd(&bins[x * PITCH + LANE % COPIES], (Counter)1); });
    __syncthreads();
    for (int bin = threadIdx.x; bin < BYTE_BINS; bin += blockDim.x) {
        unsigned count = 0;
        for (int copy = 0; copy < COPIES; copy++)
            count += bins[bin * PITCH + (copy + bin) % COPIES];
        atomicAdd(&d_bins[bin], count);
    }
}

SOLUTION(bins_for_each_lane)
{
    RUN((in_shared<Striding<16>, 32>), 2 * multiprocessors(), 1024);
}

SOLUTION(bytes)
{
    RUN(in_shared<Striding<1>>, 8 * multiprocessors(), 256);
}

SOLUTION(words)
{
    RUN(in_shared<Striding<4>>, 1024, 256);
}

SOLUTION(block_for_1024_bytes)
{
    RUN(in_shared<Tiled<1>>, divide_up(n, 1024), 1024);
}

SOLUTION(block_for_4096_bytes)
{
    RUN(in_shared<Striding<16>>, divide_up(n, 4096), 256);
}

SOLUTION(bins_in_four_banks)
{
    RUN((in_shared<Striding<16>, 1, 8>), 1024, 256);
}

SOLUTION(wide_counters)
{
    RUN((in_shared<Striding<16>, 8, 8, unsigned long long>), 1024, 256);
}

SOLUTION(thread_runs)
{
    RUN(in_shared<ThreadRuns>, 1024, 256);
}

SOLUTION(few_blocks)
{
    RUN(in_shared<Striding<16>>, 64, 256);
}

template <bool IN_SHARED>
static __global__ void by_runs(ARGUMENTS)
{
    __shared__ unsigned own[BYTE_BINS];
    unsigned *bins = IN_SHARED ? own : d_bins, last = 0, length = 0;
    own[threadIdx.x] = 0;
    __syncthreads();
    Striding<8>::walk(d_in, n, [&](unsigned char x) {
        if (x != last)
            atomicAdd(&bins[last], length), length = 0;
        last = x, length++;
    });
    atomicAdd(&bins[last], length);
    __syncthreads();
    if (IN_SHARED)
        atomicAdd(&d_bins[threadIdx.x], own[threadIdx.x]);
}

SOLUTION(runs_in_shared_memory)
{
    RUN(by_runs<true>, 1024, BYTE_BINS);
}

SOLUTION(runs_in_global_memory)
{
    RUN(by_runs<false>, 1024, BYTE_BINS);
}

static __global__ void in_rows(const unsigned char *d_in, int n, unsigned *d_rows)
{
    Striding<4>::walk(d_in, n,
                      [&](unsigned char x) { atomicAdd(&d_rows[blockIdx.x * BYTE_BINS + x], 1); });
}

static __global__ void add_rows(const unsigned *d_rows, int rows, unsigned *d_bins)
{
    unsigned count = 0;
    for (int row = 0; row < rows; row++)
        count += d_rows[row * BYTE_BINS + threadIdx.x];
    d_bins[threadIdx.x] = count;
}

SOLUTION(rows_in_global_memory)
{
    CUDA_CHECK(cudaMemsetAsync(d_scratch, 0, 512 * BYTE_BINS * sizeof *d_bins));
    in_rows<<<512, 256>>>(d_in, n, (unsigned *)d_scratch);
    add_rows<<<1, BYTE_BINS>>>((unsigned *)d_scratch, 512, d_bins);
}

static __global__ void in_local_memory(ARGUMENTS)
{
    unsigned bins[BYTE_BINS] = {};
    Striding<16>::walk(d_in, n, [&](unsigned char x) { bins[x]++; });
    for (int bin = 0; bin < BYTE_BINS; bin++)
        if (bins[bin])
            atomicAdd(&d_bins[bin], bins[bin]);
}

SOLUTION(bins_for_each_thread)
{
    RUN(in_local_memory, multiprocessors(), 128);
}
