// Right solutions of select_above.
#include "atomics.h"
#include "basics.h"

#include <cooperative_groups.h>
#include <utility>

namespace cg = cooperative_groups;

#define SOLUTION(name)                                                                             \
    extern "C" void name(const int *d_in, int n, int limit, int *d_out, int *d_count,              \
                         void *d_scratch)

static __device__ int votes_before_me(unsigned votes)
{
    return __popc(votes & ((1u << threadIdx.x % 32) - 1));
}

__global__ void predicate(const int *in, int n, int limit, int *flags)
{
    int i = global_id();
    if (i < n)
        flags[i] = in[i] > limit;
}

__global__ void add_from_left(const int *from, int n, int distance, int *to)
{
    int i = global_id();
    if (i < n)
        to[i] = i >= distance ? from[i] + from[i - distance] : from[i];
}

__global__ void scatter(const int *in, int n, int limit, const int *places, int *out)
{
    int i = global_id();
    if (i < n && in[i] > limit)
        out[places[i] - 1] = in[i];
}

// Flags, a scan with a launch for each doubling, and a scatter.
SOLUTION(flags_scan_scatter)
{
    int *a = (int *)d_scratch, *b = a + n, blocks = ceil_div(n, 512);
    predicate<<<blocks, 512>>>(d_in, n, limit, a);
    for (int distance = 1; distance < n; distance *= 2) {
        add_from_left<<<blocks, 512>>>(a, n, distance, b);
        std::swap(a, b);
    }
    scatter<<<blocks, 512>>>(d_in, n, limit, a, d_out);
    cudaMemcpy(d_count, a + n - 1, sizeof(int), cudaMemcpyDeviceToDevice);
}

__global__ void count_share(const int *in, int n, int share, int limit, int *counts)
{
    int end = min(n, (int)(blockIdx.x + 1) * share), mine = 0;
    for (int i = blockIdx.x * share + threadIdx.x; i < end; i += blockDim.x)
        mine += in[i] > limit;
    atomicAdd(&counts[blockIdx.x], mine);
}

__global__ void write_share(const int *in, int n, int share, int limit, const int *starts, int *out)
{
    __shared__ int next;
    if (threadIdx.x == 0)
        next = starts[blockIdx.x];
    __syncthreads();
    int end = min(n, (int)(blockIdx.x + 1) * share);
    for (int i = blockIdx.x * share + threadIdx.x; i < end; i += blockDim.x)
        if (in[i] > limit)
            out[atomicAdd(&next, 1)] = in[i];
}

// Blocks count their shares, the host works out where each starts, and the blocks read again.
SOLUTION(host_finds_starts)
{
    const int share = max(4096, ceil_div(n, 1000)), blocks = ceil_div(n, share);
    int starts[1000], total = 0, *d_starts = (int *)d_scratch;
    cudaMemset(d_starts, 0, blocks * sizeof(int));
    count_share<<<blocks, 256>>>(d_in, n, share, limit, d_starts);
    cudaMemcpy(starts, d_starts, blocks * sizeof(int), cudaMemcpyDeviceToHost);
    for (int b = 0; b < blocks; b++)
        total += std::exchange(starts[b], total);
    cudaMemcpy(d_starts, starts, blocks * sizeof(int), cudaMemcpyHostToDevice);
    cudaMemcpy(d_count, &total, sizeof(int), cudaMemcpyHostToDevice);
    write_share<<<blocks, 256>>>(d_in, n, share, limit, d_starts, d_out);
}

__global__ void append_in_groups(const int *in, int n, int limit, int *out, int *count)
{
    for (int i = global_id(); i < n; i += grid_size()) {
        int value = in[i];
        if (value > limit) {
            cg::coalesced_group keepers = cg::coalesced_threads();
            int base = 0;
            if (keepers.thread_rank() == 0)
                base = atomicAdd(count, (int)keepers.size());
            out[keepers.shfl(base, 0) + keepers.thread_rank()] = value;
        }
    }
}

// The lanes that keep an element form a group, and share one atomic. The grid is small.
SOLUTION(coalesced_groups)
{
    cudaMemset(d_count, 0, sizeof(int));
    append_in_groups<<<80, 256>>>(d_in, n, limit, d_out, d_count);
}

__global__ void leader_packs(const int *in, int n, int limit, int *out, int *count)
{
    __shared__ int tile[256], kept, base;
    int i = global_id();
    tile[threadIdx.x] = i < n ? in[i] : limit;
    __syncthreads();
    if (threadIdx.x == 0) {
        int length = 0;
        for (int j = 0; j < 256; j++)
            if (tile[j] > limit)
                tile[length++] = tile[j];
        kept = length;
        base = atomicAdd(count, length);
    }
    __syncthreads();
    if ((int)threadIdx.x < kept)
        out[base + threadIdx.x] = tile[threadIdx.x];
}

// Thread 0 packs the block's tile while the others wait.
SOLUTION(thread_zero_packs)
{
    cudaMemset(d_count, 0, sizeof(int));
    leader_packs<<<ceil_div(n, 256), 256>>>(d_in, n, limit, d_out, d_count);
}

template <int ITEMS>
__global__ void hold_and_place(const int *__restrict__ in, int n, int limit, int *__restrict__ out,
                               int *count)
{
    __shared__ int kept, base;
    if (threadIdx.x == 0)
        kept = 0;
    int values[ITEMS], places[ITEMS], in_warp = 0, start = 0;
    for (int j = 0; j < ITEMS; j++) {
        int i = (blockIdx.x * ITEMS + j) * blockDim.x + threadIdx.x;
        values[j] = i < n ? in[i] : limit;
    }
    for (int j = 0; j < ITEMS; j++) {
        unsigned votes = __ballot_sync(WHOLE_WARP, values[j] > limit);
        places[j] = in_warp + votes_before_me(votes);
        in_warp += __popc(votes);
    }
    __syncthreads();
    if (threadIdx.x % 32 == 0)
        start = atomicAdd(&kept, in_warp);
    __syncthreads();
    if (threadIdx.x == 0)
        base = atomicAdd(count, kept);
    __syncthreads();
    start = base + __shfl_sync(WHOLE_WARP, start, 0);
    for (int j = 0; j < ITEMS; j++)
        if (values[j] > limit)
            out[start + places[j]] = values[j];
}

// Ten elements a thread stay in registers. Votes place them, with one global atomic a block.
SOLUTION(held_in_registers)
{
    cudaMemsetAsync(d_count, 0, sizeof(int));
    hold_and_place<10><<<ceil_div(n, 2560), 256>>>(d_in, n, limit, d_out, d_count);
}

// Selects into the scratch space, fetches the count, and copies that many to the output.
SOLUTION(through_scratch)
{
    int count = 0;
    cudaMemcpy(d_count, &count, sizeof count, cudaMemcpyHostToDevice);
    hold_and_place<2><<<ceil_div(n, 1024), 512>>>(d_in, n, limit, (int *)d_scratch, d_count);
    cudaMemcpy(&count, d_count, sizeof count, cudaMemcpyDeviceToHost);
    cudaMemcpy(d_out, d_scratch, count * sizeof(int), cudaMemcpyDeviceToDevice);
}

__global__ void reserve_then_write(const int *in, int n, int limit, int *out, int *count)
{
    int mine = 0;
    for (int i = global_id(); i < n; i += grid_size())
        if (in[i] > limit)
            mine++;
    if (mine == 0)
        return;
    int at = atomicAdd(count, mine);
    for (int i = global_id(); i < n; i += grid_size())
        if (in[i] > limit)
            out[at++] = in[i];
}

// A thread counts its elements, reserves a run of the output, and reads them again to fill it.
SOLUTION(threads_reserve_runs)
{
    cudaMemset(d_count, 0, sizeof(int));
    reserve_then_write<<<ceil_div(n, 256 * 48), 256>>>(d_in, n, limit, d_out, d_count);
}

__global__ void queue_in_warps(const int *in, int n, int limit, int *out, int *count)
{
    __shared__ int queues[8][512];
    int *queue = queues[threadIdx.x / 32], lane = threadIdx.x % 32, length = 0;
    for (int first = global_id() - lane; first < n; first += grid_size()) {
        int value = first + lane < n ? in[first + lane] : limit;
        unsigned votes = __ballot_sync(WHOLE_WARP, value > limit);
        if (value > limit)
            queue[length + votes_before_me(votes)] = value;
        length += __popc(votes);
        if (length > 512 - 32 || first + grid_size() >= n) {
            int base = __shfl_sync(WHOLE_WARP, lane == 0 ? atomicAdd(count, length) : 0, 0);
            __syncwarp();
            for (int j = lane; j < length; j += 32)
                out[base + j] = queue[j];
            __syncwarp();
            length = 0;
        }
    }
}

// Each warp fills a queue in shared memory, and empties it when it is nearly full.
SOLUTION(warp_queues)
{
    cudaMemsetAsync(d_count, 0, sizeof(int));
    queue_in_warps<<<min(ceil_div(n, 4096), 8 * sm_count()), 256>>>(d_in, n, limit, d_out, d_count);
}
