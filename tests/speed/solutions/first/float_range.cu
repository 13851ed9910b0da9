// Right solutions of float_range. See parts.h.
#include "float_atomics.h"
#include "reductions.h"

#define SOLUTION(name)                                                                             \
    extern "C" void name(const float *d_in, int n, float *d_min, float *d_max, void *d_scratch)

enum Update { SWAP_IF_BETTER, SWAP_ALWAYS, BY_SIGN, UNDER_LOCK };

static __device__ int lock;

template <Update UPDATE>
static __device__ void push(float *cell, float value, bool upwards)
{
    if (UPDATE == BY_SIGN) {
        int bits = __float_as_int(value);
        if (bits >= 0)
            upwards ? atomicMax((int *)cell, bits) : atomicMin((int *)cell, bits);
        else
            upwards ? atomicMin((unsigned *)cell, bits) : atomicMax((unsigned *)cell, bits);
        return;
    }
    for (int guess = *(volatile int *)cell;;) {
        float old = __int_as_float(guess);
        int wanted = __float_as_int(upwards ? fmaxf(old, value) : fminf(old, value));
        if (UPDATE == SWAP_IF_BETTER && wanted == guess)
            return;
        int found = atomicCAS((int *)cell, guess, wanted);
        if (found == guess)
            return;
        guess = found;
    }
}

template <Update UPDATE = SWAP_IF_BETTER>
struct Range {
    typedef float Element;
    typedef float2 Value;
    float *d_min, *d_max;

    static __host__ __device__ float2 none()
    {
        return {INFINITY, -INFINITY};
    }
    static __host__ __device__ float2 join(float2 a, float2 b)
    {
        return {fminf(a.x, b.x), fmaxf(a.y, b.y)};
    }
    __device__ float2 of(float x) const
    {
        return {x, x};
    }
    __device__ void store(float2 both) const
    {
        *d_min = both.x, *d_max = both.y;
    }
    __device__ void publish(float2 both) const
    {
        if (UPDATE != UNDER_LOCK) {
            push<UPDATE>(d_min, both.x, false);
            push<UPDATE>(d_max, both.y, true);
            return;
        }
        while (atomicCAS(&lock, 0, 1) != 0)
            continue;
        __threadfence();
        store(join(both, {*d_min, *d_max}));
        __threadfence();
        atomicExch(&lock, 0);
    }
};

#define JOB(update) Range<update>{d_min, d_max}, d_in, n

SOLUTION(quads_and_two_launches)
{
    in_two_launches<Striding<4>, Shuffles>(JOB(), 8 * multiprocessors(), 256, d_scratch);
}

SOLUTION(swaps_for_each_thread)
{
    by_atomics<Striding<1>, Alone>(JOB(), 1024, 256);
}

SOLUTION(swaps_for_each_warp)
{
    by_atomics<Striding<1>, Warps>(JOB(), 8 * multiprocessors(), 256);
}

SOLUTION(blocks_always_swap)
{
    by_atomics<Striding<4>, Shuffles>(JOB(SWAP_ALWAYS), 1024, 256);
}

SOLUTION(threads_always_swap)
{
    by_atomics<Striding<4>, Alone>(JOB(SWAP_ALWAYS), 256, 256);
}

SOLUTION(tiles_always_swap)
{
    by_atomics<Tiled<1>, Tree<HALVES>>(JOB(SWAP_ALWAYS), divide_up(n, 256), 256);
}

SOLUTION(swaps_for_each_tile)
{
    by_atomics<Tiled<1>, Tree<HALVES>>(JOB(), divide_up(n, 1024), 1024);
}

SOLUTION(integer_atomics)
{
    by_atomics<Striding<2>, Shuffles>(JOB(BY_SIGN), 4 * multiprocessors(), 256);
}

SOLUTION(under_a_lock)
{
    by_atomics<Striding<4>, Shuffles>(JOB(UNDER_LOCK), 2 * multiprocessors(), 512);
}

SOLUTION(few_blocks)
{
    by_atomics<Striding<1>, Tree<HALVES>>(JOB(), 64, 512);
}

SOLUTION(sixteen_for_each_thread)
{
    by_atomics<Tiled<16>, Tree<HALVES>>(JOB(), divide_up(n, 16 * 128), 128);
}

SOLUTION(copies_the_input)
{
    float *d_copy = (float *)d_scratch + 4096;
    CUDA_CHECK(cudaMemcpy(d_copy, d_in, n * sizeof *d_in, cudaMemcpyDeviceToDevice));
    in_two_launches<Striding<1>, Shuffles>(Range<>{d_min, d_max}, d_copy, n, 1024, 256, d_scratch);
}

SOLUTION(waits_between_launches)
{
    start_outputs<<<1, 1>>>(Range<>{d_min, d_max});
    CUDA_CHECK(cudaDeviceSynchronize());
    publish_shares<Striding<1>, Tree<HALVES>><<<2048, 256>>>(JOB());
    CUDA_CHECK(cudaDeviceSynchronize());
}
