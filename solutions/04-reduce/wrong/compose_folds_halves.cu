// Deliberate mistake: the tree folds halves, as for a sum. It applies four maps in the order 0, 2,
// 1, 3.
// expect: compose wrong_result wrong_order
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
    for (int half = THREADS / 2; half > 0; half /= 2) {
        __syncthreads();
        if (t < half)
            partial[t] = then(partial[t], partial[t + half]); // the mistake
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
