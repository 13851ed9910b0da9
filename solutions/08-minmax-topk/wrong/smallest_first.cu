// Deliberate mistake: the list is written with its smallest value first.
// expect: top_k wrong_result not_descending
#include "topk.h"

#include <limits.h>

enum { LANES = 32, LANE_ELEMENTS = 4, TILE = LANES * LANE_ELEMENTS };

// A block of one warp takes the maximum out of its tile, k times.
static __global__ void top_of_tiles(const int *d_in, int n, int k, int *d_out)
{
    int held[LANE_ELEMENTS];
    for (int j = 0; j < LANE_ELEMENTS; j++) {
        int i = blockIdx.x * TILE + j * LANES + threadIdx.x;
        held[j] = i < n ? d_in[i] : INT_MIN;
    }
    for (int rank = 0; rank < k; rank++) {
        int best = max(max(held[0], held[1]), max(held[2], held[3]));
        for (int bit = 1; bit < LANES; bit *= 2)
            best = max(best, __shfl_xor_sync(0xffffffff, best, bit));
        if (threadIdx.x == 0)
            d_out[blockIdx.x * k + k - 1 - rank] = best; // the mistake
        for (int j = 0; j < LANE_ELEMENTS; j++) {
            unsigned holders = __ballot_sync(0xffffffff, held[j] == best);
            if ((int)threadIdx.x == __ffs(holders) - 1)
                held[j] = INT_MIN;
            if (holders)
                break;
        }
    }
}

void top_k(const int *d_in, int n, int k, int *d_top, void *d_scratch)
{
    int *d_lists = (int *)d_scratch;
    while (n > TILE) {
        int tiles = (n + TILE - 1) / TILE;
        top_of_tiles<<<tiles, LANES>>>(d_in, n, k, d_lists);
        d_in = d_lists;
        n = tiles * k;
        d_lists += n;
    }
    top_of_tiles<<<1, LANES>>>(d_in, n, k, d_top);
    CUDA_CHECK(cudaGetLastError());
}
