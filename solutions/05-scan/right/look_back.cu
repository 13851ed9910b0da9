// Correct: scan_fast in one pass, by decoupled look-back with one warp to a block. A tile publishes
// first its own total and then its running total, each with a flag in the same word.
#include "scan.h"

#include <cuda/atomic>

enum { LANES = 32, RUN = 32, TILE = LANES * RUN };

typedef unsigned long long Word;
typedef cuda::atomic_ref<Word, cuda::thread_scope_device> Status;
static const Word OWN_TOTAL = 1ull << 32, RUNNING_TOTAL = 2ull << 32;
static const unsigned ALL_LANES = 0xffffffff;

// One thread calls. Returns the sum of all the earlier tiles.
static __device__ unsigned look_back(Word *d_status, int tile, unsigned total)
{
    Status(d_status[tile]).store(OWN_TOTAL | total, cuda::memory_order_relaxed);
    unsigned before = 0;
    Word seen = 0;
    for (int earlier = tile - 1; earlier >= 0 && !(seen & RUNNING_TOTAL); earlier--) {
        do
            seen = Status(d_status[earlier]).load(cuda::memory_order_relaxed);
        while (seen == 0);
        before += (unsigned)seen;
    }
    Status(d_status[tile]).store(RUNNING_TOTAL | (before + total), cuda::memory_order_relaxed);
    return before;
}

static __global__ void scan_tiles(const unsigned *d_in, int n, unsigned *d_out, Word *d_next_tile,
                                  Word *d_status)
{
    // Tiles go out in the order in which blocks start, so none waits for a block that has not.
    int lane = threadIdx.x;
    int tile = __shfl_sync(ALL_LANES, lane == 0 ? (int)atomicAdd(d_next_tile, 1) : 0, 0);
    int begin = tile * TILE + lane * RUN, end = min(begin + RUN, n);

    unsigned own = 0;
    for (int i = begin; i < end; i++)
        own += d_in[i];
    unsigned sum = own;
    for (int distance = 1; distance < LANES; distance *= 2) {
        unsigned left = __shfl_up_sync(ALL_LANES, sum, distance);
        sum += lane >= distance ? left : 0;
    }
    unsigned offset = lane == LANES - 1 ? look_back(d_status, tile, sum) : 0;
    sum += __shfl_sync(ALL_LANES, offset, LANES - 1) - own;
    for (int i = begin; i < end; i++) {
        d_out[i] = sum;
        sum += d_in[i];
    }
}

void scan_fast(const unsigned *d_in, int n, unsigned *d_out, void *d_scratch)
{
    int tiles = (n + TILE - 1) / TILE;
    Word *d_words = (Word *)d_scratch;
    CUDA_CHECK(cudaMemsetAsync(d_words, 0, (1 + tiles) * sizeof *d_words));
    scan_tiles<<<tiles, LANES>>>(d_in, n, d_out, d_words, d_words + 1);
    CUDA_CHECK(cudaGetLastError());
}
