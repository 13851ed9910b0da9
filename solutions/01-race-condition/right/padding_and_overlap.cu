// Correct: count_passes pads its flags to a power of two, in memory and a stream of its own.
// window_sum needs no halo: its tiles overlap, and a block's outer two threads only load.
#include "race.h"

enum { THREADS = 96, BLOCK_SUMS = THREADS - 2 };

static int divide_up(int count, int size)
{
    return (count + size - 1) / size;
}

static __global__ void write_padded_flags(const int *d_in, int n, int target, int *d_flags,
                                          int padded)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < padded)
        d_flags[i] = i < n && d_in[i] == target;
}

static __global__ void fold(int *d_values, int half)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < half)
        d_values[i] += d_values[i + half];
}

void count_passes(const int *d_in, int n, int target, int *d_count, void *)
{
    int padded = 1;
    while (padded < n)
        padded *= 2;

    // A stream made without flags waits for earlier work in the default stream.
    cudaStream_t stream;
    CUDA_CHECK(cudaStreamCreate(&stream));
    int *d_values;
    CUDA_CHECK(cudaMalloc(&d_values, padded * sizeof *d_values));

    int blocks = divide_up(padded, THREADS);
    write_padded_flags<<<blocks, THREADS, 0, stream>>>(d_in, n, target, d_values, padded);
    for (int half = padded / 2; half > 0; half /= 2)
        fold<<<divide_up(half, THREADS), THREADS, 0, stream>>>(d_values, half);
    CUDA_CHECK(cudaGetLastError());
    CUDA_CHECK(cudaMemcpyAsync(d_count, d_values, sizeof(int), cudaMemcpyDeviceToDevice, stream));

    CUDA_CHECK(cudaStreamSynchronize(stream));
    CUDA_CHECK(cudaFree(d_values));
    CUDA_CHECK(cudaStreamDestroy(stream));
}

static __global__ void add_overlapping(const int *d_in, int n, int *d_out)
{
    extern __shared__ int tile[];
    int t = threadIdx.x;
    int i = (int)blockIdx.x * BLOCK_SUMS + t - 1;

    tile[t] = i >= 0 && i < n ? d_in[i] : 0;
    __syncthreads(); // or a neighbour's cell could be read before it is written
    if (t >= 1 && t <= BLOCK_SUMS && i < n)
        d_out[i] = tile[t - 1] + tile[t] + tile[t + 1];
}

void window_sum(const int *d_in, int n, int *d_out)
{
    add_overlapping<<<divide_up(n, BLOCK_SUMS), THREADS, THREADS * sizeof(int)>>>(d_in, n, d_out);
    CUDA_CHECK(cudaGetLastError());
}
