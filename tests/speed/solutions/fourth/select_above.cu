// Right solutions of select_above, model-written without sight of the speed model.
#include "pieces.h"

#include "atomics.h"

#define SOLUTION(name)                                                                             \
    extern "C" void name(const int *d_in, int n, int limit, int *d_out, int *d_count,              \
                         void *d_scratch)

// INT_MIN is above no limit, so it pads the input.

struct Above {
    int limit;
    __device__ bool operator()(int value) const
    {
        return value > limit;
    }
};

#define COUNT_KEPT (Count<Above>{{d_in, n, d_count}, {limit}})

// Thread 0 reserves `amount` slots, and all get the first. Two calls need a barrier between them.
static __device__ int reserve(int *count, int amount)
{
    __shared__ int start;
    if (threadIdx.x == 0)
        start = atomicAdd(count, amount);
    __syncthreads();
    return start;
}

static __device__ int rank_in(unsigned votes)
{
    return __popc(votes & ((1u << lane_id()) - 1));
}

template <int THREADS, int WIDTH, int ROWS, bool STAGED>
static __global__ void scan_counts(const int *in, int n, int limit, int *out, int *count)
{
    constexpr int TILE = THREADS * WIDTH * ROWS;
    __shared__ int list[STAGED ? TILE : 1];
    for (int first = blockIdx.x * TILE; first < n; first += gridDim.x * TILE) {
        Pack<int, WIDTH> held[ROWS];
        int kept = 0, total;
#pragma unroll
        for (int r = 0; r < ROWS; r++)
            held[r] = load_pack<WIDTH>(in, first + (r * THREADS + threadIdx.x) * WIDTH, n, INT_MIN);
#pragma unroll
        for (int j = 0; j < ROWS * WIDTH; j++)
            kept += held[j / WIDTH].at[j % WIDTH] > limit;
        int slot = block_exclusive(kept, total);
        int *to = STAGED ? list : out + reserve(count, total);
#pragma unroll
        for (int j = 0; j < ROWS * WIDTH; j++)
            if (held[j / WIDTH].at[j % WIDTH] > limit)
                to[slot++] = held[j / WIDTH].at[j % WIDTH];
        if (STAGED) {
            int start = reserve(count, total);
            for (int i = threadIdx.x; i < total; i += THREADS)
                out[start + i] = list[i];
        }
    }
}

// Resident blocks scan their threads' counts of four quads, and write through shared memory.
SOLUTION(resident_blocks_stage_quads)
{
    clear(d_count);
    scan_counts<256, 4, 4, true><<<6 * sm_count(), 256>>>(d_in, n, limit, d_out, d_count);
}

// The same scan of two quads a thread, in a block of 512 for each tile.
SOLUTION(staged_tiles_of_512_threads)
{
    clear(d_count);
    scan_counts<512, 4, 2, true><<<ceil_div(n, 4096), 512>>>(d_in, n, limit, d_out, d_count);
}

// Each thread writes what it keeps of twelve pairs straight to its own stretch of the output.
SOLUTION(twelve_pairs_unstaged)
{
    clear(d_count);
    scan_counts<128, 2, 12, false><<<ceil_div(n, 3072), 128>>>(d_in, n, limit, d_out, d_count);
}

template <int WIDTH, int ROWS, Owner RESERVER>
static __global__ void vote_rows(const int *in, int n, int limit, int *out, int *count)
{
    int first = (global_id() / 32 * 32 * ROWS + lane_id()) * WIDTH, kept = 0, slot = 0;
    Pack<int, WIDTH> held[ROWS];
#pragma unroll
    for (int r = 0; r < ROWS; r++)
        held[r] = load_pack<WIDTH>(in, first + r * 32 * WIDTH, n, INT_MIN);
#pragma unroll
    for (int j = 0; j < ROWS * WIDTH; j++)
        kept += __popc(__ballot_sync(WHOLE_WARP, held[j / WIDTH].at[j % WIDTH] > limit));
    if (RESERVER == BLOCK) {
        int total;
        slot = warps_before(kept, total);
        slot += reserve(count, total);
    } else {
        if (lane_id() == 0)
            slot = atomicAdd(count, kept);
        slot = __shfl_sync(WHOLE_WARP, slot, 0);
    }
#pragma unroll
    for (int j = 0; j < ROWS * WIDTH; j++) {
        int value = held[j / WIDTH].at[j % WIDTH];
        unsigned votes = __ballot_sync(WHOLE_WARP, value > limit);
        if (value > limit)
            out[slot + rank_in(votes)] = value;
        slot += __popc(votes);
    }
}

// Ballots rank four quads a thread, and a block makes one atomic.
SOLUTION(ballots_over_four_quads)
{
    clear(d_count);
    vote_rows<4, 4, BLOCK><<<ceil_div(n, 4096), 256>>>(d_in, n, limit, d_out, d_count);
}

// Ballots rank a pair for each thread, and a warp makes one atomic.
SOLUTION(warps_reserve_for_pairs)
{
    clear(d_count);
    vote_rows<2, 1, WARP><<<ceil_div(n, 1024), 512>>>(d_in, n, limit, d_out, d_count);
}

template <int TILE, bool ALONE>
static __global__ void fill_list(const int *in, int n, int limit, int *out, int *count)
{
    __shared__ int list[TILE], length;
    if (threadIdx.x == 0)
        length = 0;
    __syncthreads();
    int first = blockIdx.x * TILE, end = min(n, first + TILE);
    for (int i = first + threadIdx.x; i < end; i += blockDim.x) {
        int value = in[i];
        if (value > limit)
            list[atomicAdd(&length, 1)] = value;
    }
    __syncthreads();
    int total = length, start = reserve(count, total);
    if (!ALONE || threadIdx.x == 0)
        for (int i = threadIdx.x; i < total; i += ALONE ? 1 : blockDim.x)
            out[start + i] = list[i];
}

// Blocks of 384 fill a shared list from 3,072 elements.
SOLUTION(shared_list_of_3072)
{
    clear(d_count);
    fill_list<3072, false><<<ceil_div(n, 3072), 384>>>(d_in, n, limit, d_out, d_count);
}

// Blocks of 64 fill a shared list from 8,192 elements, and thread 0 copies it out.
SOLUTION(long_list_copied_by_one)
{
    clear(d_count);
    fill_list<8192, true><<<ceil_div(n, 8192), 64>>>(d_in, n, limit, d_out, d_count);
}

static __global__ void scan_flags(const int *in, int n, int limit, int *out, int *count)
{
    int value = global_id() < n ? in[global_id()] : INT_MIN, total;
    int slot = doubling_exclusive<512>((int)(value > limit), total);
    slot += reserve(count, total);
    if (value > limit)
        out[slot] = value;
}

// An element a thread, and a scan of the flags by doubling gaps in shared memory.
SOLUTION(doubling_scan_of_flags)
{
    clear(d_count);
    scan_flags<<<ceil_div(n, 512), 512>>>(d_in, n, limit, d_out, d_count);
}

// The block walks its share again, and a shared counter hands out slots from `start`.
template <int WIDTH>
static __device__ void write_share(const int *in, int n, int limit, int *out, int start)
{
    __shared__ int next;
    if (threadIdx.x == 0)
        next = start;
    __syncthreads();
    walk<BLOCK, WIDTH, 2>(in, n, [&](int value, int) {
        if (value > limit)
            out[atomicAdd(&next, 1)] = value;
    });
}

static __global__ void count_then_write(Count<Above> job, int *out)
{
    int kept = Plan<256, 4, 2, BLOCK>::block_part(job);
    write_share<4>(job.in, job.n, job.test.limit, out, reserve(job.out, kept));
}

// A block counts its 8,192 elements, reserves room, and reads them again from the cache.
SOLUTION(counts_then_rereads_its_tile)
{
    clear(d_count);
    count_then_write<<<ceil_div(n, 8192), 256>>>(COUNT_KEPT, d_out);
}

static __global__ void write_shares(const int *in, int n, int limit, int *out, const int *starts)
{
    write_share<1>(in, n, limit, out, starts[blockIdx.x]);
}

// Three launches: count 1,000 shares, scan the counts, write the shares.
SOLUTION(thousand_shares_no_global_atomics)
{
    int *starts = (int *)d_scratch;
    store_block_parts<Plan<256, 1, 2, BLOCK>><<<1000, 256>>>(COUNT_KEPT, starts);
    scan_in_one_block<<<1, 1024>>>(starts, 1000);
    write_shares<<<1000, 256>>>(d_in, n, limit, d_out, starts);
    CUDA_CHECK(cudaMemcpyAsync(d_count, starts + 1000, sizeof(int), cudaMemcpyDeviceToDevice));
}

template <Owner OWNER>
static __global__ void write_from_starts(const int *in, int n, int limit, int *out,
                                         const int *starts)
{
    int slot = starts[global_id()];
    walk<OWNER, 1, 1>(in, n, [&](int value, int) {
        if (value > limit)
            out[slot++] = value;
    });
}

// 16,384 striding threads count, the host scans, and each writes its own stretch.
SOLUTION(host_scans_thread_counts)
{
    int *starts = (int *)d_scratch;
    store_thread_parts<Plan<128>><<<128, 128>>>(COUNT_KEPT, starts);
    int total = scan_on_host(starts, 128 * 128);
    write_from_starts<GRID><<<128, 128>>>(d_in, n, limit, d_out, starts);
    upload(d_count, &total);
}

// Threads count 16 neighbours each into new memory, and one block scans all the counts.
SOLUTION(one_block_scans_a_million_counts)
{
    int blocks = ceil_div(n, 256 * 16), threads = blocks * 256;
    int *starts = allocate<int>(threads + 1);
    store_thread_parts<Plan<256, 1, 1, THREAD>><<<blocks, 256>>>(COUNT_KEPT, starts);
    scan_in_one_block<<<1, 1024>>>(starts, threads);
    write_from_starts<THREAD><<<blocks, 256>>>(d_in, n, limit, d_out, starts);
    CUDA_CHECK(cudaMemcpy(d_count, starts + threads, sizeof(int), cudaMemcpyDeviceToDevice));
    CUDA_CHECK(cudaFree(starts));
}

static __global__ void append_each(const int *in, int n, int limit, int *out, int *count)
{
    for (int i = global_id(); i < n; i += grid_size())
        if (in[i] > limit)
            out[atomicAdd(count, 1)] = in[i];
}

// Thirty-two striding blocks, and an atomic for each kept element.
SOLUTION(few_blocks_append_each)
{
    clear(d_count);
    append_each<<<32, 256>>>(d_in, n, limit, d_out, d_count);
}

// Two blocks do everything, a tile of 4,096 at a time.
SOLUTION(two_blocks_do_it_all)
{
    clear(d_count);
    scan_counts<512, 1, 8, true><<<2, 512>>>(d_in, n, limit, d_out, d_count);
}

// A launch and a wait for each 2^18 elements.
SOLUTION(waits_for_each_quarter_million)
{
    clear(d_count);
    for (int first = 0; first < n; first += 1 << 18) {
        int some = min(1 << 18, n - first);
        fill_list<512, false>
            <<<ceil_div(some, 512), 256>>>(d_in + first, some, limit, d_out, d_count);
        CUDA_CHECK(cudaDeviceSynchronize());
    }
}
