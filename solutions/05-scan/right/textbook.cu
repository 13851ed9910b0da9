// Correct: the two scans as textbooks print them. Hillis-Steele has two buffers and always 1024
// threads. Blelloch pads its indices against bank conflicts, in dynamic shared memory, and makes
// five accesses for each pair of the down-sweep: 12n in all.
#include "scan.h"

enum { THREADS = 1024, BANKS = 32 };

static __global__ void two_buffers(const unsigned *d_in, int n, unsigned *d_out)
{
    __shared__ unsigned sums[2][THREADS];
    int t = threadIdx.x, from = 0;
    sums[0][t] = t < n ? d_in[t] : 0;
    for (int distance = 1; distance < THREADS; distance *= 2, from = 1 - from) {
        __syncthreads(); // `from` is complete, and nobody still reads the other buffer
        sums[1 - from][t] = sums[from][t] + (t >= distance ? sums[from][t - distance] : 0);
    }
    if (t < n)
        d_out[t] = sums[from][t];
}

void scan_hillis_steele(const unsigned *d_in, int n, unsigned *d_out)
{
    two_buffers<<<1, THREADS>>>(d_in, n, d_out);
    CUDA_CHECK(cudaGetLastError());
}

static __host__ __device__ int spread(int i)
{
    return i + i / BANKS;
}

static __global__ void padded_sweeps(const unsigned *d_in, int n, int width, unsigned *d_out)
{
    extern __shared__ unsigned tree[];
    int t = threadIdx.x;
    for (int i = t; i < width; i += THREADS)
        tree[spread(i)] = i < n ? d_in[i] : 0;

    for (int pairs = width / 2; pairs > 0; pairs /= 2) {
        int run = width / 2 / pairs;
        __syncthreads(); // the level below is complete
        if (t < pairs)
            tree[spread(run * (2 * t + 2) - 1)] += tree[spread(run * (2 * t + 1) - 1)];
    }
    if (t == 0)
        tree[spread(width - 1)] = 0;
    for (int pairs = 1; pairs < width; pairs *= 2) {
        int run = width / 2 / pairs;
        __syncthreads(); // the level above is complete
        if (t < pairs) {
            int left = spread(run * (2 * t + 1) - 1), right = spread(run * (2 * t + 2) - 1);
            unsigned left_sum = tree[left];
            tree[left] = tree[right];
            tree[right] += left_sum;
        }
    }
    __syncthreads(); // the leaves are complete
    for (int i = t; i < n; i += THREADS)
        d_out[i] = tree[spread(i)];
}

void scan_blelloch(const unsigned *d_in, int n, unsigned *d_out)
{
    int width = 1;
    while (width < n)
        width *= 2;
    padded_sweeps<<<1, THREADS, spread(width) * sizeof(unsigned)>>>(d_in, n, width, d_out);
    CUDA_CHECK(cudaGetLastError());
}
