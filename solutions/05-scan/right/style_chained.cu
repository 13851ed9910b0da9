// In the style of Kirk and Hwu's domino scan: a block takes a ticket, then awaits the one before.
#include "scan.h"

constexpr int THREADS = 256, COARSE = 8, SECTION = THREADS * COARSE;

// Returns the sum of all earlier sections, and passes it on with this one's total added.
__device__ unsigned hand_on(unsigned section, unsigned total, unsigned *flags, unsigned *sums)
{
    unsigned before = 0;
    if (section > 0) {
        while (atomicAdd(&flags[section], 0) == 0) {
        }
        __threadfence();
        before = sums[section];
    }
    sums[section + 1] = before + total;
    __threadfence();
    atomicAdd(&flags[section + 1], 1);
    return before;
}

__global__ void domino(const unsigned *in, int n, unsigned *out, unsigned *flags, unsigned *sums)
{
    __shared__ unsigned totals[THREADS], section, before;
    int t = threadIdx.x;
    // No section waits on flag 0, so it serves as the ticket counter.
    if (t == 0)
        section = atomicAdd(&flags[0], 1);
    __syncthreads();
    int first = section * SECTION + t * COARSE;
    unsigned prefix[COARSE], own = 0;
    for (int c = 0; c < COARSE; c++) {
        prefix[c] = own;
        own += first + c < n ? in[first + c] : 0;
    }
    totals[t] = own;
    for (int stride = 1; stride < THREADS; stride *= 2) {
        __syncthreads();
        unsigned left = t >= stride ? totals[t - stride] : 0;
        __syncthreads();
        totals[t] += left;
    }
    if (t == THREADS - 1)
        before = hand_on(section, totals[t], flags, sums);
    __syncthreads();
    for (int c = 0; c < COARSE && first + c < n; c++)
        out[first + c] = before + totals[t] - own + prefix[c];
}

void scan_fast(const unsigned *d_in, int n, unsigned *d_out, void *d_scratch)
{
    int blocks = (n + SECTION - 1) / SECTION;
    unsigned *flags = (unsigned *)d_scratch;
    CUDA_CHECK(cudaMemset(flags, 0, (blocks + 1) * sizeof(unsigned)));
    domino<<<blocks, THREADS>>>(d_in, n, d_out, flags, flags + blocks + 1);
    CUDA_CHECK(cudaGetLastError());
}
