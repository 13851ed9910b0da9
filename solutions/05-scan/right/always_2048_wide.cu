// Correct: Blelloch in a tree that is 2048 wide whatever n is, with two elements to a thread.
#include "scan.h"

enum { WIDTH = 2048, THREADS = WIDTH / 2 };

static __global__ void full_tree(const unsigned *d_in, int n, unsigned *d_out)
{
    __shared__ unsigned tree[WIDTH];
    int even = 2 * threadIdx.x, odd = even + 1;
    tree[even] = even < n ? d_in[even] : 0;
    tree[odd] = odd < n ? d_in[odd] : 0;

    for (int run = 1; run < WIDTH; run *= 2) {
        int right = (odd + 1) * run - 1;
        __syncthreads(); // the level below is complete
        if (right < WIDTH)
            tree[right] += tree[right - run];
    }
    __syncthreads(); // the root has its total, and may now lose it
    if (odd == WIDTH - 1)
        tree[odd] = 0;
    for (int run = WIDTH / 2; run > 0; run /= 2) {
        int right = (odd + 1) * run - 1;
        __syncthreads(); // the level above is complete
        if (right < WIDTH) {
            unsigned left_sum = tree[right - run];
            tree[right - run] = tree[right];
            tree[right] += left_sum;
        }
    }
    // In the last step, each thread wrote its own two leaves.
    if (even < n)
        d_out[even] = tree[even];
    if (odd < n)
        d_out[odd] = tree[odd];
}

void scan_blelloch(const unsigned *d_in, int n, unsigned *d_out)
{
    full_tree<<<1, THREADS>>>(d_in, n, d_out);
    CUDA_CHECK(cudaGetLastError());
}
