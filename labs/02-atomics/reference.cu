// Lab 02: atomics. The reference solution.
//
// tally uses atomics for what they leave in a cell. The other tasks use the old value that an
// atomic returns: the updates of a cell happen one after another, so it tells a thread who came
// before. Every cell gets its starting value before the launch, since no block is sure to run
// first.
#include "atomics.h"

#include <limits.h>

enum {
    BLOCK_THREADS = 256,
    TILE_ELEMENTS = 8 * BLOCK_THREADS, // what one block of select_above looks at
    NOBODY = -1,                       // the end of a list, and the owner of a free seat
};

static int divide_up(int count, int size)
{
    return (count + size - 1) / size;
}

// A memset sets bytes, and -1 is one of the few ints whose four bytes are alike.
static void fill_with_nobody(int *d_cells, int count)
{
    CUDA_CHECK(cudaMemsetAsync(d_cells, 0xff, count * sizeof *d_cells));
}

// ---- Add, Sub, Min, Max, And, Or, Xor: tally

// But for `remaining`, each field starts at the value that its operation ignores.
static __global__ void start_tally(int n, Tally *d_out)
{
    d_out->sum = 0;
    d_out->remaining = n;
    d_out->min = INT_MAX;
    d_out->max = INT_MIN;
    d_out->and_bits = ~0u;
    d_out->or_bits = 0;
    d_out->xor_bits = 0;
}

// The fields are updated one by one, so they agree with each other only when the kernel has ended.
static __global__ void tally_kernel(const int *d_in, int n, Tally *d_out)
{
    int i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i >= n)
        return;
    int value = d_in[i];
    unsigned bits = value;

    atomicAdd(&d_out->sum, bits);
    if (value < 0)
        atomicSub(&d_out->remaining, 1);
    atomicMin(&d_out->min, value);
    atomicMax(&d_out->max, value);
    atomicAnd(&d_out->and_bits, bits);
    atomicOr(&d_out->or_bits, bits);
    atomicXor(&d_out->xor_bits, bits);
}

void tally(const int *d_in, int n, Tally *d_out)
{
    start_tally<<<1, 1>>>(n, d_out);
    CUDA_CHECK(cudaGetLastError());
    tally_kernel<<<divide_up(n, BLOCK_THREADS), BLOCK_THREADS>>>(d_in, n, d_out);
    CUDA_CHECK(cudaGetLastError());
}

// ---- Exch: chain

// Index i becomes the head, and exactly one thread gets each old head, so none drops out. For a
// moment the new head has no d_next: nobody may walk a list until the kernel has ended.
static __global__ void chain_kernel(const int *d_keys, int n, int *d_head, int *d_next)
{
    int i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i < n)
        d_next[i] = atomicExch(&d_head[d_keys[i]], i);
}

void chain(const int *d_keys, int n, int buckets, int *d_head, int *d_next)
{
    fill_with_nobody(d_head, buckets);
    chain_kernel<<<divide_up(n, BLOCK_THREADS), BLOCK_THREADS>>>(d_keys, n, d_head, d_next);
    CUDA_CHECK(cudaGetLastError());
}

// ---- CAS: claim

// atomicCAS stored exactly when it returns the guess, and only the first to come finds NOBODY.
static __global__ void claim_kernel(const int *d_wanted, int n, int *d_owner, int *d_won)
{
    int i = blockIdx.x * BLOCK_THREADS + threadIdx.x;
    if (i < n)
        d_won[i] = atomicCAS(&d_owner[d_wanted[i]], NOBODY, i) == NOBODY;
}

void claim(const int *d_wanted, int n, int seats, int *d_owner, int *d_won)
{
    fill_with_nobody(d_owner, seats);
    claim_kernel<<<divide_up(n, BLOCK_THREADS), BLOCK_THREADS>>>(d_wanted, n, d_owner, d_won);
    CUDA_CHECK(cudaGetLastError());
}

// ---- Add's old value as a slot: select_above

// Appends a block's list to d_out, whose length is *d_count, with one atomic for the whole list.
// All the threads of a block call, once, with the same length, when the list is complete and a
// barrier has passed.
static __device__ void block_append(const int *list, int length, int *d_out, int *d_count)
{
    __shared__ int start;
    if (threadIdx.x == 0)
        start = atomicAdd(d_count, length); // `length` slots from the old value on are now ours
    __syncthreads();                        // or a thread could read `start` before thread 0 has it
    for (int i = threadIdx.x; i < length; i += BLOCK_THREADS)
        d_out[start + i] = list[i];
}

// Each block has a counter of its own in shared memory, so blocks do not queue for the same cell.
static __global__ void select_kernel(const int *d_in, int n, int limit, int *d_out, int *d_count)
{
    __shared__ int kept[TILE_ELEMENTS];
    __shared__ int length;
    int first = blockIdx.x * TILE_ELEMENTS;
    int end = min(first + TILE_ELEMENTS, n);

    if (threadIdx.x == 0)
        length = 0;
    __syncthreads(); // or a thread could take a slot before the length is cleared

    for (int i = first + threadIdx.x; i < end; i += BLOCK_THREADS) {
        int value = d_in[i];
        if (value > limit)
            kept[atomicAdd(&length, 1)] = value;
    }
    __syncthreads(); // or the list could be copied while a slower warp still adds to it

    block_append(kept, length, d_out, d_count);
}

void select_above(const int *d_in, int n, int limit, int *d_out, int *d_count, void *)
{
    CUDA_CHECK(cudaMemsetAsync(d_count, 0, sizeof *d_count));
    select_kernel<<<divide_up(n, TILE_ELEMENTS), BLOCK_THREADS>>>(d_in, n, limit, d_out, d_count);
    CUDA_CHECK(cudaGetLastError());
}
