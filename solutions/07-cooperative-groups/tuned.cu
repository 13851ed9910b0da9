// Lab 07: smooth, tuned.
//
// The reference spends its time in grid syncs, one a step. But after k steps an element depends
// only on itself and the k that follow it. So a warp that loads a window of the array can take k
// steps alone, in registers, and all but the last k elements of the window, its halo, come out
// right. Windows overlap by their halos, and the grid syncs only once a round of up to ROUND_STEPS
// steps.
#include "groups.h"

#include <cooperative_groups.h>

namespace cg = cooperative_groups;

enum {
    BLOCK_THREADS = 128, // a warp for each of a multiprocessor's four schedulers
    WARP_LANES = 32,
    BLOCK_WARPS = BLOCK_THREADS / WARP_LANES,
    LANE_ITEMS = 8, // neighbouring elements that a lane holds
    WINDOW = WARP_LANES * LANE_ITEMS,
    ROUND_STEPS = WINDOW / 2, // so at least half of a window is kept
    BATCH_STEPS = 20,         // steps that share one multiplication
};
static_assert(BATCH_STEPS < 31, "1 << BATCH_STEPS is an int, and 2^60 times it a finite float");

// Adds to each element of the window the one after it. All the lanes of a warp call. The window's
// last element has none after it and gets a wrong one, which is why the halo is thrown away.
static __device__ void add_neighbours(float (&x)[LANE_ITEMS])
{
    float next = __shfl_down_sync(0xffffffff, x[0], 1);
#pragma unroll
    for (int k = 0; k < LANE_ITEMS - 1; k++)
        x[k] += x[k + 1];
    x[LANE_ITEMS - 1] += next;
}

// Halving is exact but for subnormals, so the halvings of several steps can be done as one.
template <int STEPS>
static __device__ void take_steps(float (&x)[LANE_ITEMS])
{
#pragma unroll
    for (int step = 0; step < STEPS; step++)
        add_neighbours(x);
#pragma unroll
    for (int k = 0; k < LANE_ITEMS; k++)
        x[k] *= 1.0f / (1 << STEPS);
}

// Takes `steps` steps on the window that begins at element `start`, and stores all but its halo.
// All the lanes of a warp call.
static __device__ void smooth_window(const float *d_from, float *d_to, int n, int start, int steps)
{
    int first = threadIdx.x % WARP_LANES * LANE_ITEMS;
    float x[LANE_ITEMS];

    // The array is a ring, and a short one goes round several times in a window.
    int i = (start + first) % n;
#pragma unroll
    for (int k = 0; k < LANE_ITEMS; k++) {
        x[k] = d_from[i];
        i = i + 1 < n ? i + 1 : 0;
    }

    int left = steps;
#pragma unroll 1
    for (; left >= BATCH_STEPS; left -= BATCH_STEPS)
        take_steps<BATCH_STEPS>(x);
#pragma unroll 1
    for (; left > 0; left--)
        take_steps<1>(x);

    int kept = min(WINDOW - steps, n - start);
#pragma unroll
    for (int k = 0; k < LANE_ITEMS; k++)
        if (first + k < kept)
            d_to[start + first + k] = x[k];
}

// Shares the steps evenly among an even number of rounds. Those go from one buffer to the other, so
// the last ends in d_data. A round of no steps is a copy.
static __global__ void __launch_bounds__(BLOCK_THREADS)
    smooth_rounds(float *d_data, int n, int steps, int rounds, float *d_spare)
{
    int warp = blockIdx.x * BLOCK_WARPS + threadIdx.x / WARP_LANES;
    int warps = gridDim.x * BLOCK_WARPS;

    for (int left = rounds; left > 0; left--) {
        const float *d_from = left % 2 ? d_spare : d_data;
        float *d_to = left % 2 ? d_data : d_spare;
        int round_steps = steps / left, kept = WINDOW - round_steps;
        steps -= round_steps;

        for (int start = warp * kept; start < n; start += warps * kept)
            smooth_window(d_from, d_to, n, start, round_steps);

        // Or the next round could load a halo before it is stored, and overwrite one still needed.
        if (left > 1)
            cg::this_grid().sync();
    }
}

void smooth(float *d_data, int n, int steps, void *d_scratch)
{
    int device, multiprocessors, blocks_each;
    CUDA_CHECK(cudaGetDevice(&device));
    CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
    CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_each, smooth_rounds,
                                                             BLOCK_THREADS, 0));

    int rounds = 2 * ((steps - 1) / (2 * ROUND_STEPS) + 1);
    int longest_round = (steps - 1) / rounds + 1;
    int block_elements = BLOCK_WARPS * (WINDOW - longest_round);
    int blocks = min(multiprocessors * blocks_each, (n - 1) / block_elements + 1);

    float *d_spare = (float *)d_scratch;
    void *arguments[] = {&d_data, &n, &steps, &rounds, &d_spare};
    CUDA_CHECK(
        cudaLaunchCooperativeKernel((const void *)smooth_rounds, blocks, BLOCK_THREADS, arguments));
}
