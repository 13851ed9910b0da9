// Deliberate mistake: the barrier between reading and writing lies in a branch that the first
// threads skip.
// expect: scan_hillis_steele sync divergent_barrier
// needs: race-check
#include "scan.h"

static __global__ void scan(const unsigned *d_in, int n, unsigned *d_out)
{
    __shared__ unsigned sums[1024];
    int t = threadIdx.x;
    sums[t] = d_in[t];
    for (int distance = 1; distance < n; distance *= 2) {
        __syncthreads();
        if (t >= distance) {
            unsigned left = sums[t - distance];
            __syncthreads(); // the mistake
            sums[t] += left;
        }
    }
    d_out[t] = sums[t];
}

void scan_hillis_steele(const unsigned *d_in, int n, unsigned *d_out)
{
    scan<<<1, n>>>(d_in, n, d_out);
    CUDA_CHECK(cudaGetLastError());
}
