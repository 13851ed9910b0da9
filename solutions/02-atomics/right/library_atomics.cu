// Correct: chain and claim by cuda::atomic_ref, in a few blocks that stride backwards through the
// input. A kernel sets the starting values, and claim reads its winners off in a second launch.
#include "atomics.h"

#include <cuda/atomic>

enum { THREADS = 96, BLOCKS = 40 };

using Cell = cuda::atomic_ref<int, cuda::thread_scope_device>;

template <typename Step>
static __global__ void for_each_backwards(int count, Step step)
{
    for (int i = blockIdx.x * THREADS + threadIdx.x; i < count; i += BLOCKS * THREADS)
        step(count - 1 - i);
}

template <typename Step>
static void launch(int count, Step step)
{
    for_each_backwards<<<BLOCKS, THREADS>>>(count, step);
    CUDA_CHECK(cudaGetLastError());
}

struct Clear {
    int *d_cells;

    __device__ void operator()(int i) const
    {
        d_cells[i] = -1;
    }
};

struct Link {
    const int *d_keys;
    int *d_head, *d_next;

    __device__ void operator()(int i) const
    {
        d_next[i] = Cell(d_head[d_keys[i]]).exchange(i, cuda::memory_order_relaxed);
    }
};

struct Take {
    const int *d_wanted;
    int *d_owner;

    __device__ void operator()(int i) const
    {
        int vacant = -1;
        Cell(d_owner[d_wanted[i]]).compare_exchange_strong(vacant, i, cuda::memory_order_relaxed);
    }
};

struct Tell {
    const int *d_wanted, *d_owner;
    int *d_won;

    __device__ void operator()(int i) const
    {
        d_won[i] = d_owner[d_wanted[i]] == i;
    }
};

void chain(const int *d_keys, int n, int buckets, int *d_head, int *d_next)
{
    launch(buckets, Clear{d_head});
    launch(n, Link{d_keys, d_head, d_next});
}

void claim(const int *d_wanted, int n, int seats, int *d_owner, int *d_won)
{
    launch(seats, Clear{d_owner});
    launch(n, Take{d_wanted, d_owner});
    launch(n, Tell{d_wanted, d_owner, d_won});
}
