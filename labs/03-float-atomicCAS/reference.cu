// Lab 03: float atomics from atomicCAS. The reference solution.
//
// One loop makes any function of a 32-bit cell atomic: guess what the cell holds, work out the
// result, and store it only if the guess was right. float_range then calls it as seldom as it can.
#include "float_atomics.h"

enum { BLOCK_THREADS = 256 };
static_assert((BLOCK_THREADS & (BLOCK_THREADS - 1)) == 0, "block_range must halve evenly");

static int divide_up(int count, int size)
{
    return (count + size - 1) / size;
}

// Thread i applies element i to the cell with the function `update`, and records what that returns.
template <float update(float *, float)>
static __global__ void apply_each(const float *d_in, int n, float *d_cell, float *d_old)
{
    int i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i < n)
        d_old[i] = update(d_cell, d_in[i]);
}

// ---- The CAS loop: max_into, min_into and add_into

// Sets *cell to combine(*cell, value) atomically, and returns what it held just before.
template <float combine(float, float)>
static __device__ float atomic_combine(float *cell, float value)
{
    int *bits = (int *)cell;
    int guess = *bits; // a plain read will do: atomicCAS finds out if it is stale
    for (;;) {
        int wanted = __float_as_int(combine(__int_as_float(guess), value));

        // An update that changes nothing may count as made when the cell held `guess`.
        if (wanted == guess)
            break;

        // Bits are compared, as atomicCAS compares them. As floats, a NaN would never equal itself,
        // and -0 would pass for +0.
        int found = atomicCAS(bits, guess, wanted);
        if (found == guess)
            break;
        guess = found; // another thread's update came first, so build on it
    }
    return __int_as_float(guess);
}

static __device__ float larger(float a, float b)
{
    return fmaxf(a, b);
}

static __device__ float smaller(float a, float b)
{
    return fminf(a, b);
}

static __device__ float sum(float a, float b)
{
    return a + b;
}

void max_into(const float *d_in, int n, float *d_cell, float *d_old)
{
    apply_each<atomic_combine<larger>>
        <<<divide_up(n, BLOCK_THREADS), BLOCK_THREADS>>>(d_in, n, d_cell, d_old);
    CUDA_CHECK(cudaGetLastError());
}

void min_into(const float *d_in, int n, float *d_cell, float *d_old)
{
    apply_each<atomic_combine<smaller>>
        <<<divide_up(n, BLOCK_THREADS), BLOCK_THREADS>>>(d_in, n, d_cell, d_old);
    CUDA_CHECK(cudaGetLastError());
}

void add_into(const float *d_in, int n, float *d_cell, float *d_old)
{
    apply_each<atomic_combine<sum>>
        <<<divide_up(n, BLOCK_THREADS), BLOCK_THREADS>>>(d_in, n, d_cell, d_old);
    CUDA_CHECK(cudaGetLastError());
}

// ---- Few atomics: float_range

typedef struct {
    float low, high;
} Range;

// All BLOCK_THREADS threads of a block call, once; only thread 0 gets the range that spans all of
// theirs. Lab 04 explains how it works.
static __device__ Range block_range(Range own)
{
    __shared__ float lows[BLOCK_THREADS], highs[BLOCK_THREADS];
    int t = threadIdx.x;

    lows[t] = own.low;
    highs[t] = own.high;
    for (int half = BLOCK_THREADS / 2; half > 0; half /= 2) {
        __syncthreads(); // or element t + half could be read before its owner has written it
        if (t < half) {
            lows[t] = own.low = fminf(own.low, lows[t + half]);
            highs[t] = own.high = fmaxf(own.high, highs[t + half]);
        }
    }
    return own;
}

// The grid for a kernel that strides over n elements: no more blocks than the card runs at once.
static int blocks_to_fill_card(int n)
{
    int device, multiprocessors, threads_each;
    CUDA_CHECK(cudaGetDevice(&device));
    CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
    CUDA_CHECK(
        cudaDeviceGetAttribute(&threads_each, cudaDevAttrMaxThreadsPerMultiProcessor, device));
    return min(multiprocessors * (threads_each / BLOCK_THREADS), divide_up(n, BLOCK_THREADS));
}

// Infinities, not FLT_MAX: the input may hold nothing else.
static __global__ void start_range(float *d_min, float *d_max)
{
    *d_min = INFINITY;
    *d_max = -INFINITY;
}

static __global__ void widen_range(const float *d_in, int n, float *d_min, float *d_max)
{
    // A thread with no element does not return: block_range waits for it.
    Range range = {INFINITY, -INFINITY};
    for (int i = blockIdx.x * BLOCK_THREADS + threadIdx.x; i < n; i += gridDim.x * BLOCK_THREADS) {
        float value = d_in[i];
        range.low = fminf(range.low, value); // fminf and fmaxf pass over a NaN
        range.high = fmaxf(range.high, value);
    }

    range = block_range(range);
    if (threadIdx.x == 0) {
        atomic_combine<smaller>(d_min, range.low);
        atomic_combine<larger>(d_max, range.high);
    }
}

void float_range(const float *d_in, int n, float *d_min, float *d_max, void *)
{
    int blocks = blocks_to_fill_card(n);

    // A launch of its own, because in widen_range one block could update before another had
    // started.
    start_range<<<1, 1>>>(d_min, d_max);
    CUDA_CHECK(cudaGetLastError());
    widen_range<<<blocks, BLOCK_THREADS>>>(d_in, n, d_min, d_max);
    CUDA_CHECK(cudaGetLastError());
}
