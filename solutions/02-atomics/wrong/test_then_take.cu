// Deliberate mistake: a person who sees a free seat counts it as won, whatever atomicCAS then
// finds.
// expect: claim wrong_result several_winners
#include "atomics.h"

enum { THREADS = 256 };

static __global__ void take_seats(const int *d_wanted, int n, int *d_owner, int *d_won)
{
    int i = blockIdx.x * THREADS + threadIdx.x;
    if (i < n) {
        d_won[i] = d_owner[d_wanted[i]] == -1; // the mistake
        atomicCAS(&d_owner[d_wanted[i]], -1, i);
    }
}

void claim(const int *d_wanted, int n, int seats, int *d_owner, int *d_won)
{
    CUDA_CHECK(cudaMemset(d_owner, 0xff, seats * sizeof *d_owner));
    take_seats<<<(n + THREADS - 1) / THREADS, THREADS>>>(d_wanted, n, d_owner, d_won);
    CUDA_CHECK(cudaGetLastError());
}
