// Correct: sum_tree and compose with memory and a stream of their own, dynamic shared memory, and
// blocks of 96 threads, so that the tree must round up. The result arrives by a copy.
#include "reduce.h"

enum { THREADS = 96 };

struct Add {
    __device__ int operator()(int left, int right) const
    {
        return left + right;
    }
};

struct Then {
    __device__ Affine operator()(Affine left, Affine right) const
    {
        return Affine{right.a * left.a, right.a * left.b + right.b};
    }
};

// Needs no identity: a value without a right neighbour is carried to the next step as it is.
template <typename T, typename Join>
static __global__ void join_neighbours(const T *d_in, int n, T *d_out, Join join)
{
    extern __shared__ __align__(8) unsigned char shared_bytes[];
    T *from = (T *)shared_bytes;
    T *to = from + THREADS;
    int t = threadIdx.x;
    int first = blockIdx.x * THREADS;
    int count = min(n - first, THREADS);

    if (t < count)
        from[t] = d_in[first + t];
    for (; count > 1; count = (count + 1) / 2) {
        __syncthreads(); // `from` is complete, and nobody still reads `to`
        if (2 * t + 1 < count)
            to[t] = join(from[2 * t], from[2 * t + 1]);
        else if (2 * t < count)
            to[t] = from[2 * t];
        T *written = to;
        to = from;
        from = written;
    }
    if (t == 0)
        d_out[blockIdx.x] = from[0];
}

template <typename T, typename Join>
static void reduce(const T *d_in, int n, T *d_out, Join join)
{
    // A stream made without flags waits for earlier work in the default stream.
    cudaStream_t stream;
    CUDA_CHECK(cudaStreamCreate(&stream));
    int most_blocks = (n + THREADS - 1) / THREADS;
    T *d_buffers;
    CUDA_CHECK(cudaMalloc(&d_buffers, 2 * sizeof(T) * most_blocks));

    for (int pass = 0; n > 1; pass++) {
        int blocks = (n + THREADS - 1) / THREADS;
        T *d_partials = d_buffers + pass % 2 * most_blocks;
        size_t shared_size = 2 * THREADS * sizeof(T);
        join_neighbours<<<blocks, THREADS, shared_size, stream>>>(d_in, n, d_partials, join);
        CUDA_CHECK(cudaGetLastError());
        d_in = d_partials;
        n = blocks;
    }
    CUDA_CHECK(cudaMemcpyAsync(d_out, d_in, sizeof(T), cudaMemcpyDeviceToDevice, stream));
    CUDA_CHECK(cudaStreamSynchronize(stream));
    CUDA_CHECK(cudaFree(d_buffers));
    CUDA_CHECK(cudaStreamDestroy(stream));
}

void sum_tree(const int *d_in, int n, int *d_sum, void *)
{
    reduce(d_in, n, d_sum, Add());
}

void compose(const Affine *d_in, int n, Affine *d_out, void *)
{
    reduce(d_in, n, d_out, Then());
}
