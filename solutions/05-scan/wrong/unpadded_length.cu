// Deliberate mistake: the sweeps stop at n, as if the tree had its root there at any length.
// expect: scan_blelloch wrong_result unpadded_length
#include "scan.h"

static __global__ void scan(const unsigned *d_in, int n, unsigned *d_out)
{
    __shared__ unsigned tree[2048];
    int t = threadIdx.x;
    int width = 2;
    while (width < n)
        width *= 2;
    for (int i = t; i < width; i += blockDim.x)
        tree[i] = i < n ? d_in[i] : 0;
    for (int run = 1; run < width; run *= 2) {
        __syncthreads();
        int right = 2 * run * (t + 1) - 1;
        if (right < n)
            tree[right] += tree[right - run];
    }
    __syncthreads();
    if (t == 0)
        tree[n - 1] = 0; // the mistake, with the two tests of right < n
    for (int run = width / 2; run > 0; run /= 2) {
        __syncthreads();
        int right = 2 * run * (t + 1) - 1;
        if (right < n) {
            unsigned left_sum = tree[right - run];
            tree[right - run] = tree[right];
            tree[right] += left_sum;
        }
    }
    __syncthreads();
    for (int i = t; i < n; i += blockDim.x)
        d_out[i] = tree[i];
}

void scan_blelloch(const unsigned *d_in, int n, unsigned *d_out)
{
    scan<<<1, 1024>>>(d_in, n, d_out);
    CUDA_CHECK(cudaGetLastError());
}
