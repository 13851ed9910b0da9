// Deliberate mistake: this is Hillis-Steele again. The sums are right, but the work is n log n.
// expect: scan_blelloch technique too_much_work
// needs: race-check
#include "scan.h"

static __global__ void scan(const unsigned *d_in, int n, unsigned *d_out)
{
    __shared__ unsigned sums[2][2048];
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        sums[0][i] = i > 0 ? d_in[i - 1] : 0;
    int from = 0;
    for (int distance = 1; distance < n; distance *= 2, from = 1 - from) {
        __syncthreads();
        for (int i = threadIdx.x; i < n; i += blockDim.x) // the mistake: every cell, every step
            sums[1 - from][i] = sums[from][i] + (i >= distance ? sums[from][i - distance] : 0);
    }
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        d_out[i] = sums[from][i];
}

void scan_blelloch(const unsigned *d_in, int n, unsigned *d_out)
{
    scan<<<1, 1024>>>(d_in, n, d_out);
    CUDA_CHECK(cudaGetLastError());
}
