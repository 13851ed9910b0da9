// Correct: histogram_by_key with a merge sort, in memory and a stream of its own, and then a binary
// search from the start of each run.
#include "histogram.h"

enum { THREADS = 192 };

typedef unsigned short Key;

// The first place from `begin` to `end` whose key is at least `key`, or else `end`.
static __device__ int first_at_least(const Key *d_keys, int begin, int end, int key)
{
    while (begin < end) {
        int middle = begin + (end - begin) / 2;
        if (d_keys[middle] < key)
            begin = middle + 1;
        else
            end = middle;
    }
    return begin;
}

// Merges neighbouring sorted runs. Of equal keys, those of the left run go first.
static __global__ void merge_runs(const Key *d_from, int n, int run, Key *d_to)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i >= n)
        return;
    int left = i & -(2 * run), right = min(left + run, n), end = min(right + run, n);
    Key key = d_from[i];
    if (i < right)
        d_to[i + first_at_least(d_from, right, end, key) - right] = key;
    else
        d_to[i - right + first_at_least(d_from, left, right, key + 1)] = key;
}

static __global__ void measure_bins(const Key *d_keys, int n, unsigned *d_bins)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i >= n)
        return;
    int bin = d_keys[i];
    if (i == 0 || d_keys[i - 1] != bin)
        d_bins[bin] = first_at_least(d_keys, i, n, bin + 1) - i;
}

void histogram_by_key(const Key *d_in, int n, unsigned *d_bins, void *)
{
    // A stream made without flags waits for earlier work in the default stream.
    cudaStream_t stream;
    CUDA_CHECK(cudaStreamCreate(&stream));
    Key *d_buffers;
    CUDA_CHECK(cudaMalloc(&d_buffers, 2 * sizeof(Key) * n));
    int blocks = (n + THREADS - 1) / THREADS;

    const Key *d_keys = d_in;
    for (int run = 1, turn = 0; run < n; run *= 2, turn = 1 - turn) {
        merge_runs<<<blocks, THREADS, 0, stream>>>(d_keys, n, run, d_buffers + turn * n);
        d_keys = d_buffers + turn * n;
    }
    CUDA_CHECK(cudaMemsetAsync(d_bins, 0, KEY_BINS * sizeof *d_bins, stream));
    measure_bins<<<blocks, THREADS, 0, stream>>>(d_keys, n, d_bins);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaStreamSynchronize(stream));
    CUDA_CHECK(cudaFree(d_buffers));
    CUDA_CHECK(cudaStreamDestroy(stream));
}
