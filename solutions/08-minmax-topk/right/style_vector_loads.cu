// In the style of NVIDIA's blog: int4 loads, a library reduction a warp, then cuda::atomic_ref.
#include "topk.h"
#include <climits>
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda/atomic>

namespace cg = cooperative_groups;
using Cell = cuda::atomic_ref<int, cuda::thread_scope_device>;

__global__ void extremes(const int *__restrict__ in, int n, int *least, int *greatest)
{
    int id = blockIdx.x * blockDim.x + threadIdx.x, lo = INT_MAX, hi = INT_MIN;
    auto take = [&](int x) {
        lo = min(lo, x);
        hi = max(hi, x);
    };
    for (int i = id; i < n / 4; i += gridDim.x * blockDim.x) {
        int4 v = reinterpret_cast<const int4 *>(in)[i];
        take(v.x);
        take(v.y);
        take(v.z);
        take(v.w);
    }
    if (id < n % 4)
        take(in[n - 1 - id]);
    auto warp = cg::tiled_partition<32>(cg::this_thread_block());
    lo = cg::reduce(warp, lo, cg::less<int>());
    hi = cg::reduce(warp, hi, cg::greater<int>());
    cg::invoke_one(warp, [&] {
        Cell(*least).fetch_min(lo, cuda::memory_order_relaxed);
        Cell(*greatest).fetch_max(hi, cuda::memory_order_relaxed);
    });
}

void min_max(const int *d_in, int n, int *d_min, int *d_max, void *)
{
    CUDA_CHECK(cudaMemcpyAsync(d_min, d_in, sizeof(int), cudaMemcpyDeviceToDevice));
    CUDA_CHECK(cudaMemcpyAsync(d_max, d_in, sizeof(int), cudaMemcpyDeviceToDevice));
    extremes<<<min(n / 1024 + 1, 1024), 256>>>(d_in, n, d_min, d_max);
    CUDA_CHECK(cudaGetLastError());
}
