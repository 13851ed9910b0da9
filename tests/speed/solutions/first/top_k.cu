// Right solutions of top_k. See parts.h.
#include "reductions.h"
#include "topk.h"

#define SOLUTION(name)                                                                             \
    extern "C" void name(const int *d_in, int n, int k, int *d_top, int *d_scratch)

typedef unsigned long long Key;

// The largest key. A key is a value above a number that makes it unique.
struct Largest {
    typedef Key Value;
    static __device__ Key none()
    {
        return 0;
    }
    static __device__ Key join(Key a, Key b)
    {
        return max(a, b);
    }
};

static __device__ Key key_of(int value, unsigned number)
{
    return (Key)((unsigned)value ^ 0x80000000u) << 32 | (number + 1);
}

static __device__ int value_of(Key key)
{
    return (int)((unsigned)(key >> 32) ^ 0x80000000u);
}

// All the threads call, and all get it.
template <typename Block>
static __device__ Key block_largest(Key key)
{
    __shared__ Key largest;
    if (Block::template combine<Largest>(key))
        largest = key;
    __syncthreads();
    key = largest;
    __syncthreads();
    return key;
}

// Each thread has a falling list. The block writes its k largest, one a round.
template <typename Block, typename Head, typename Pop>
static __device__ void write_largest(int k, int *d_out, Head head, Pop pop)
{
    for (int rank = 0; rank < k; rank++) {
        Key own = key_of(head(), threadIdx.x);
        if (block_largest<Block>(own) == own)
            d_out[blockIdx.x * k + rank] = head(), pop();
    }
}

// The list is indexed at run time, so it lies in local memory, or in shared memory with a PITCH.
template <typename Walk, typename Block, int PITCH = 0>
static __global__ void by_insertion(const int *d_in, int n, int k, int *d_out)
{
    __shared__ int lists[PITCH ? 128 * PITCH : 1];
    int own[MAX_K], *list = PITCH ? lists + threadIdx.x * PITCH : own, next = 0;
    for (int i = 0; i < k; i++)
        list[i] = INT_MIN;
    Walk::walk(d_in, n, [&](int x) {
        int at = k - 1;
        if (x <= list[at])
            return;
        for (; at > 0 && list[at - 1] < x; at--)
            list[at] = list[at - 1];
        list[at] = x;
    });
    write_largest<Block>(
        k, d_out, [&] { return list[next]; }, [&] { next++; });
}

template <typename Walk, int SLOTS>
static __global__ void in_registers(const int *d_in, int n, int k, int *d_out)
{
    int list[SLOTS];
    for (int &slot : list)
        slot = INT_MIN;
    Walk::walk(d_in, n, [&](int x) {
        if (x > list[SLOTS - 1])
            for (int &slot : list) {
                int lower = min(slot, x);
                slot = max(slot, x), x = lower;
            }
    });
    write_largest<Shuffles>(
        k, d_out, [&] { return list[0]; },
        [&] {
            for (int i = 0; i < SLOTS; i++)
                list[i] = i + 1 < SLOTS ? list[i + 1] : INT_MIN;
        });
}

template <typename Kernel>
static void twice(Kernel kernel, int blocks, int threads, const int *d_in, int n, int k, int *d_top,
                  int *d_scratch)
{
    kernel<<<blocks, threads>>>(d_in, n, k, d_scratch);
    kernel<<<1, threads>>>(d_scratch, blocks * k, k, d_top);
}

#define REST d_in, n, k, d_top, d_scratch

SOLUTION(lists_in_local_memory)
{
    twice(by_insertion<Striding<1>, Tree<HALVES>>, 1024, 256, REST);
}

SOLUTION(few_lists_of_quads)
{
    twice(by_insertion<Striding<4>, Shuffles>, 2 * multiprocessors(), 256, REST);
}

SOLUTION(lists_in_one_bank)
{
    twice(by_insertion<Striding<4>, Shuffles, 32>, 512, 128, REST);
}

SOLUTION(padded_lists)
{
    twice(by_insertion<Striding<4, 2>, Shuffles, 33>, 1024, 128, REST);
}

SOLUTION(long_lists_in_registers)
{
    twice(in_registers<Striding<1>, MAX_K>, 4 * multiprocessors(), 256, REST);
}

SOLUTION(short_lists_in_registers)
{
    twice(k <= 12 ? in_registers<Striding<4, 2>, 12> : in_registers<Striding<4, 2>, MAX_K>,
          2 * multiprocessors(), 512, REST);
}

// A warp's list has a slot in each lane, and takes one value at a time.
template <bool BACKWARDS>
static __global__ void by_warp_insertion(const int *d_in, int n, int k, int *d_out)
{
    int slot = INT_MIN, least = INT_MIN;
    for (int i = THREAD; i - LANE < n; i += THREADS) {
        int x = i < n ? d_in[BACKWARDS ? n - 1 - i : i] : INT_MIN;
        for (unsigned votes; (votes = __ballot_sync(ALL_LANES, x > least));) {
            int lane = __ffs(votes) - 1, value = __shfl_sync(ALL_LANES, x, lane);
            int above = __shfl_up_sync(ALL_LANES, slot, 1);
            slot = max(slot, LANE > 0 ? min(above, value) : value);
            least = __shfl_sync(ALL_LANES, slot, k - 1);
            x = LANE == lane ? INT_MIN : x;
        }
    }
    write_largest<Shuffles>(
        k, d_out, [&] { return slot; }, [&] { slot = INT_MIN; });
}

SOLUTION(warp_inserts)
{
    twice(by_warp_insertion<false>, 2 * multiprocessors(), 1024, REST);
}

SOLUTION(warp_inserts_backwards)
{
    twice(by_warp_insertion<true>, 4 * multiprocessors(), 512, REST);
}

// A block holds ITEMS elements for each thread, and finds their largest k times.
template <int ITEMS>
static __global__ void by_rounds(const int *d_in, int n, int k, int *d_out)
{
    int items[ITEMS], best = INT_MIN;
    for (int j = 0; j < ITEMS; j++) {
        int i = (blockIdx.x * ITEMS + j) * blockDim.x + threadIdx.x;
        best = max(best, items[j] = i < n ? d_in[i] : INT_MIN);
    }
    write_largest<Shuffles>(
        k, d_out, [&] { return best; },
        [&] {
            int taken = best;
            bool found = false;
            best = INT_MIN;
            for (int &item : items) {
                if (!found && item == taken)
                    item = INT_MIN, found = true;
                best = max(best, item);
            }
        });
}

template <int ITEMS>
static void in_levels(int threads, const int *d_in, int n, int k, int *d_top, int *d_scratch)
{
    int blocks = divide_up(n, ITEMS * threads);
    by_rounds<ITEMS><<<blocks, threads>>>(d_in, n, k, blocks == 1 ? d_top : d_scratch);
    if (blocks > 1)
        in_levels<ITEMS>(threads, d_scratch, blocks * k, k, d_top, d_scratch + blocks * k);
}

SOLUTION(rounds_on_small_tiles)
{
    in_levels<8>(256, REST);
}

SOLUTION(rounds_on_large_tiles)
{
    in_levels<64>(128, REST);
}

static __global__ void find_next(const int *d_in, int n, int rank, Key *d_keys)
{
    Key ceiling = rank > 0 ? d_keys[rank - 1] : ULLONG_MAX, best = 0;
    unsigned number = THREAD;
    Striding<4>::walk(d_in, n, [&](int x) {
        Key key = key_of(x, number += THREADS);
        best = key < ceiling ? max(best, key) : best;
    });
    if (Shuffles::combine<Largest>(best))
        atomicMax(&d_keys[rank], best);
}

static __global__ void store_values(const Key *d_keys, int *d_top)
{
    d_top[threadIdx.x] = value_of(d_keys[threadIdx.x]);
}

SOLUTION(pass_for_each_rank)
{
    CUDA_CHECK(cudaMemsetAsync(d_scratch, 0, k * sizeof(Key)));
    for (int rank = 0; rank < k; rank++)
        find_next<<<512, 512>>>(d_in, n, rank, (Key *)d_scratch);
    store_values<<<1, k>>>((Key *)d_scratch, d_top);
}

// What loses at one slot of the shared list is offered to the next.
static __global__ void by_shared_atomics(const int *d_in, int n, int k, int *d_out)
{
    __shared__ int list[MAX_K];
    if (threadIdx.x < MAX_K)
        list[threadIdx.x] = INT_MIN;
    __syncthreads();
    Striding<4>::walk(d_in, n, [&](int x) {
        for (int i = 0; i < k && x > *(volatile int *)&list[k - 1]; i++)
            x = min(x, atomicMax(&list[i], x));
    });
    __syncthreads();
    if ((int)threadIdx.x < k)
        d_out[blockIdx.x * k + threadIdx.x] = list[threadIdx.x];
}

SOLUTION(shared_list_by_atomics)
{
    twice(by_shared_atomics, 4 * multiprocessors(), 256, REST);
}
