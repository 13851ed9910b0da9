// In the style of GPU Gems' naive scan: two buffers in dynamic shared memory swap roles each step.
#include "scan.h"

__global__ void scan(const unsigned *in, unsigned *out, int n)
{
    extern __shared__ unsigned temp[];
    int t = threadIdx.x, to = 0;
    temp[t] = in[t];
    __syncthreads();
    for (int offset = 1; offset < n; offset *= 2) {
        int from = to;
        to = 1 - to;
        temp[to * n + t] = temp[from * n + t];
        if (t >= offset)
            temp[to * n + t] += temp[from * n + t - offset];
        __syncthreads();
    }
    out[t] = temp[to * n + t];
}

void scan_hillis_steele(const unsigned *d_in, int n, unsigned *d_out)
{
    scan<<<1, n, 2 * n * sizeof(unsigned)>>>(d_in, d_out, n);
    CUDA_CHECK(cudaGetLastError());
}
