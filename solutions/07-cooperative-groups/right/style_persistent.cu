// In the style of the conjugate gradient sample: a resident grid calls steps between grid syncs.
#include "groups.h"
#include <cooperative_groups.h>

namespace cg = cooperative_groups;

constexpr int THREADS = 128;

__device__ float published;

template <class F>
__device__ void for_all(const cg::grid_group &grid, int n, F f)
{
    for (int i = grid.thread_rank(); i < n; i += grid.size())
        f(i);
}

__global__ void broadcast(float *data, int n)
{
    cg::grid_group grid = cg::this_grid();
    if (grid.thread_rank() == 0)
        published = data[0];
    cg::sync(grid);
    for_all(grid, n, [=](int i) { data[i] = published; });
}

__global__ void relax(float *x, float *y, int n, int steps)
{
    cg::grid_group grid = cg::this_grid();
    while (steps-- > 0) {
        for_all(grid, n, [=](int i) { y[i] = (x[i] + x[(i + 1) % n]) * 0.5f; });
        cg::sync(grid);
        for_all(grid, n, [=](int i) { x[i] = y[i]; });
        cg::sync(grid);
    }
}

template <class... Args>
static void launch_resident(void (*kernel)(Args...), Args... args)
{
    int device, processors, each;
    CUDA_CHECK(cudaGetDevice(&device));
    CUDA_CHECK(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device));
    CUDA_CHECK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, THREADS, 0));
    void *pointers[] = {&args...};
    CUDA_CHECK(cudaLaunchCooperativeKernel((void *)kernel, processors * each, THREADS, pointers));
}

void grid_broadcast(float *d_data, int n)
{
    launch_resident(broadcast, d_data, n);
}

void smooth(float *d_data, int n, int steps, void *d_scratch)
{
    launch_resident(relax, d_data, static_cast<float *>(d_scratch), n, steps);
}
