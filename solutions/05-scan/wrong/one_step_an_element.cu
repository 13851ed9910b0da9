// Deliberate mistake: the threads take turns. The sums are right, but there are n steps.
// expect: scan_hillis_steele technique too_many_steps
// needs: race-check
#include "scan.h"

static __global__ void scan(const unsigned *d_in, int n, unsigned *d_out)
{
    __shared__ unsigned sums[1024];
    int t = threadIdx.x;
    sums[t] = d_in[t];
    for (int distance = 1; distance < n; distance++) { // the mistake
        __syncthreads();
        if (t == distance)
            sums[t] += sums[t - 1];
    }
    d_out[t] = sums[t];
}

void scan_hillis_steele(const unsigned *d_in, int n, unsigned *d_out)
{
    scan<<<1, n>>>(d_in, n, d_out);
    CUDA_CHECK(cudaGetLastError());
}
