// Deliberate mistake: sorted lists are merged slot by slot, which keeps one value of each rank.
// expect: top_k wrong_result candidates_lost
#include "topk.h"

#include <limits.h>

enum { THREADS = 64, MAX_BLOCKS = 64 };

static __global__ void empty_list(int *d_top)
{
    d_top[threadIdx.x] = INT_MIN;
}

static __global__ void merge_lists(const int *d_in, int n, int k, int *d_top)
{
    int list[MAX_K];
    for (int slot = 0; slot < k; slot++)
        list[slot] = INT_MIN;
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS) {
        int value = d_in[i];
        for (int slot = 0; slot < k && value > list[k - 1]; slot++) {
            int smaller = min(list[slot], value);
            list[slot] = max(list[slot], value);
            value = smaller;
        }
    }
    for (int slot = 0; slot < k; slot++)
        atomicMax(&d_top[slot], list[slot]); // the mistake
}

void top_k(const int *d_in, int n, int k, int *d_top, void *)
{
    empty_list<<<1, k>>>(d_top);
    merge_lists<<<min((n + THREADS - 1) / THREADS, MAX_BLOCKS), THREADS>>>(d_in, n, k, d_top);
    CUDA_CHECK(cudaGetLastError());
}
