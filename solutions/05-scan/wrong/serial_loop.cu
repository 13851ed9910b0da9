// Deliberate mistake: one thread runs the CPU's loop. It passes no barrier, but takes n steps.
// expect: scan_hillis_steele technique too_many_steps
// needs: race-check
#include "scan.h"

static __global__ void scan(const unsigned *d_in, int n, unsigned *d_out)
{
    unsigned sum = 0;
    for (int i = 0; i < n; i++) { // the mistake
        sum += d_in[i];
        d_out[i] = sum;
    }
}

void scan_hillis_steele(const unsigned *d_in, int n, unsigned *d_out)
{
    scan<<<1, 1>>>(d_in, n, d_out);
    CUDA_CHECK(cudaGetLastError());
}
