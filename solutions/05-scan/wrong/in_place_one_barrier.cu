// Deliberate mistake: a step reads a neighbour and writes its own cell with no barrier between, so
// the neighbour may already hold its new sum.
// expect: scan_hillis_steele race shared_race
// needs: race-check
#include "scan.h"

static __global__ void scan(const unsigned *d_in, int n, unsigned *d_out)
{
    __shared__ unsigned sums[1024];
    int t = threadIdx.x;
    sums[t] = d_in[t];
    for (int distance = 1; distance < n; distance *= 2) {
        __syncthreads();
        if (t >= distance)
            sums[t] += sums[t - distance]; // the mistake
    }
    d_out[t] = sums[t];
}

void scan_hillis_steele(const unsigned *d_in, int n, unsigned *d_out)
{
    scan<<<1, n>>>(d_in, n, d_out);
    CUDA_CHECK(cudaGetLastError());
}
