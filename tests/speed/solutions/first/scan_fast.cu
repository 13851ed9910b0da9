// Right solutions of scan_fast. See parts.h.
#include "parts.h"
#include "scan.h"

#define SOLUTION(name)                                                                             \
    extern "C" void name(const unsigned *d_in, int n, unsigned *d_out, void *d_scratch)

enum Way { SHUFFLES, HILLIS_STEELE, BLELLOCH };

// All the threads call, once; each gets the sum of the values before its own.
template <Way WAY>
static __device__ unsigned sum_before(unsigned own, unsigned *total)
{
    if (WAY == SHUFFLES)
        return block_scan(own, total) - own;
    __shared__ unsigned cells[1024];
    int t = threadIdx.x, width = blockDim.x;
    cells[t] = own;
    __syncthreads();
    for (int run = 1; run < width; run *= 2) {
        int to = WAY == BLELLOCH ? 2 * run * (t + 1) - 1 : t;
        unsigned left = to >= run && to < width ? cells[to - run] : 0;
        if (WAY == HILLIS_STEELE)
            __syncthreads();
        if (to < width)
            cells[to] += left;
        __syncthreads();
    }
    for (int run = width / 4; WAY == BLELLOCH && run > 0; run /= 2) {
        int from = 2 * run * (t + 1) - 1;
        if (from + run < width)
            cells[from + run] += cells[from];
        __syncthreads();
    }
    *total = cells[width - 1];
    return cells[t] - own;
}

// A thread's ITEMS neighbouring elements, moved by 16 bytes at a time if WIDE.
template <int ITEMS, bool WIDE>
struct Items {
    unsigned at[ITEMS], sum = 0;
    int first, n;

    __device__ Items(const unsigned *d_in, int count, int tile)
        : first((tile * blockDim.x + threadIdx.x) * ITEMS), n(count)
    {
        if (WIDE && first + ITEMS <= n)
            for (int k = 0; k < ITEMS; k += 4) {
                uint4 quad = *(const uint4 *)(d_in + first + k);
                memcpy(at + k, &quad, WIDE ? sizeof quad : 0);
            }
        else
            for (int k = 0; k < ITEMS; k++)
                at[k] = first + k < n ? d_in[first + k] : 0;
        for (int k = 0; k < ITEMS; k++)
            sum += at[k], at[k] = sum - at[k];
    }

    __device__ void store(unsigned *d_out, unsigned before)
    {
        for (int k = 0; k < ITEMS; k++)
            at[k] += before;
        if (WIDE && first + ITEMS <= n)
            for (int k = 0; k + 4 <= ITEMS; k += 4)
                *(uint4 *)(d_out + first + k) = {at[k], at[k + 1], at[k + 2], at[k + 3]};
        else
            for (int k = 0; k < ITEMS && first + k < n; k++)
                d_out[first + k] = at[k];
    }
};

// Any of the last three may be NULL.
template <Way WAY, int ITEMS, bool WIDE>
static __global__ void scan_tiles(const unsigned *d_in, int n, const unsigned *d_offsets,
                                  unsigned *d_out, unsigned *d_totals)
{
    Items<ITEMS, WIDE> items(d_in, n, blockIdx.x);
    unsigned total, before = sum_before<WAY>(items.sum, &total);
    if (d_out)
        items.store(d_out, before + (d_offsets ? d_offsets[blockIdx.x] : 0));
    if (d_totals && threadIdx.x == 0)
        d_totals[blockIdx.x] = total;
}

static __global__ void add_offsets(unsigned *d_out, int n, const unsigned *d_offsets, int tile)
{
    if (THREAD < n)
        d_out[THREAD] += d_offsets[THREAD / tile];
}

enum Plan { REDUCE_FIRST, ADD_AFTER, HOST_SCANS, ALLOCATES };

template <Plan PLAN, Way WAY, int ITEMS, bool WIDE = false>
static void scan(const unsigned *d_in, int n, unsigned *d_out, void *d_scratch, int threads)
{
    auto kernel = scan_tiles<WAY, ITEMS, WIDE>;
    int tiles = divide_up(n, ITEMS * threads);
    if (tiles == 1)
        return kernel<<<1, threads>>>(d_in, n, NULL, d_out, NULL);
    unsigned *d_totals = (unsigned *)d_scratch;
    if (PLAN == ALLOCATES)
        CUDA_CHECK(cudaMalloc(&d_totals, tiles * sizeof *d_totals));
    kernel<<<tiles, threads>>>(d_in, n, NULL, PLAN == REDUCE_FIRST ? NULL : d_out, d_totals);
    if (PLAN == HOST_SCANS) {
        std::vector<unsigned> totals(tiles + 1);
        size_t bytes = tiles * sizeof *d_totals;
        CUDA_CHECK(cudaMemcpy(&totals[1], d_totals, bytes, cudaMemcpyDeviceToHost));
        for (int i = 1; i < tiles; i++)
            totals[i] += totals[i - 1];
        CUDA_CHECK(cudaMemcpy(d_totals, &totals[0], bytes, cudaMemcpyHostToDevice));
    } else {
        scan<PLAN, WAY, ITEMS, WIDE>(d_totals, tiles, d_totals,
                                     (uint4 *)d_scratch + divide_up(tiles, 4), threads);
    }
    if (PLAN == REDUCE_FIRST)
        kernel<<<tiles, threads>>>(d_in, n, d_totals, d_out, NULL);
    else
        add_offsets<<<divide_up(n, threads), threads>>>(d_out, n, d_totals, ITEMS * threads);
    if (PLAN == ALLOCATES)
        CUDA_CHECK(cudaFree(d_totals));
}

#define ARRAYS d_in, n, d_out, d_scratch

SOLUTION(two_quads_for_each_thread)
{
    scan<REDUCE_FIRST, SHUFFLES, 8, true>(ARRAYS, 256);
}

SOLUTION(quads_then_offsets)
{
    scan<ADD_AFTER, SHUFFLES, 4, true>(ARRAYS, 512);
}

SOLUTION(hillis_steele_tiles)
{
    scan<ADD_AFTER, HILLIS_STEELE, 1>(ARRAYS, 1024);
}

SOLUTION(blelloch_tiles)
{
    scan<ADD_AFTER, BLELLOCH, 2>(ARRAYS, 512);
}

SOLUTION(one_for_each_thread)
{
    scan<REDUCE_FIRST, SHUFFLES, 1>(ARRAYS, 256);
}

SOLUTION(four_scalars_for_each_thread)
{
    scan<REDUCE_FIRST, HILLIS_STEELE, 4>(ARRAYS, 256);
}

SOLUTION(long_thread_runs)
{
    scan<REDUCE_FIRST, SHUFFLES, 32>(ARRAYS, 128);
}

SOLUTION(host_scans_totals)
{
    scan<HOST_SCANS, SHUFFLES, 4, true>(ARRAYS, 256);
}

SOLUTION(allocates_each_level)
{
    scan<ALLOCATES, SHUFFLES, 2>(ARRAYS, 512);
}

static __global__ void scan_in_turn(const unsigned *d_in, int n, unsigned *d_out)
{
    unsigned carry = 0, total;
    for (int tile = 0; tile * 4 * (int)blockDim.x < n; tile++, carry += total) {
        Items<4, true> items(d_in, n, tile);
        items.store(d_out, carry + sum_before<SHUFFLES>(items.sum, &total));
    }
}

SOLUTION(one_block)
{
    scan_in_turn<<<1, 1024>>>(d_in, n, d_out);
}

// A tile's word holds its state above its total or, at last, the sum up to its end.
typedef unsigned long long Word;
constexpr Word HAS_TOTAL = 1ull << 32, HAS_SUM = 2ull << 32;

// The first WINDOW lanes call. With a WINDOW of 0, one lane waits for the tile before.
template <int WINDOW>
static __device__ unsigned look_back(volatile Word *d_words, int tile, unsigned total)
{
    unsigned before = 0;
    if (WINDOW > 0 && LANE == 0)
        d_words[tile] = HAS_TOTAL | total;
    for (int at = tile - 1 - LANE;; at -= WINDOW) {
        Word word = HAS_SUM;
        while (at >= 0 && (word = d_words[at]) < HAS_TOTAL)
            continue;
        unsigned sums = word >= HAS_SUM, part = (unsigned)word;
        if (WINDOW == 32) {
            sums = __ballot_sync(ALL_LANES, sums);
            part = __shfl_sync(ALL_LANES, warp_scan(part), sums ? __ffs(sums) - 1 : 31);
        }
        before += part;
        if (sums)
            break;
    }
    if (LANE == 0)
        d_words[tile] = HAS_SUM | (before + total);
    return before;
}

template <int WINDOW, int ITEMS>
static __global__ void scan_once(const unsigned *d_in, int n, unsigned *d_out, Word *d_words)
{
    __shared__ unsigned tile, offset;
    if (threadIdx.x == 0)
        tile = atomicAdd((unsigned *)d_words, 1);
    __syncthreads();
    Items<ITEMS, true> items(d_in, n, tile);
    unsigned total, before = sum_before<SHUFFLES>(items.sum, &total);
    if ((int)threadIdx.x < max(WINDOW, 1)) {
        unsigned found = look_back<WINDOW>(d_words + 16, tile, total);
        if (threadIdx.x == 0)
            offset = found;
    }
    __syncthreads();
    items.store(d_out, offset + before);
}

template <int WINDOW, int ITEMS>
static void single_pass(const unsigned *d_in, int n, unsigned *d_out, void *d_scratch, int threads)
{
    int tiles = divide_up(n, ITEMS * threads);
    CUDA_CHECK(cudaMemsetAsync(d_scratch, 0, (16 + tiles) * sizeof(Word)));
    scan_once<WINDOW, ITEMS><<<tiles, threads>>>(d_in, n, d_out, (Word *)d_scratch);
}

SOLUTION(chained)
{
    single_pass<0, 8>(ARRAYS, 512);
}

SOLUTION(thread_looks_back)
{
    single_pass<1, 8>(ARRAYS, 256);
}

SOLUTION(warp_looks_back)
{
    single_pass<32, 8>(ARRAYS, 512);
}

SOLUTION(small_tiles_look_back)
{
    single_pass<32, 4>(ARRAYS, 128);
}
