// In the style of a C++ library: one for_each kernel, and a functor for each job.
#include "atomics.h"

namespace
{
template <class F>
__global__ void apply(int n, F f)
{
    size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < size_t(n))
        f(int(i));
}

template <class F>
void for_each(int n, F f)
{
    apply<<<(n + 319) / 320, 320>>>(n, f);
    CUDA_CHECK(cudaGetLastError());
}

struct Fill {
    int *to, value;
    __device__ void operator()(int i) const
    {
        to[i] = value;
    }
};

struct Push {
    const int *keys;
    int *head, *next;
    __device__ void operator()(int i) const
    {
        next[i] = atomicExch(head + keys[i], i);
    }
};

struct Sit {
    const int *wanted;
    int *owner;
    __device__ void operator()(int i) const
    {
        atomicCAS(owner + wanted[i], -1, i);
    }
};

struct Seated {
    const int *wanted, *owner;
    int *won;
    __device__ void operator()(int i) const
    {
        won[i] = owner[wanted[i]] == i;
    }
};
} // namespace

void chain(const int *d_keys, int n, int buckets, int *d_head, int *d_next)
{
    for_each(buckets, Fill{d_head, -1});
    for_each(n, Push{d_keys, d_head, d_next});
}

void claim(const int *d_wanted, int n, int seats, int *d_owner, int *d_won)
{
    for_each(seats, Fill{d_owner, -1});
    for_each(n, Sit{d_wanted, d_owner});
    for_each(n, Seated{d_wanted, d_owner, d_won});
}
