// Right solutions of sum_fast. See parts.h.
#include "reduce.h"
#include "reductions.h"

#define SOLUTION(name) extern "C" void name(const float *d_in, int n, float *d_sum, void *d_scratch)

template <typename T>
struct Sum {
    typedef float Element;
    typedef T Value;
    float *d_sum;

    static __host__ __device__ T none()
    {
        return 0;
    }
    static __host__ __device__ T join(T a, T b)
    {
        return a + b;
    }
    __device__ T of(float x) const
    {
        return x;
    }
    __device__ void publish(T sum) const
    {
        atomicAdd(d_sum, (float)sum);
    }
    __device__ void store(T sum) const
    {
        *d_sum = (float)sum;
    }
};

#define FLOATS Sum<float>{d_sum}, d_in, n
#define DOUBLES Sum<double>{d_sum}, d_in, n

SOLUTION(last_block)
{
    by_last_block<Striding<4, 2>>(FLOATS, 4 * multiprocessors(), 512, d_scratch);
}

SOLUTION(scalar_doubles)
{
    in_two_launches<Striding<1>, Shuffles>(DOUBLES, 8 * multiprocessors(), 256, d_scratch);
}

SOLUTION(float_atomic_for_each_thread)
{
    by_atomics<Striding<4>, Alone>(FLOATS, 2 * multiprocessors(), 256);
}

SOLUTION(atomic_for_each_warp)
{
    by_atomics<Striding<4>, Warps>(FLOATS, 8 * multiprocessors(), 256);
}

SOLUTION(divergent_tree)
{
    in_two_launches<Tiled<1>, Tree<REMAINDERS>>(FLOATS, divide_up(n, 512), 512, d_scratch);
}

SOLUTION(bank_conflicts)
{
    in_two_launches<Tiled<2>, Tree<CONFLICTS>>(FLOATS, divide_up(n, 2048), 1024, d_scratch);
}

SOLUTION(shuffles_for_each_element)
{
    by_atomics<Tiled<1>, Shuffles>(FLOATS, divide_up(n, 512), 512);
}

SOLUTION(four_for_each_thread)
{
    by_atomics<Tiled<4>, Tree<HALVES>>(FLOATS, divide_up(n, 1024), 256);
}

SOLUTION(pairs_in_few_blocks)
{
    in_two_launches<Striding<2>, Tree<HALVES>>(FLOATS, 256, 256, d_scratch);
}

SOLUTION(block_runs)
{
    by_atomics<BlockRuns, Shuffles>(FLOATS, 2048, 256);
}

SOLUTION(own_memory)
{
    void *d_own;
    CUDA_CHECK(cudaMalloc(&d_own, 1024 * sizeof(float)));
    in_two_launches<Striding<4>, Shuffles>(FLOATS, 1024, 256, d_own);
    CUDA_CHECK(cudaFree(d_own));
}

SOLUTION(waits_at_the_end)
{
    by_atomics<Striding<4>, Shuffles>(FLOATS, 1024, 256);
    CUDA_CHECK(cudaDeviceSynchronize());
}

static __global__ void fold(const float *d_from, int length, float *d_to)
{
    int kept = divide_up(length, 2);
    if (THREAD < kept)
        d_to[THREAD] = d_from[THREAD] + (THREAD + kept < length ? d_from[THREAD + kept] : 0);
}

SOLUTION(launch_for_each_level)
{
    for (float *d_to = (float *)d_scratch; n > 1; n = divide_up(n, 2), d_in = d_to)
        fold<<<divide_up(n, 512), 256>>>(d_in, n, d_to);
    CUDA_CHECK(cudaMemcpyAsync(d_sum, d_in, sizeof *d_sum, cudaMemcpyDeviceToDevice));
}

// Adds each element's share of the mean, and multiplies at the end.
static __global__ void add_shares_of_mean(const float *d_in, int n, float *d_sum)
{
    double mean = 0;
    for (int i = THREAD; i < n; i += THREADS)
        mean += d_in[i] / (double)n;
    if (Shuffles::combine<Sum<double>>(mean))
        atomicAdd(d_sum, (float)(mean * n));
}

SOLUTION(double_divisions)
{
    CUDA_CHECK(cudaMemsetAsync(d_sum, 0, sizeof *d_sum));
    add_shares_of_mean<<<8 * multiprocessors(), 256>>>(d_in, n, d_sum);
}
