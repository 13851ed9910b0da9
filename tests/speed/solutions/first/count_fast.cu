// Right solutions of count_fast. See parts.h.
#include "race.h"
#include "reductions.h"

#define SOLUTION(name)                                                                             \
    extern "C" void name(const int *d_in, int n, int target, int *d_count, void *d_scratch)

struct Count {
    typedef int Element;
    typedef int Value;
    int target, *d_count;

    static __host__ __device__ int none()
    {
        return 0;
    }
    static __host__ __device__ int join(int a, int b)
    {
        return a + b;
    }
    __device__ int of(int x) const
    {
        return x == target;
    }
    __device__ void publish(int count) const
    {
        atomicAdd(d_count, count);
    }
    __device__ void store(int count) const
    {
        *d_count = count;
    }
};

#define JOB Count{target, d_count}, d_in, n

SOLUTION(quads_in_flight)
{
    by_atomics<Striding<4, 4>, Shuffles>(JOB, 4 * multiprocessors(), 512);
}

SOLUTION(atomic_for_each_thread)
{
    by_atomics<Striding<1>, Alone>(JOB, 1024, 256);
}

SOLUTION(one_block_a_multiprocessor)
{
    by_atomics<Striding<1>, Tree<HALVES>>(JOB, multiprocessors(), 256);
}

SOLUTION(tree_for_each_element)
{
    by_atomics<Tiled<1>, Tree<HALVES>>(JOB, divide_up(n, 256), 256);
}

SOLUTION(eight_for_each_thread)
{
    by_atomics<Tiled<8>, Shuffles>(JOB, divide_up(n, 8 * 256), 256);
}

SOLUTION(thread_runs)
{
    by_atomics<ThreadRuns, Shuffles>(JOB, 1024, 256);
}

SOLUTION(one_block)
{
    by_atomics<Striding<1>, Shuffles>(JOB, 1, 1024);
}

SOLUTION(host_adds)
{
    ending_on_host<Striding<1>, Tree<HALVES>>(JOB, 1024, 256, d_scratch);
}

SOLUTION(half_the_threads)
{
    by_atomics<Striding<1>, Warps>(JOB, 512, 256);
}

static __global__ void count_in_shared(const int *d_in, int n, int target, int *d_count)
{
    __shared__ int count;
    if (threadIdx.x == 0)
        count = 0;
    __syncthreads();
    for (int i = THREAD; i < n; i += THREADS)
        if (d_in[i] == target)
            atomicAdd(&count, 1);
    __syncthreads();
    if (threadIdx.x == 0)
        atomicAdd(d_count, count);
}

SOLUTION(shared_counter)
{
    CUDA_CHECK(cudaMemset(d_count, 0, sizeof *d_count));
    count_in_shared<<<16 * multiprocessors(), 128>>>(d_in, n, target, d_count);
}

static __global__ void count_at_barrier(const int *d_in, int n, int target, int *d_count)
{
    int count = __syncthreads_count(THREAD < n && d_in[THREAD] == target);
    if (threadIdx.x == 0 && count > 0)
        atomicAdd(d_count, count);
}

SOLUTION(counting_barrier)
{
    CUDA_CHECK(cudaMemsetAsync(d_count, 0, sizeof *d_count));
    count_at_barrier<<<divide_up(n, 1024), 1024>>>(d_in, n, target, d_count);
}

static __global__ void write_flags(const int *d_in, int n, int target, int *d_flags)
{
    if (THREAD < n)
        d_flags[THREAD] = d_in[THREAD] == target;
}

SOLUTION(flags_first)
{
    write_flags<<<divide_up(n, 256), 256>>>(d_in, n, target, (int *)d_scratch);
    by_atomics<Striding<4>, Shuffles>(Count{1, d_count}, (int *)d_scratch, n, 1024, 256);
}

SOLUTION(launch_for_each_piece)
{
    enum { PIECE = 1 << 19 };
    Count job = {target, d_count};
    start_outputs<<<1, 1>>>(job);
    for (int first = 0; first < n; first += PIECE)
        publish_shares<Striding<4>, Shuffles>
            <<<256, 256>>>(job, d_in + first, min(PIECE, n - first));
}
