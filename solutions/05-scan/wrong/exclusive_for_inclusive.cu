// Deliberate mistake: the input is moved one place to the right, which makes the scan exclusive.
// expect: scan_hillis_steele wrong_result exclusive_for_inclusive
#include "scan.h"

static __global__ void scan(const unsigned *d_in, int n, unsigned *d_out)
{
    __shared__ unsigned sums[1024];
    int t = threadIdx.x;
    sums[t] = t > 0 ? d_in[t - 1] : 0; // the mistake
    for (int distance = 1; distance < n; distance *= 2) {
        __syncthreads();
        unsigned left = t >= distance ? sums[t - distance] : 0;
        __syncthreads();
        sums[t] += left;
    }
    d_out[t] = sums[t];
}

void scan_hillis_steele(const unsigned *d_in, int n, unsigned *d_out)
{
    scan<<<1, n>>>(d_in, n, d_out);
    CUDA_CHECK(cudaGetLastError());
}
