// Lab 05: the baseline that the speedup of scan_fast is counted from. Hillis-Steele with one launch
// a step: correct, but the whole array goes through memory log n times.
#include "scan.h"

enum { BLOCK_THREADS = 256 };

// The exclusive scan of an array is the inclusive scan of that array moved one place to the right.
static __global__ void shift_right(const unsigned *d_from, int n, unsigned *d_to)
{
    int i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i < n)
        d_to[i] = i > 0 ? d_from[i - 1] : 0;
}

static __global__ void add_from_left(const unsigned *d_from, int n, int distance, unsigned *d_to)
{
    int i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i < n)
        d_to[i] = d_from[i] + (i >= distance ? d_from[i - distance] : 0);
}

void scan_fast(const unsigned *d_in, int n, unsigned *d_out, void *d_scratch)
{
    int blocks = (n + BLOCK_THREADS - 1) / BLOCK_THREADS;
    int steps = 0;
    while (1 << steps < n)
        steps++;

    // The two buffers take turns, starting with the one that makes the last step write to d_out.
    unsigned *d_buffers[] = {d_out, (unsigned *)d_scratch};
    int current = steps % 2;
    shift_right<<<blocks, BLOCK_THREADS>>>(d_in, n, d_buffers[current]);
    CUDA_CHECK(cudaGetLastError());
    for (int distance = 1; distance < n; distance *= 2, current = 1 - current) {
        add_from_left<<<blocks, BLOCK_THREADS>>>(d_buffers[current], n, distance,
                                                 d_buffers[1 - current]);
        CUDA_CHECK(cudaGetLastError());
    }
}
