// Correct: top_k with a sorted list in each thread, and blocks of one warp. In each of k rounds the
// lane with the best head gives it up.
#include "topk.h"

#include <limits.h>

enum { LANES = 32, LANE_ELEMENTS = 32, TILE = LANES * LANE_ELEMENTS };

// Block b writes the k largest of tile b to d_out[b * k] onwards.
static __global__ void top_of_tiles(const int *d_in, int n, int k, int *d_out)
{
    int list[MAX_K], length = 0;
    int end = min(n, (int)(blockIdx.x + 1) * TILE);
    for (int i = blockIdx.x * TILE + threadIdx.x; i < end; i += LANES) {
        int value = d_in[i];
        if (length == k && value <= list[k - 1])
            continue;
        int slot = length < k ? length++ : k - 1;
        for (; slot > 0 && list[slot - 1] < value; slot--)
            list[slot] = list[slot - 1];
        list[slot] = value;
    }

    for (int rank = 0, given = 0; rank < k; rank++) {
        int head = given < length ? list[given] : INT_MIN, best = head;
        for (int bit = 1; bit < LANES; bit *= 2)
            best = max(best, __shfl_xor_sync(0xffffffff, best, bit));
        // Only one of the lanes that tie gives its head up, so duplicates stay.
        if ((int)threadIdx.x == __ffs(__ballot_sync(0xffffffff, head == best)) - 1) {
            d_out[blockIdx.x * k + rank] = best;
            given++;
        }
    }
}

void top_k(const int *d_in, int n, int k, int *d_top, void *d_scratch)
{
    int *d_lists = (int *)d_scratch;
    for (int tiles = 0; tiles != 1; d_lists += n) {
        tiles = (n + TILE - 1) / TILE;
        top_of_tiles<<<tiles, LANES>>>(d_in, n, k, tiles == 1 ? d_top : d_lists);
        CUDA_CHECK(cudaGetLastError());
        d_in = d_lists;
        n = tiles * k;
    }
}
