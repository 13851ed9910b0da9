// Right solutions of select_above, model-written without sight of the speed model.
#include "kit.h"

#include "atomics.h"

#define SOLUTION(name)                                                                             \
    extern "C" void name(const int *d_in, int n, int limit, int *d_out, int *d_count,              \
                         void *d_scratch)

// INT_MIN is above no limit, so it pads.
struct Job {
    const int *in;
    int n, limit, *out, *count;
};

#define JOB                                                                                        \
    Job                                                                                            \
    {                                                                                              \
        d_in, n, limit, d_out, d_count                                                             \
    }

static void run(void (*kernel)(Job), int blocks, int threads, Job job)
{
    CUDA_CHECK(cudaMemsetAsync(job.count, 0, sizeof(int)));
    kernel<<<blocks, threads>>>(job);
}

// A block scans its threads' counts and reserves once a tile; STAGED packs in shared memory first.
template <int THREADS, int W, int U, typename Scan, bool STAGED>
static __global__ void __launch_bounds__(THREADS) tile_kernel(Job job)
{
    constexpr int TILE = THREADS * W * U;
    __shared__ int stage[STAGED ? TILE : 1], start;
    for (int first = blockIdx.x * TILE; first < job.n; first += gridDim.x * TILE) {
        Pack<int, W> held[U];
#pragma unroll
        for (int u = 0; u < U; u++)
            held[u] = load_pack<W>(job.in, first + (u * THREADS + threadIdx.x) * W, job.n, INT_MIN);
        unsigned kept = 0, total;
#pragma unroll
        for (int j = 0; j < U * W; j++)
            kept += held[j / W].at[j % W] > job.limit;
        int slot = Scan::template run<THREADS>(kept, total);
        if (threadIdx.x == 0)
            start = atomicAdd(job.count, (int)total);
        if (!STAGED) {
            __syncthreads();
            slot += start;
        }
#pragma unroll
        for (int j = 0; j < U * W; j++)
            if (held[j / W].at[j % W] > job.limit)
                (STAGED ? stage : job.out)[slot++] = held[j / W].at[j % W];
        if (STAGED) {
            __syncthreads();
            for (int i = threadIdx.x; i < total; i += THREADS)
                job.out[start + i] = stage[i];
        }
    }
}

// A warp votes on U rows of packs, and reserves for them at once.
template <int W, int U>
static __global__ void vote_kernel(Job job)
{
    for (int first = global_id() / 32 * 32 * W * U; first < job.n; first += grid_size() * W * U) {
        Pack<int, W> held[U];
        unsigned votes[U * W];
        int total = 0, start = 0;
#pragma unroll
        for (int u = 0; u < U; u++)
            held[u] = load_pack<W>(job.in, first + (u * 32 + lane_id()) * W, job.n, INT_MIN);
#pragma unroll
        for (int j = 0; j < U * W; j++) {
            votes[j] = __ballot_sync(WHOLE_WARP, held[j / W].at[j % W] > job.limit);
            total += __popc(votes[j]);
        }
        if (lane_id() == 0)
            start = atomicAdd(job.count, total);
        start = __shfl_sync(WHOLE_WARP, start, 0);
#pragma unroll
        for (int j = 0; j < U * W; j++) {
            if (votes[j] >> lane_id() & 1)
                job.out[start + __popc(votes[j] & ((1u << lane_id()) - 1))] = held[j / W].at[j % W];
            start += __popc(votes[j]);
        }
    }
}

// A block appends its tile to a shared list, and COPIERS threads copy the list out.
template <int TILE, int W, int COPIERS>
static __global__ void list_kernel(Job job)
{
    __shared__ int list[TILE], length, start;
    if (threadIdx.x == 0)
        length = 0;
    __syncthreads();
    for (int i = threadIdx.x * W; i < TILE; i += blockDim.x * W) {
        Pack<int, W> pack = load_pack<W>(job.in, blockIdx.x * TILE + i, job.n, INT_MIN);
#pragma unroll
        for (int w = 0; w < W; w++)
            if (pack.at[w] > job.limit)
                list[atomicAdd(&length, 1)] = pack.at[w];
    }
    __syncthreads();
    if (threadIdx.x == 0)
        start = atomicAdd(job.count, length);
    __syncthreads();
    if (threadIdx.x < COPIERS)
        for (int i = threadIdx.x; i < length; i += COPIERS)
            job.out[start + i] = list[i];
}

template <typename Walk>
static __global__ void append_kernel(Job job)
{
    Walk::each(job.in, job.n, [&](int x) {
        if (x > job.limit)
            job.out[atomicAdd(job.count, 1)] = x;
    });
}

template <typename Walk>
static __device__ int count_own(Job job)
{
    int kept = 0;
    Walk::each(job.in, job.n, [&](int x) { kept += x > job.limit; });
    return kept;
}

template <typename Walk>
static __device__ void write_own(Job job, int slot)
{
    Walk::each(job.in, job.n, [&](int x) {
        if (x > job.limit)
            job.out[slot++] = x;
    });
}

template <typename Walk>
static __global__ void reread_kernel(Job job)
{
    write_own<Walk>(job, atomicAdd(job.count, count_own<Walk>(job)));
}

template <typename Walk>
static __global__ void count_kernel(Job job, unsigned *counts)
{
    counts[global_id()] = count_own<Walk>(job);
}

template <typename Walk>
static __global__ void write_kernel(Job job, const unsigned *starts)
{
    write_own<Walk>(job, starts[global_id()]);
}

// Counts for each thread, scans the counts, and writes.
template <typename Walk>
static void three_phases(Job job, int blocks, int threads, void *scratch, bool on_host)
{
    unsigned *counts = (unsigned *)scratch;
    count_kernel<Walk><<<blocks, threads>>>(job, counts);
    if (on_host) {
        int total = scan_on_host(counts, blocks * threads);
        send(job.count, &total, 1);
    } else {
        scan_in_one_block<1024><<<1, 1024>>>(counts, blocks * threads, (unsigned *)job.count);
    }
    write_kernel<Walk><<<blocks, threads>>>(job, counts);
}

// Tiles of 4,096 are scanned by shuffles and packed in shared memory.
SOLUTION(four_quads_staged_by_scan)
{
    run(tile_kernel<256, 4, 4, ShuffleScan, true>, ceil_div(n, 4096), 256, JOB);
}

// Resident blocks of 1,024 stage two quads a thread.
SOLUTION(wide_resident_blocks_stage)
{
    run(tile_kernel<1024, 4, 2, ShuffleScan, true>, 2 * sm_count(), 1024, JOB);
}

// Blocks of 128 stage eight pairs a thread.
SOLUTION(small_blocks_stage_eight_pairs)
{
    run(tile_kernel<128, 2, 8, ShuffleScan, true>, ceil_div(n, 2048), 128, JOB);
}

// Blocks of 384 stage twelve scalars a thread.
SOLUTION(twelve_scalars_staged)
{
    run(tile_kernel<384, 1, 12, ShuffleScan, true>, ceil_div(n, 4608), 384, JOB);
}

// A warp reserves once for 1,024 elements.
SOLUTION(warps_vote_on_eight_quads)
{
    run(vote_kernel<4, 8>, ceil_div(n, 4096), 128, JOB);
}

// Blocks of 512 append quads to a shared list.
SOLUTION(shared_list_of_8192_quads)
{
    run(list_kernel<8192, 4, 512>, ceil_div(n, 8192), 512, JOB);
}

// Blocks of 256 append pairs to a shared list.
SOLUTION(shared_list_of_2048_pairs)
{
    run(list_kernel<2048, 2, 256>, ceil_div(n, 2048), 256, JOB);
}

// A quad a thread, a block scan, and stores straight from registers.
SOLUTION(one_quad_written_directly)
{
    run(tile_kernel<512, 4, 1, ShuffleScan, false>, ceil_div(n, 2048), 512, JOB);
}

// Resident warps reserve for six rows of scalars.
SOLUTION(resident_warps_vote_on_six)
{
    run(vote_kernel<1, 6>, 8 * sm_count(), 256, JOB);
}

// Three scalars a thread and a Hillis-Steele scan.
SOLUTION(doubling_scan_of_three)
{
    run(tile_kernel<512, 1, 3, DoublingScan, false>, ceil_div(n, 1536), 512, JOB);
}

// The first warp alone copies a list for 1,536 elements.
SOLUTION(first_warp_copies_the_list)
{
    run(list_kernel<1536, 1, 32>, ceil_div(n, 1536), 256, JOB);
}

// Thread 0 scans the counts of two quads a thread.
SOLUTION(thread_zero_scans_counts)
{
    run(tile_kernel<256, 4, 2, SerialScan, true>, ceil_div(n, 2048), 256, JOB);
}

// Sixty blocks work through staged tiles.
SOLUTION(sixty_blocks_stage_tiles)
{
    run(tile_kernel<256, 4, 2, ShuffleScan, true>, 60, 256, JOB);
}

// Each thread counts four quads, reserves, and reads them again.
SOLUTION(threads_reread_four_quads)
{
    run(reread_kernel<BlockShare<4>>, ceil_div(n, 4096), 256, JOB);
}

// Blocks of 64 keep a list for one element a thread.
SOLUTION(lists_for_64_elements)
{
    run(list_kernel<64, 1, 64>, ceil_div(n, 64), 64, JOB);
}

// Resident threads read quads and take a slot for each kept element.
SOLUTION(quads_append_one_by_one)
{
    run(append_kernel<GridStride<4>>, 4 * sm_count(), 512, JOB);
}

// 16,384 threads read runs and take a slot for each kept element.
SOLUTION(runs_append_one_by_one)
{
    run(append_kernel<ThreadShare<1>>, 128, 128, JOB);
}

// Strided threads count, one block scans, and each writes its own run.
SOLUTION(strided_counts_scanned)
{
    three_phases<GridStride<1>>(JOB, 512, 256, d_scratch, false);
}

// Allocates a count for each 64 neighbours, which the host scans.
SOLUTION(host_scans_allocated_counts)
{
    int blocks = ceil_div(n, 8192);
    Allocation counts(blocks * 128 * sizeof(int));
    three_phases<ThreadShare<4>>(JOB, blocks, 128, counts.memory, true);
}

// A single block of 1,024 works through all the tiles.
SOLUTION(one_block_scans_every_tile)
{
    run(tile_kernel<1024, 4, 1, ShuffleScan, false>, 1, 1024, JOB);
}

// 1,024 threads count a long run, reserve, and read it again.
SOLUTION(thousand_threads_reread)
{
    run(reread_kernel<ThreadShare<1>>, 16, 64, JOB);
}

// A launch for each 100,000 elements.
SOLUTION(a_list_launch_for_100000)
{
    CUDA_CHECK(cudaMemsetAsync(d_count, 0, sizeof(int)));
    for (int first = 0; first < n; first += 100000) {
        Job piece{d_in + first, min(100000, n - first), limit, d_out, d_count};
        list_kernel<512, 1, 512><<<ceil_div(piece.n, 512), 512>>>(piece);
    }
    CUDA_CHECK(cudaGetLastError());
}
