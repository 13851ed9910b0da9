// Correct: the grid's tasks with one block a multiprocessor, memory and a stream of their own, and
// the cooperative launch as an attribute. smooth copies the array before every step.
#include "groups.h"

#include <cooperative_groups.h>

namespace cg = cooperative_groups;

enum { THREADS = 160 };

// Runs kernel(d_own, arguments...) to its end, where d_own has room for `floats` floats.
template <typename... Arguments>
static void run(void (*kernel)(float *, Arguments...), int floats, Arguments... arguments)
{
    int device, multiprocessors;
    CUDA_CHECK(cudaGetDevice(&device));
    CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));

    cudaLaunchAttribute cooperative = {};
    cooperative.id = cudaLaunchAttributeCooperative;
    cooperative.val.cooperative = 1;
    cudaLaunchConfig_t launch = {};
    launch.gridDim = multiprocessors;
    launch.blockDim = THREADS;
    launch.attrs = &cooperative;
    launch.numAttrs = 1;

    float *d_own;
    CUDA_CHECK(cudaMalloc(&d_own, floats * sizeof *d_own));
    CUDA_CHECK(cudaStreamCreate(&launch.stream));
    CUDA_CHECK(cudaLaunchKernelEx(&launch, kernel, d_own, arguments...));
    CUDA_CHECK(cudaStreamSynchronize(launch.stream));
    CUDA_CHECK(cudaStreamDestroy(launch.stream));
    CUDA_CHECK(cudaFree(d_own));
}

static __global__ void broadcast(float *d_mailbox, float *d_data, int n)
{
    cg::grid_group grid = cg::this_grid();
    if (grid.thread_rank() == 0)
        *d_mailbox = d_data[0];
    cg::sync(grid); // the mailbox is filled before it is read
    for (int i = grid.thread_rank(); i < n; i += grid.size())
        d_data[i] = *d_mailbox;
}

void grid_broadcast(float *d_data, int n)
{
    run(broadcast, 1, d_data, n);
}

static __global__ void take_steps(float *d_halves, float *d_data, int n, int steps)
{
    cg::grid_group grid = cg::this_grid();
    for (int step = 0; step < steps; step++) {
        for (int i = grid.thread_rank(); i < n; i += grid.size())
            d_halves[i] = d_data[i] * 0.5f;
        cg::sync(grid); // every half is written before it is read
        for (int i = grid.thread_rank(); i < n; i += grid.size())
            d_data[i] = d_halves[i] + d_halves[(i + 1) % n];
        cg::sync(grid); // and read before the next step overwrites it
    }
}

void smooth(float *d_data, int n, int steps, void *)
{
    run(take_steps, n, d_data, n, steps);
}
