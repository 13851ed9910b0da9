// In the style of GPU Gems' work-efficient scan: indices are padded to avoid bank conflicts.
#include "scan.h"

#define LOG_BANKS 5
#define PADDED(i) ((i) + ((i) >> LOG_BANKS))

__global__ void prescan(const unsigned *in, unsigned *out, int n, int width)
{
    extern __shared__ unsigned temp[];
    int t = threadIdx.x, a = t, b = t + width / 2, offset = 1;
    temp[PADDED(a)] = a < n ? in[a] : 0;
    temp[PADDED(b)] = b < n ? in[b] : 0;
    for (int active = width / 2; active > 0; active /= 2, offset *= 2) {
        __syncthreads();
        if (t < active)
            temp[PADDED(offset * (2 * t + 2) - 1)] += temp[PADDED(offset * (2 * t + 1) - 1)];
    }
    if (t == 0)
        temp[PADDED(width - 1)] = 0;
    for (int active = 1; active < width; active *= 2) {
        offset /= 2;
        __syncthreads();
        if (t < active) {
            int left = PADDED(offset * (2 * t + 1) - 1), right = PADDED(offset * (2 * t + 2) - 1);
            unsigned held = temp[left];
            temp[left] = temp[right];
            temp[right] += held;
        }
    }
    __syncthreads();
    if (a < n)
        out[a] = temp[PADDED(a)];
    if (b < n)
        out[b] = temp[PADDED(b)];
}

void scan_blelloch(const unsigned *d_in, int n, unsigned *d_out)
{
    int width = 2;
    while (width < n)
        width *= 2;
    prescan<<<1, width / 2, PADDED(width) * sizeof(unsigned)>>>(d_in, d_out, n, width);
    CUDA_CHECK(cudaGetLastError());
}
