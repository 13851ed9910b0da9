// Lab 06: histogram_fast, tuned.
//
// In the reference, a warp's 32 random bytes pick some bank of shared memory three or four times,
// and the atomic takes that many turns. Here each lane has its own copy of the bins, all in its own
// bank, so that every atomic takes one turn whatever the input. The copies fill 32 KiB and take
// time to clear and to merge, so there is only one large block on each multiprocessor.
#include "histogram.h"

enum {
    BLOCK_THREADS = 1024,
    THREAD_QUADS = 4, // 16-byte loads that a thread has in flight
    QUAD_BYTES = sizeof(uint4),
    WARP_LANES = 32,
};
static_assert(BLOCK_THREADS >= (int)BYTE_BINS, "each bin is merged by a thread of its own");
static_assert(BYTE_BINS * WARP_LANES % BLOCK_THREADS == 0, "the clearing takes whole passes");

// Column l is shared by lane l of every warp.
typedef unsigned Columns[BYTE_BINS][WARP_LANES];

// A thread's quads lie a whole grid apart, so that even a small input is shared out evenly.
struct Batch {
    uint4 quads[THREAD_QUADS];
};

static __device__ int grid_threads()
{
    return gridDim.x * BLOCK_THREADS;
}

// The loads are marked as streaming, since nothing is read twice.
static __device__ Batch load_batch(const uint4 *d_quads, int quads, int first)
{
    Batch batch;
#pragma unroll
    for (int k = 0; k < THREAD_QUADS; k++) {
        int i = first + k * grid_threads();
        batch.quads[k] = i < quads ? __ldcs(d_quads + i) : uint4{};
    }
    return batch;
}

static __device__ void count_byte(Columns &counts, unsigned byte)
{
    atomicAdd(&counts[byte][threadIdx.x % WARP_LANES], 1);
}

static __device__ void count_word(Columns &counts, unsigned word)
{
    const unsigned ZERO_ABOVE = 0x4440; // selects the second operand, 0, for the upper three bytes
#pragma unroll
    for (unsigned byte = 0; byte < 4; byte++)
        count_byte(counts, __byte_perm(word, 0, ZERO_ABOVE | byte));
}

static __device__ void count_batch(Columns &counts, const Batch &batch, int quads, int first)
{
#pragma unroll
    for (int k = 0; k < THREAD_QUADS; k++)
        if (first + k * grid_threads() < quads) {
            count_word(counts, batch.quads[k].x);
            count_word(counts, batch.quads[k].y);
            count_word(counts, batch.quads[k].z);
            count_word(counts, batch.quads[k].w);
        }
}

// Thread b adds bin b onto d_bins. Each starts at another column, to keep to a bank of its own.
static __device__ void merge(const Columns &counts, unsigned *d_bins)
{
    unsigned bin = threadIdx.x, sum = 0;
    if (bin >= BYTE_BINS)
        return;
#pragma unroll
    for (unsigned k = 0; k < WARP_LANES; k++)
        sum += counts[bin][(bin + k) % WARP_LANES];
    if (sum > 0)
        atomicAdd(&d_bins[bin], sum);
}

static __global__ void __launch_bounds__(BLOCK_THREADS)
    count_by_lanes(const unsigned char *d_in, int n, unsigned *d_bins)
{
    __shared__ Columns counts;
    const uint4 *d_quads = (const uint4 *)d_in;
    int quads = n / QUAD_BYTES;
    int thread = blockIdx.x * BLOCK_THREADS + threadIdx.x;

    // Each batch is asked for early: the first before the clearing, the rest before the counting.
    Batch batch = load_batch(d_quads, quads, thread);
#pragma unroll
    for (int row = 0; row < BYTE_BINS; row += BLOCK_THREADS / WARP_LANES)
        counts[row + threadIdx.x / WARP_LANES][threadIdx.x % WARP_LANES] = 0;
    __syncthreads(); // or a bin could be cleared after another thread has counted into it

    for (int first = thread; first < quads; first += THREAD_QUADS * grid_threads()) {
        Batch next = load_batch(d_quads, quads, first + THREAD_QUADS * grid_threads());
        count_batch(counts, batch, quads, first);
        batch = next;
    }
    // Up to 15 bytes follow the last whole quad.
    if (thread < n % QUAD_BYTES)
        count_byte(counts, d_in[quads * QUAD_BYTES + thread]);
    __syncthreads(); // or a bin could be merged while another thread still counts into it

    merge(counts, d_bins);
}

void histogram_fast(const unsigned char *d_in, int n, unsigned *d_bins, void *)
{
    int device, multiprocessors;
    CUDA_CHECK(cudaGetDevice(&device));
    CUDA_CHECK(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device));
    int blocks = min(multiprocessors, (n - 1) / (BLOCK_THREADS * QUAD_BYTES) + 1);

    CUDA_CHECK(cudaMemsetAsync(d_bins, 0, BYTE_BINS * sizeof *d_bins));
    count_by_lanes<<<blocks, BLOCK_THREADS>>>(d_in, n, d_bins);
    CUDA_CHECK(cudaGetLastError());
}
