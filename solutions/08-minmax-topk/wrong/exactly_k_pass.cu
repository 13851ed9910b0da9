// Deliberate mistake: the k-th largest is found, and exactly k elements are assumed to reach it.
// expect: top_k wrong_result ties_at_threshold
#include "topk.h"

#include <limits.h>

enum { THREADS = 256, MAX_BLOCKS = 64 };

struct Search {
    int reached, kept[MAX_K];
};

// Counts the elements that reach the threshold, and keeps the first k to arrive.
static __global__ void filter(const int *d_in, int n, int k, int threshold, Search *d_search)
{
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS)
        if (d_in[i] >= threshold) {
            int slot = atomicAdd(&d_search->reached, 1);
            if (slot < k) // the mistake: a tie can take the slot of a larger value
                d_search->kept[slot] = d_in[i];
        }
}

static __global__ void sort_kept(const Search *d_search, int k, int *d_top)
{
    int t = threadIdx.x, value = d_search->kept[t], rank = 0;
    for (int i = 0; i < k; i++)
        rank += d_search->kept[i] > value || (d_search->kept[i] == value && i < t);
    d_top[rank] = value;
}

static int count_reaching(const int *d_in, int n, int k, int threshold, Search *d_search)
{
    int blocks = min((n + THREADS - 1) / THREADS, MAX_BLOCKS), reached;
    CUDA_CHECK(cudaMemset(d_search, 0, sizeof *d_search));
    filter<<<blocks, THREADS>>>(d_in, n, k, threshold, d_search);
    CUDA_CHECK(cudaMemcpy(&reached, &d_search->reached, sizeof reached, cudaMemcpyDeviceToHost));
    return reached;
}

void top_k(const int *d_in, int n, int k, int *d_top, void *d_scratch)
{
    Search *d_search = (Search *)d_scratch;
    long long threshold = INT_MIN;
    for (long long step = 1LL << 31; step > 0; step /= 2)
        if (count_reaching(d_in, n, k, (int)(threshold + step), d_search) >= k)
            threshold += step;
    count_reaching(d_in, n, k, (int)threshold, d_search);
    sort_kept<<<1, k>>>(d_search, k, d_top);
    CUDA_CHECK(cudaGetLastError());
}
