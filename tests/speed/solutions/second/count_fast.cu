// Right solutions of count_fast.
#include "basics.h"
#include "race.h"

#define SOLUTION(name)                                                                             \
    extern "C" void name(const int *d_in, int n, int target, int *d_count, void *d_scratch)

__global__ void vote(const int *in, int n, int target, int *count)
{
    int i = global_id();
    unsigned votes = __ballot_sync(WHOLE_WARP, i < n && in[i] == target);
    if (threadIdx.x % 32 == 0 && votes != 0)
        atomicAdd(count, __popc(votes));
}

// One element a thread. A warp votes, and adds to the count if any lane matched.
SOLUTION(ballots)
{
    cudaMemset(d_count, 0, sizeof(int));
    vote<<<ceil_div(n, 128), 128>>>(d_in, n, target, d_count);
}

__global__ void count_near_and_far(const int *in, int n, int target, int *counters)
{
    for (int i = global_id(); i < n; i += grid_size())
        if (in[i] == target)
            atomicAdd(&counters[threadIdx.x % 64], 1);
}

__global__ void add_counters(const int *counters, int how_many, int *count)
{
    int total = 0;
    for (int i = 0; i < how_many; i++)
        total += counters[i];
    *count = total;
}

// Each match is an atomic on one of 64 neighbouring counters, which one thread then adds.
SOLUTION(sixty_four_counters)
{
    int *counters = (int *)d_scratch;
    cudaMemset(counters, 0, 64 * sizeof(int));
    count_near_and_far<<<min(ceil_div(n, 256), 2048), 256>>>(d_in, n, target, counters);
    add_counters<<<1, 1>>>(counters, 64, d_count);
}

__global__ void mark(const int *in, int n, int target, char *marks)
{
    int i = global_id();
    if (i < n)
        marks[i] = in[i] == target ? 1 : 0;
}

__global__ void count_marks(const char *marks, int n, int *count)
{
    int i = global_id();
    int found = __syncthreads_count(i < n && marks[i]);
    if (threadIdx.x == 0)
        atomicAdd(count, found);
}

// Allocates a byte for each element, marks the matches, and counts the marks at a barrier.
SOLUTION(allocates_marks)
{
    char *marks;
    CUDA_CHECK(cudaMalloc(&marks, n));
    CUDA_CHECK(cudaMemset(d_count, 0, sizeof(int)));
    mark<<<ceil_div(n, 1024), 1024>>>(d_in, n, target, marks);
    CUDA_CHECK(cudaDeviceSynchronize());
    count_marks<<<ceil_div(n, 1024), 1024>>>(marks, n, d_count);
    CUDA_CHECK(cudaFree(marks));
}

__global__ void count_matrix(const int *in, int n, int width, int target, int *count)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    int column = blockIdx.y * blockDim.y + threadIdx.y;
    int i = row * width + column;
    int found = __syncthreads_count(i < n && in[i] == target);
    if (threadIdx.x == 0 && threadIdx.y == 0 && found > 0)
        atomicAdd(count, found);
}

// Treats the input as a matrix, with threadIdx.x as the row: a warp reads down a column.
SOLUTION(down_the_columns)
{
    const int width = 512;
    dim3 block(32, 8), grid(ceil_div(ceil_div(n, width), 32), width / 8);
    cudaMemset(d_count, 0, sizeof(int));
    count_matrix<<<grid, block>>>(d_in, n, width, target, d_count);
}

__global__ void count_strided(const int *in, int n, int target, int *count)
{
    int mine = 0;
    for (int i = global_id(); i < n; i += grid_size())
        mine += in[i] == target;
    mine = warp_total(mine);
    if (threadIdx.x % 32 == 0)
        atomicAdd(count, mine);
}

// Makes four streams, gives each a quarter, waits for them and destroys them.
SOLUTION(four_streams)
{
    cudaStream_t streams[4];
    int quarter = ceil_div(n, 4);
    cudaMemset(d_count, 0, sizeof(int));
    for (int s = 0; s < 4; s++) {
        CUDA_CHECK(cudaStreamCreate(&streams[s]));
        int first = min(n, s * quarter);
        count_strided<<<256, 256, 0, streams[s]>>>(d_in + first, min(quarter, n - first), target,
                                                   d_count);
    }
    for (cudaStream_t stream : streams) {
        CUDA_CHECK(cudaStreamSynchronize(stream));
        CUDA_CHECK(cudaStreamDestroy(stream));
    }
}

// 300 blocks of 64 threads stride over the input.
SOLUTION(thin_grid)
{
    cudaMemset(d_count, 0, sizeof(int));
    count_strided<<<300, 64>>>(d_in, n, target, d_count);
}

template <int LOADS>
__global__ void count_tile(const int *__restrict__ in, int n, int target, int *count)
{
    __shared__ int of_warp[32];
    int first = blockIdx.x * blockDim.x * LOADS + threadIdx.x, mine = 0;
#pragma unroll
    for (int j = 0; j < LOADS; j++) {
        int i = first + j * blockDim.x;
        if (i < n)
            mine += in[i] == target;
    }
    mine = warp_total(mine);
    if (threadIdx.x % 32 == 0)
        of_warp[threadIdx.x / 32] = mine;
    __syncthreads();
    if (threadIdx.x < 32) {
        mine = warp_total(threadIdx.x < blockDim.x / 32 ? of_warp[threadIdx.x] : 0);
        if (threadIdx.x == 0)
            atomicAdd(count, mine);
    }
}

// Twelve guarded loads a thread, and one atomic a block.
SOLUTION(twelve_unrolled)
{
    cudaMemsetAsync(d_count, 0, sizeof(int));
    count_tile<12><<<ceil_div(n, 384 * 12), 384>>>(d_in, n, target, d_count);
}

__global__ void __launch_bounds__(1024) count_vectors(const int *in, int n, int target, int *count)
{
    __shared__ int total;
    if (threadIdx.x == 0)
        total = 0;
    __syncthreads();
    int mine = 0;
#pragma unroll 2
    for (int i = global_id(); i < n / 4; i += grid_size()) {
        int4 v = __ldcs((const int4 *)in + i);
        mine += (v.x == target) + (v.y == target) + (v.z == target) + (v.w == target);
    }
    if (global_id() < n % 4)
        mine += in[n - 1 - global_id()] == target;
    mine = warp_total(mine);
    if (threadIdx.x % 32 == 0)
        atomicAdd(&total, mine);
    __syncthreads();
    if (threadIdx.x == 0)
        atomicAdd(count, total);
}

// Streaming loads of int4, in two large blocks for each multiprocessor.
SOLUTION(streaming_vectors)
{
    cudaMemsetAsync(d_count, 0, sizeof(int));
    count_vectors<<<2 * sm_count(), 1024>>>(d_in, n, target, d_count);
}
