// Right solutions of min_max. See parts.h.
#include "reductions.h"
#include "topk.h"

#define SOLUTION(name)                                                                             \
    extern "C" void name(const int *d_in, int n, int *d_min, int *d_max, void *d_scratch)

struct Extremes {
    typedef int Element;
    typedef int2 Value;
    int *d_min, *d_max;

    static __host__ __device__ int2 none()
    {
        return {INT_MAX, INT_MIN};
    }
    static __host__ __device__ int2 join(int2 a, int2 b)
    {
        return {min(a.x, b.x), max(a.y, b.y)};
    }
    __device__ int2 of(int x) const
    {
        return {x, x};
    }
    __device__ void publish(int2 both) const
    {
        atomicMin(d_min, both.x), atomicMax(d_max, both.y);
    }
    __device__ void store(int2 both) const
    {
        *d_min = both.x, *d_max = both.y;
    }
};

#define JOB Extremes{d_min, d_max}, d_in, n

SOLUTION(one_grid_sync)
{
    by_grid_sync<Striding<4>>(JOB, 512, d_scratch);
}

SOLUTION(scalar_loads)
{
    by_atomics<Striding<1>, Shuffles>(JOB, 2 * multiprocessors(), 1024);
}

SOLUTION(scalar_loads_in_flight)
{
    by_atomics<Striding<1, 4>, Warps>(JOB, 8 * multiprocessors(), 256);
}

SOLUTION(small_blocks)
{
    by_atomics<Tiled<4>, Warps>(JOB, divide_up(n, 128), 32);
}

SOLUTION(thread_zero_joins)
{
    in_two_launches<Tiled<4>, Tree<SERIAL>>(JOB, divide_up(n, 1024), 256, d_scratch);
}

SOLUTION(long_thread_runs)
{
    by_atomics<ThreadRuns, Alone>(JOB, 64, 256);
}

SOLUTION(short_thread_runs)
{
    by_atomics<ThreadRuns, Shuffles>(JOB, divide_up(n, 8 * 256), 256);
}

SOLUTION(remainders_for_indices)
{
    by_atomics<Dividing, Shuffles>(JOB, 1024, 256);
}

SOLUTION(host_joins_many)
{
    ending_on_host<Tiled<1>, Tree<HALVES>>(JOB, divide_up(n, 256), 256, d_scratch);
}

SOLUTION(sixteen_blocks)
{
    by_atomics<Striding<4>, Shuffles>(JOB, 16, 1024);
}

SOLUTION(starts_by_copies)
{
    int2 none = Extremes::none();
    CUDA_CHECK(cudaMemcpy(d_min, &none.x, sizeof(int), cudaMemcpyHostToDevice));
    CUDA_CHECK(cudaMemcpy(d_max, &none.y, sizeof(int), cudaMemcpyHostToDevice));
    publish_shares<Striding<4>, Shuffles><<<1024, 256>>>(JOB);
}

template <bool UPWARDS>
static __global__ void find_one(const int *d_in, int n, int *d_best)
{
    int best = d_in[0];
    Striding<4>::walk(d_in, n, [&](int x) { best = UPWARDS ? max(best, x) : min(best, x); });
    UPWARDS ? atomicMax(d_best, best) : atomicMin(d_best, best);
}

SOLUTION(reads_twice)
{
    start_outputs<<<1, 1>>>(Extremes{d_min, d_max});
    find_one<false><<<512, 256>>>(d_in, n, d_min);
    find_one<true><<<512, 256>>>(d_in, n, d_max);
}

static __global__ void look_first(const int *d_in, int n, int *d_min, int *d_max)
{
    for (int i = THREAD; i < n; i += THREADS) {
        int x = d_in[i];
        if (x < *(volatile int *)d_min)
            atomicMin(d_min, x);
        if (x > *(volatile int *)d_max)
            atomicMax(d_max, x);
    }
}

SOLUTION(guarded_atomics)
{
    start_outputs<<<1, 1>>>(Extremes{d_min, d_max});
    look_first<<<1024, 256>>>(d_in, n, d_min, d_max);
}
