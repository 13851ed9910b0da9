// In the style of a warp select: a warp keeps a sorted list, one entry a lane, and votes on
// entrants.
#include "topk.h"
#include <climits>

constexpr unsigned ALL = 0xffffffffu;
constexpr int THREADS = 128, WARPS = THREADS / 32, MAX_BLOCKS = 32;

// Each warp writes its k largest. INT_MIN as filler is harmless, since nothing ranks below it.
__global__ void warp_select(const int *in, int n, int k, int *out)
{
    int id = blockIdx.x * blockDim.x + threadIdx.x, lane = id % 32, kept = INT_MIN;
    for (int base = id - lane; base < n; base += gridDim.x * blockDim.x) {
        int x = base + lane < n ? in[base + lane] : INT_MIN;
        unsigned entrants = __ballot_sync(ALL, x > __shfl_sync(ALL, kept, k - 1));
        for (; entrants != 0; entrants &= entrants - 1) {
            int entrant = __shfl_sync(ALL, x, __ffs(entrants) - 1);
            int above = __shfl_up_sync(ALL, kept, 1);
            if (entrant > kept)
                kept = lane == 0 ? entrant : min(entrant, above);
        }
    }
    if (lane < k)
        out[id / 32 * k + lane] = kept;
}

void top_k(const int *d_in, int n, int k, int *d_top, void *d_scratch)
{
    int blocks = min(MAX_BLOCKS, (n + THREADS - 1) / THREADS);
    warp_select<<<blocks, THREADS>>>(d_in, n, k, (int *)d_scratch);
    warp_select<<<1, 32>>>((int *)d_scratch, blocks * WARPS * k, k, d_top);
    CUDA_CHECK(cudaGetLastError());
}
