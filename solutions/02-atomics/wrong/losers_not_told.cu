// Deliberate mistake: only winners store to d_won, which does not start at zero.
// expect: claim wrong_result never_written
#include "atomics.h"

enum { THREADS = 256 };

static __global__ void take_seats(const int *d_wanted, int n, int *d_owner, int *d_won)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n && atomicCAS(&d_owner[d_wanted[i]], -1, i) == -1)
        d_won[i] = 1; // the mistake
}

void claim(const int *d_wanted, int n, int seats, int *d_owner, int *d_won)
{
    CUDA_CHECK(cudaMemset(d_owner, 0xff, seats * sizeof *d_owner));
    take_seats<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_wanted, n, d_owner, d_won);
    CUDA_CHECK(cudaGetLastError());
}
