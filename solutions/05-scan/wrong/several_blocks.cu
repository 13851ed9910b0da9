// Deliberate mistake: the work is spread over several blocks, each thread adding up its own prefix.
// expect: scan_hillis_steele technique too_many_blocks
#include "scan.h"

static __global__ void scan(const unsigned *d_in, int n, unsigned *d_out)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    unsigned sum = 0;
    for (int k = 0; k <= i; k++)
        sum += d_in[k];
    d_out[i] = sum;
}

void scan_hillis_steele(const unsigned *d_in, int n, unsigned *d_out)
{
    scan<<<(n + 255) / 256, 256>>>(d_in, n, d_out); // the mistake
    CUDA_CHECK(cudaGetLastError());
}
