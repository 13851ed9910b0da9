// Deliberate mistake: the bin is value % 16, not value / 16.
// expect: histogram_private wrong_result wrong_bin
#include "histogram.h"

enum { THREADS = 256 };

enum { RUN = 1024 };

// Each thread counts a run of elements, and stores its histogram in a row of d_rows.
static __global__ void count_runs(const unsigned char *d_in, int n, unsigned *d_rows)
{
    int row = blockIdx.x * THREADS + threadIdx.x;
    unsigned counts[COARSE_BINS] = {};
    for (int i = row * RUN; i < min((row + 1) * RUN, n); i++)
        counts[d_in[i] % 16]++; // the mistake
    for (int bin = 0; bin < COARSE_BINS; bin++)
        d_rows[row * COARSE_BINS + bin] = counts[bin];
}

static __global__ void add_rows(const unsigned *d_rows, int rows, unsigned *d_bins)
{
    unsigned sum = 0;
    for (int row = 0; row < rows; row++)
        sum += d_rows[row * COARSE_BINS + threadIdx.x];
    d_bins[threadIdx.x] = sum;
}

void histogram_private(const unsigned char *d_in, int n, unsigned *d_bins, void *d_scratch)
{
    int rows = (n + RUN - 1) / RUN;
    count_runs<<<(rows + THREADS - 1) / THREADS, THREADS>>>(d_in, n, (unsigned *)d_scratch);
    add_rows<<<1, COARSE_BINS>>>((unsigned *)d_scratch, rows, d_bins);
    CUDA_CHECK(cudaGetLastError());
}
