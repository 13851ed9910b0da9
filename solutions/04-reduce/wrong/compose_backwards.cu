// Deliberate mistake: the right neighbour is applied before the left, so the last map comes first.
// expect: compose wrong_result reversed_order
#include "reduce.h"

enum { THREADS = 256 };

static __device__ Affine then(Affine first, Affine second)
{
    return Affine{second.a * first.a, second.a * first.b + second.b};
}

static __global__ void compose_blocks(const Affine *d_in, int n, Affine *d_out)
{
    __shared__ Affine partial[THREADS];
    int t = threadIdx.x;
    int i = blockIdx.x * THREADS + t;
    partial[t] = i < n ? d_in[i] : Affine{1, 0};
    for (int run = 1; run < THREADS; run *= 2) {
        __syncthreads();
        if (t % (2 * run) == 0)
            partial[t] = then(partial[t + run], partial[t]); // the mistake
    }
    if (t == 0)
        d_out[blockIdx.x] = partial[0];
}

void compose(const Affine *d_in, int n, Affine *d_out, void *d_scratch)
{
    Affine *d_partials = (Affine *)d_scratch;
    while (n > THREADS) {
        int blocks = (n + THREADS - 1) / THREADS;
        compose_blocks<<<blocks, THREADS>>>(d_in, n, d_partials);
        d_in = d_partials;
        n = blocks;
        d_partials += blocks;
    }
    compose_blocks<<<1, THREADS>>>(d_in, n, d_out);
    CUDA_CHECK(cudaGetLastError());
}
