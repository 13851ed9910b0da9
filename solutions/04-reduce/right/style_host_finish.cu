// In the style of CUDA by Example's dot product: the host finishes one partial result a block.
#include "reduce.h"
#include <vector>

constexpr int THREADS = 256, MAX_BLOCKS = 32;

struct Then {
    using Value = Affine;
    __host__ __device__ static Affine identity()
    {
        return {1, 0};
    }
    __host__ __device__ static Affine join(Affine f, Affine g)
    {
        return {g.a * f.a, g.a * f.b + g.b};
    }
};

struct Plus {
    using Value = double;
    __host__ __device__ static double identity()
    {
        return 0;
    }
    __host__ __device__ static double join(double x, double y)
    {
        return x + y;
    }
};

// Runs and interleaved pairs keep the order, which composition needs.
template <class Op, class T>
__global__ void partials(const T *in, int n, int run, typename Op::Value *out)
{
    __shared__ typename Op::Value cache[THREADS];
    int t = threadIdx.x, begin = (blockIdx.x * THREADS + t) * run;
    auto value = Op::identity();
    for (int i = begin; i < min(n, begin + run); i++)
        value = Op::join(value, in[i]);
    cache[t] = value;
    for (int stride = 1; stride < THREADS; stride *= 2) {
        __syncthreads();
        if (t % (2 * stride) == 0)
            cache[t] = Op::join(cache[t], cache[t + stride]);
    }
    if (t == 0)
        out[blockIdx.x] = cache[0];
}

template <class Op, class T>
static void reduce(const T *d_in, int n, T *d_out, void *d_scratch)
{
    using Value = typename Op::Value;
    int blocks = min(MAX_BLOCKS, (n + THREADS - 1) / THREADS);
    partials<Op>
        <<<blocks, THREADS>>>(d_in, n, (n - 1) / (blocks * THREADS) + 1, (Value *)d_scratch);
    CUDA_CHECK(cudaGetLastError());
    std::vector<Value> parts(blocks);
    CUDA_CHECK(cudaMemcpy(parts.data(), d_scratch, blocks * sizeof(Value), cudaMemcpyDeviceToHost));
    Value total = Op::identity();
    for (Value part : parts)
        total = Op::join(total, part);
    T result = static_cast<T>(total);
    CUDA_CHECK(cudaMemcpy(d_out, &result, sizeof result, cudaMemcpyHostToDevice));
}

void compose(const Affine *d_in, int n, Affine *d_out, void *d_scratch)
{
    reduce<Then>(d_in, n, d_out, d_scratch);
}

void sum_fast(const float *d_in, int n, float *d_sum, void *d_scratch)
{
    reduce<Plus>(d_in, n, d_sum, d_scratch);
}
