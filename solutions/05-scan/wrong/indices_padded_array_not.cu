// Deliberate mistake: the indices are padded against bank conflicts, but the array has no room for
// the padding.
// expect: scan_blelloch out_of_bounds write_out_of_bounds
// needs: race-check
#include "scan.h"

// Skips a cell after every 32, so that cells a power of two apart lie in different banks.
static __device__ int spread(int i)
{
    return i + i / 32;
}

static __global__ void scan(const unsigned *d_in, int n, unsigned *d_out)
{
    __shared__ unsigned tree[2048]; // the mistake
    int t = threadIdx.x;
    int width = 2;
    while (width < n)
        width *= 2;
    for (int i = t; i < width; i += blockDim.x)
        tree[spread(i)] = i < n ? d_in[i] : 0;
    for (int run = 1; run < width; run *= 2) {
        __syncthreads();
        int right = 2 * run * (t + 1) - 1;
        if (right < width)
            tree[spread(right)] += tree[spread(right - run)];
    }
    __syncthreads();
    if (t == 0)
        tree[spread(width - 1)] = 0;
    for (int run = width / 2; run > 0; run /= 2) {
        __syncthreads();
        int right = 2 * run * (t + 1) - 1;
        if (right < width) {
            unsigned left_sum = tree[spread(right - run)];
            tree[spread(right - run)] = tree[spread(right)];
            tree[spread(right)] += left_sum;
        }
    }
    __syncthreads();
    for (int i = t; i < n; i += blockDim.x)
        d_out[i] = tree[spread(i)];
}

void scan_blelloch(const unsigned *d_in, int n, unsigned *d_out)
{
    scan<<<1, 1024>>>(d_in, n, d_out);
    CUDA_CHECK(cudaGetLastError());
}
