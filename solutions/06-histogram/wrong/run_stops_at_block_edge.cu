// Deliberate mistake: the search for a run's start ends at the block's edge.
// expect: histogram_by_key wrong_result runs_cut_short
#include "histogram.h"

enum { THREADS = 256 };

// Sorts by rank, which is short to write: a key's place is the number of keys that go before it.
static __global__ void sort_keys(const unsigned short *d_in, int n, unsigned short *d_keys)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i >= n)
        return;
    int place = 0;
    for (int k = 0; k < n; k++)
        place += d_in[k] < d_in[i] || (d_in[k] == d_in[i] && k < i);
    d_keys[place] = d_in[i];
}

static __global__ void measure_runs(const unsigned short *d_keys, int n, unsigned *d_bins)
{
    int last = blockIdx.x * THREADS + threadIdx.x;
    if (last >= n || (last < n - 1 && d_keys[last + 1] == d_keys[last]))
        return;
    int first = last;
    while (first % THREADS > 0 && d_keys[first - 1] == d_keys[last]) // the mistake
        first--;
    d_bins[d_keys[last]] = last - first + 1;
}

void histogram_by_key(const unsigned short *d_in, int n, unsigned *d_bins, void *d_scratch)
{
    unsigned short *d_keys = (unsigned short *)d_scratch;
    int blocks = (n + THREADS - 1) / THREADS;
    sort_keys<<<blocks, THREADS>>>(d_in, n, d_keys);
    CUDA_CHECK(cudaMemset(d_bins, 0, KEY_BINS * sizeof *d_bins));
    measure_runs<<<blocks, THREADS>>>(d_keys, n, d_bins);
    CUDA_CHECK(cudaGetLastError());
}
