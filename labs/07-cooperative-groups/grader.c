// Lab 07: the cases, expected results and diagnoses of each task.
//
// Every task replaces d_data with a function of it. A diagnosis computes what a known mistake would
// have left there instead, and compares.
#include "groups.h"
#include "lab.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { WARP = 32, MAX_BLOCK = 1024 };

static int smaller(int a, int b)
{
    return a < b ? a : b;
}

// ---- Inputs

// Small enough to read in a report. A typed input may go further.
static LabRange readable_floats(const LabCall *call)
{
    (void)call;
    return (LabRange){-1000, 1000};
}

static const char *accept_any_floats(const LabCall *call)
{
    (void)call;
    return NULL;
}

static const char *refuse_wild_floats(const LabCall *call)
{
    const float *in = lab_input(call, "d_data");
    for (int i = 0; i < call->n; i++)
        if (!(fabsf(in[i]) <= 0x1p60f))
            return "the floats must be finite, and within 2^60";
    return NULL;
}

// All of one sign, so that sums grow as fast as the contract lets them.
static void fill_near_limit(LabCall *call, void *values, size_t count, LabType type, LabRange range)
{
    (void)range;
    LAB_RANDOM.fill(call, values, count, type, (LabRange){0x1p58, 0x1p60});
}

static const LabPattern NEAR_LIMIT = {"near 2^60", fill_near_limit};

#define ZERO_TO_15 "0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15"

// ---- Reading a wrong output

static bool is_close(const LabCall *call, float got, float wanted)
{
    return got == wanted || fabs((double)got - wanted) <= call->tolerance ||
           (isnan(got) && isnan(wanted));
}

// The first element from `from` on at which the output differs from `values`, or n.
static int next_difference(const LabCall *call, const float *values, int from)
{
    const float *got = lab_output(call, "d_data");
    while (from < call->n && is_close(call, got[from], values[from]))
        from++;
    return from;
}

static int next_wrong(const LabCall *call, int from)
{
    return next_difference(call, lab_expected(call, "d_data"), from);
}

static bool output_is(const LabCall *call, const float *values)
{
    return next_difference(call, values, 0) == call->n;
}

// Whether all that is wrong lies at places `first` to `last` of runs of `size` elements.
static bool wrong_only_at(const LabCall *call, int size, int first, int last)
{
    for (int i = next_wrong(call, 0); i < call->n; i = next_wrong(call, i + 1))
        if (i % size < first || i % size > last)
            return false;
    return true;
}

static float *new_values(const LabCall *call)
{
    return lab_alloc(call, (size_t)call->n * sizeof(float));
}

static void diagnose_unchanged(LabCall *call)
{
    if (output_is(call, lab_input(call, "d_data")))
        lab_diagnose(call, "unchanged",
                     "d_data is as it was before the call. Does the result reach it, and does each "
                     "thread get any value but its own?");
}

static void diagnose_tail(LabCall *call)
{
    int first = next_wrong(call, 0);
    if (next_difference(call, lab_input(call, "d_data"), first) == call->n)
        lab_diagnose(
            call, "tail_dropped",
            "Everything before d_data[%d] is right, and from there on nothing has changed. Does "
            "the grid round up? If it has fewer threads than elements, do they loop?",
            first);
}

// ---- Tasks that treat each run of `size` elements alike. The last run may be short.

// Element `at` of the result for one run. Only a broadcast has a use for `lane`.
typedef float RunRule(const float *run, int length, int at, int lane);

static float reversed(const float *run, int length, int at, int lane)
{
    (void)lane;
    return run[length - 1 - at];
}

static float summed(const float *run, int length, int at, int lane)
{
    (void)at, (void)lane;
    double sum = 0;
    for (int i = 0; i < length; i++)
        sum += run[i];
    return (float)sum;
}

static float from_next(const float *run, int length, int at, int lane)
{
    (void)lane;
    return run[(at + 1) % length];
}

static float from_previous(const float *run, int length, int at, int lane)
{
    (void)lane;
    return run[(at + length - 1) % length];
}

static float from_lane(const float *run, int length, int at, int lane)
{
    (void)at;
    return run[lane % length];
}

static void expect_runs(LabCall *call, RunRule *rule, int size, int lane)
{
    const float *in = lab_input(call, "d_data");
    float *out = lab_expected(call, "d_data");
    for (int first = 0; first < call->n; first += size) {
        int length = smaller(size, call->n - first);
        for (int at = 0; at < length; at++)
            out[first + at] = rule(in + first, length, at, lane);
    }
}

static bool output_follows(const LabCall *call, RunRule *rule, int size, int lane)
{
    const float *in = lab_input(call, "d_data"), *got = lab_output(call, "d_data");
    for (int i = 0; i < call->n; i++) {
        int first = i - i % size;
        if (!is_close(call, got[i],
                      rule(in + first, smaller(size, call->n - first), i - first, lane)))
            return false;
    }
    return true;
}

// ---- block_reverse

// Sizes that are powers of two get whole runs: one if they are small, else several. Large sizes get
// long runs, since the simulator pays for a warp however few of its lanes work.
static void shape_runs(LabCall *call)
{
    int n = call->n, size;
    if ((n & (n - 1)) == 0)
        size = n <= 256 ? n : smaller(n / 2, 128 << lab_random(call, 0, 3));
    else
        size = (int)lab_random(call, n > 8 * MAX_BLOCK ? 128 : 2, smaller(n, MAX_BLOCK));
    lab_choose(call, "block_size", size);
}

static const char *refuse_block_size(const LabCall *call)
{
    int size = lab_int(call, "block_size");
    return size < 1 || size > MAX_BLOCK ? "block_size must be from 1 to 1024" : NULL;
}

static void expect_reversed(LabCall *call)
{
    expect_runs(call, reversed, lab_int(call, "block_size"), 0);
}

static bool wrong_elements_are_unchanged(const LabCall *call)
{
    const float *in = lab_input(call, "d_data"), *got = lab_output(call, "d_data");
    for (int i = next_wrong(call, 0); i < call->n; i = next_wrong(call, i + 1))
        if (!is_close(call, got[i], in[i]))
            return false;
    return true;
}

static void diagnose_reversed(LabCall *call)
{
    int n = call->n, short_length = n % lab_int(call, "block_size");
    if (next_wrong(call, 0) >= n - short_length)
        lab_diagnose(call, "short_run",
                     "Only the last run, which has %d elements, is wrong. Does it get a block, and "
                     "is it mirrored within its own length?",
                     short_length);
    diagnose_unchanged(call);
    if (output_follows(call, reversed, n, 0))
        lab_diagnose(call, "reversed_whole",
                     "That is the whole array reversed. Is an element's mirror image counted from "
                     "the end of its own run?");
    diagnose_tail(call);
    if (wrong_elements_are_unchanged(call))
        lab_diagnose(
            call, "overwritten_before_read",
            "Every wrong element holds its own first value. Could it have gone to its mirror image "
            "and come back? Does the whole block read before any of it writes?");
}

static const LabCase REVERSE_CASES[] = {
    {.input = "100 101 102 103 104 105 106 107", .args = "block_size=4", .group = LAB_MANY_BLOCKS},
    {&LAB_RANDOM, .n = 4096, .args = "block_size=1024", .group = LAB_MANY_BLOCKS},
    {&LAB_RANDOM, .n = 5, .args = "block_size=1"},
    {&LAB_RANDOM, .n = 7, .args = "block_size=4"},
    {&LAB_RANDOM, .n = 7, .args = "block_size=1000"},
    {&LAB_RANDOM, .n = 101, .args = "block_size=33"},
    {&LAB_RANDOM, .n = 1025, .args = "block_size=1024"},
    {&LAB_RANDOM, .n = 3000, .args = "block_size=1023"},
    {&LAB_RANDOM, .n = 300002, .args = "block_size=3", .reach = LAB_GPU_ONLY},
    {0},
};

// ---- tile_sum, tile_rotate and tile_broadcast

static bool is_tile_size(int size)
{
    return size >= 2 && size <= WARP && (size & (size - 1)) == 0;
}

// The tile depends on n alone, so that a case that is called again has the same size again.
static void shape_tiles(LabCall *call)
{
    int size = 2 << lab_noise(0, (size_t)call->n) % 5;
    while (size > 2 && size > call->n)
        size /= 2;
    lab_choose(call, "tile_size", size);
    size = lab_int(call, "tile_size");
    if (!is_tile_size(size))
        return;
    lab_choose(call, "n", (call->n + size - 1) / size * size);
    // A typed n stays as it is, so the tile gives way instead.
    while (size > 2 && call->n % size)
        size /= 2;
    lab_choose(call, "tile_size", size);
}

static void shape_tiles_and_lane(LabCall *call)
{
    shape_tiles(call);
    int size = lab_int(call, "tile_size");
    if (is_tile_size(size))
        lab_choose(call, "lane", (int)lab_random(call, 0, size - 1));
}

static const char *refuse_tiles(const LabCall *call)
{
    int size = lab_int(call, "tile_size");
    if (!is_tile_size(size))
        return "tile_size must be 2, 4, 8, 16 or 32";
    return call->n % size ? "n must be a multiple of tile_size, which is at least 2" : NULL;
}

static const char *refuse_tiles_and_lane(const LabCall *call)
{
    const char *why = refuse_tiles(call);
    int lane = lab_int(call, "lane");
    if (!why && (lane < 0 || lane >= lab_int(call, "tile_size")))
        why = "lane must be from 0 to tile_size - 1";
    return why;
}

static void diagnose_tile_size(LabCall *call, RunRule *rule, int lane)
{
    diagnose_unchanged(call);
    for (int size = WARP; size >= 2; size /= 2)
        if (output_follows(call, rule, size, lane))
            lab_diagnose(call, "wrong_tile_size",
                         "That is the right answer for tiles of %d. Does tile_size reach the "
                         "partition, or the width of each shuffle?",
                         size);
}

// A call has one tolerance, which is that of its largest tile.
static void expect_sums(LabCall *call)
{
    const float *in = lab_input(call, "d_data");
    float *out = lab_expected(call, "d_data");
    int size = lab_int(call, "tile_size");
    for (int first = 0; first < call->n; first += size) {
        double sum;
        call->tolerance = fmax(call->tolerance, lab_float_sum(in + first, (size_t)size, &sum));
        for (int at = 0; at < size; at++)
            out[first + at] = (float)sum;
    }
}

static void diagnose_sums(LabCall *call)
{
    int size = lab_int(call, "tile_size");
    diagnose_tile_size(call, summed, 0);
    diagnose_tail(call);
    if (wrong_only_at(call, size, 1, size - 1))
        lab_diagnose(call, "only_first_lane",
                     "The first element of every tile is right, and others are not. Shuffling down "
                     "gathers the sum in rank 0 alone: how do the other threads get it?");
}

static void expect_rotation(LabCall *call)
{
    expect_runs(call, from_next, lab_int(call, "tile_size"), 0);
}

static void diagnose_rotation(LabCall *call)
{
    int size = lab_int(call, "tile_size");
    if (output_follows(call, from_previous, size, 0))
        lab_diagnose(call, "wrong_direction",
                     "Every element took the value of the one before it. A shuffle names the "
                     "thread to fetch from: does yours name the one to send to?");
    diagnose_tile_size(call, from_next, 0);
    if (wrong_only_at(call, size, size - 1, size - 1))
        lab_diagnose(call, "no_wraparound",
                     "Only the last element of a tile is ever wrong. Does it fetch from the first "
                     "of its own tile? Shuffling down does not wrap.");
    diagnose_tail(call);
}

static void expect_broadcast(LabCall *call)
{
    expect_runs(call, from_lane, lab_int(call, "tile_size"), lab_int(call, "lane"));
}

static void diagnose_broadcast(LabCall *call)
{
    int size = lab_int(call, "tile_size");
    for (int lane = 0; lane < size; lane++)
        if (output_follows(call, from_lane, size, lane))
            lab_diagnose(call, "wrong_lane",
                         "Every tile took its element %d. Does `lane` reach the shuffle, as a rank "
                         "within the tile?",
                         lane);
    diagnose_tile_size(call, from_lane, lab_int(call, "lane"));
    diagnose_tail(call);
}

// One tile size, in several whole blocks and in a grid that ends one tile into a warp.
#define TILE_CASES(size, more_args)                                                                \
    {&LAB_RANDOM, .n = 2048, .args = "tile_size=" #size more_args, .group = LAB_MANY_BLOCKS},      \
    {                                                                                              \
        &LAB_RANDOM, .n = 1024 + (size), .args = "tile_size=" #size more_args                      \
    }
#define EVERY_TILE_SIZE                                                                            \
    TILE_CASES(2, ""), TILE_CASES(4, ""), TILE_CASES(8, ""), TILE_CASES(16, ""), TILE_CASES(32, "")

static const LabCase SUM_CASES[] = {
    {.input = ZERO_TO_15, .args = "tile_size=2", .group = LAB_ONE_BLOCK},
    {&NEAR_LIMIT, .n = 96, .args = "tile_size=32"},
    EVERY_TILE_SIZE,
    {0},
};

static const LabCase ROTATE_CASES[] = {
    {.input = ZERO_TO_15, .args = "tile_size=2", .group = LAB_ONE_BLOCK},
    {.input = ZERO_TO_15, .args = "tile_size=4", .group = LAB_ONE_BLOCK},
    EVERY_TILE_SIZE,
    {0},
};

static const LabCase BROADCAST_CASES[] = {
    {.input = ZERO_TO_15, .args = "tile_size=4 lane=1", .group = LAB_ONE_BLOCK},
    TILE_CASES(2, " lane=1"),
    TILE_CASES(4, " lane=0"),
    TILE_CASES(8, " lane=7"),
    TILE_CASES(16, " lane=9"),
    TILE_CASES(32, " lane=31"),
    {0},
};

// ---- grid_broadcast

static void expect_first_element(LabCall *call)
{
    expect_runs(call, from_lane, call->n, 0);
}

static void diagnose_first_element(LabCall *call)
{
    diagnose_unchanged(call);
    diagnose_tail(call);
    for (int size = WARP; size <= MAX_BLOCK; size += WARP)
        if (output_follows(call, from_lane, size, 0))
            lab_diagnose(
                call, "each_block_alone",
                "Each run of %d elements took its own first. Does thread 0 of every block publish, "
                "in shared memory, where one thread of the grid should in global memory?",
                size);
}

static const LabCase GRID_CASES[] = {
    {.input = "100 101 102 103 104 105 106 107 108 109 110 111 112 113 114 115",
     .group = LAB_ONE_BLOCK},
    {0},
};

// ---- smooth

// Few, since the simulator runs these. The task's own cases have many.
static void shape_steps(LabCall *call)
{
    lab_choose(call, "steps", (int)lab_random(call, 2, call->n > 8 * MAX_BLOCK ? 3 : 5));
}

static const char *refuse_steps(const LabCall *call)
{
    long long steps = lab_int(call, "steps");
    if (steps < 1)
        return "steps must be at least 1";
    return steps * call->n > 1LL << 32
               ? "the grader takes every step on the CPU, so keep n * steps within 2^32"
               : NULL;
}

// In floats, as the contract words a step.
static void take_steps(float *x, int n, int steps)
{
    for (int step = 0; step < steps; step++) {
        float first = x[0];
        for (int i = 0; i < n - 1; i++)
            x[i] = (x[i] + x[i + 1]) * 0.5f;
        x[n - 1] = (x[n - 1] + first) * 0.5f;
    }
}

static void expect_smoothed(LabCall *call)
{
    const float *in = lab_input(call, "d_data");
    float *out = lab_expected(call, "d_data"), largest = 0;
    for (int i = 0; i < call->n; i++) {
        out[i] = in[i];
        largest = fabsf(in[i]) > largest ? fabsf(in[i]) : largest;
    }
    take_steps(out, call->n, lab_int(call, "steps"));
    call->tolerance = 1e-5 * largest + FLT_MIN;
}

static void diagnose_step_count(LabCall *call)
{
    int steps = lab_int(call, "steps");
    float *x = memcpy(new_values(call), lab_input(call, "d_data"), (size_t)call->n * sizeof *x);
    take_steps(x, call->n, steps - 1);
    if (output_is(call, x))
        lab_diagnose(call, "one_step_short",
                     "That is d_data as it should be before the last step. Is the result left in "
                     "d_scratch, or does the loop end early?");
    take_steps(x, call->n, 2);
    if (output_is(call, x))
        lab_diagnose(call, "one_step_over",
                     "That is the right answer for one step more. Does the loop run once too "
                     "often, or take its steps only in pairs?");
}

// Averaging with the element before gives the same values, one place further on for each step.
static void diagnose_direction(LabCall *call)
{
    const float *expected = lab_expected(call, "d_data");
    float *x = new_values(call);
    int shift = lab_int(call, "steps") % call->n;
    for (int i = 0; i < call->n; i++)
        x[(i + shift) % call->n] = expected[i];
    if (output_is(call, x))
        lab_diagnose(call, "wrong_direction",
                     "That is the result of averaging each element with the one before it. Is the "
                     "neighbour i + 1?");
}

// A wrong value spreads one place towards the front with each step.
static void diagnose_smoothed(LabCall *call)
{
    int n = call->n, steps = lab_int(call, "steps");
    diagnose_step_count(call);
    diagnose_unchanged(call);
    diagnose_direction(call);
    if (steps < n && next_wrong(call, 0) >= n - steps)
        lab_diagnose(call, "no_wraparound",
                     "All that is wrong lies within %d of the end, as far as the steps carry a "
                     "value. Is element 0 the neighbour of the last element?",
                     steps);
    for (int size = MAX_BLOCK; size >= WARP && size > 2 * steps; size /= 2)
        if (size < n && wrong_only_at(call, size, size - steps, size - 1))
            lab_diagnose(
                call, "block_edges",
                "All that is wrong lies within %d before a multiple of %d, where an element needs "
                "its neighbour from another block or warp. Does the whole grid wait between steps?",
                steps, size);
}

static const LabCase SMOOTH_CASES[] = {
    {.input = "0 8 16 32", .args = "steps=1", .group = LAB_ONE_BLOCK},
    {.input = "0 8 16 32", .args = "steps=2", .group = LAB_ONE_BLOCK},
    {&LAB_RANDOM, .n = 2048, .args = "steps=1", .group = LAB_MANY_BLOCKS},
    {&LAB_RANDOM, .n = 2048, .args = "steps=20", .group = LAB_MANY_BLOCKS},
    {&LAB_RANDOM, .n = 7, .args = "steps=20"},
    {&LAB_RANDOM, .n = 90, .args = "steps=259"},
    {&NEAR_LIMIT, .n = 100, .args = "steps=300", .reach = LAB_SIMULATED},
    {&LAB_RANDOM, .n = 1301, .args = "steps=201", .reach = LAB_SIMULATED},
    {&LAB_RANDOM, .n = 5003, .args = "steps=1025", .reach = LAB_GPU_ONLY},
    {&LAB_RANDOM, .n = 1100003, .args = "steps=65", .reach = LAB_GPU_ONLY},
    {0},
};

#define DATA_AND_N                                                                                 \
    {"d_data", LAB_INOUT, LAB_F32, "n"},                                                           \
    {                                                                                              \
        "n"                                                                                        \
    }
#define SHUFFLE_RULE                                                                               \
    {                                                                                              \
        LAB_USES, LAB_SHUFFLES, "exchange values by shuffles"                                      \
    }
#define LAUNCH_RULE                                                                                \
    {                                                                                              \
        LAB_ONE_COOPERATIVE_LAUNCH, 0, "make one launch, a cooperative one"                        \
    }

const Lab lab = {
    .version = LAB_VERSION,
    .title = "Cooperative groups",
    .source = "groups.cu",
    .tasks =
        {
            {
                .name = "block_reverse",
                .summary = "Reverse each run in place, a block to a run.",
                .args = {DATA_AND_N, {"block_size"}},
                .shape = shape_runs,
                .range = readable_floats,
                .refuse = refuse_block_size,
                .refuse_input = accept_any_floats,
                .expect = expect_reversed,
                .diagnose = diagnose_reversed,
                .cases = REVERSE_CASES,
                .hints = {"One thread overwrites the element that another has to read. What makes "
                          "it wait?",
                          "The last run has n - first elements, which may be fewer than the block "
                          "has threads.",
                          "Each thread below the run's length copies its element to shared memory. "
                          "After block.sync(), it stores element length - 1 - rank of that copy."},
            },
            {
                .name = "tile_sum",
                .summary = "Give every element its tile's sum.",
                .args = {DATA_AND_N, {"tile_size"}},
                .shape = shape_tiles,
                .range = readable_floats,
                .refuse = refuse_tiles,
                .refuse_input = refuse_wild_floats,
                .expect = expect_sums,
                .diagnose = diagnose_sums,
                .cases = SUM_CASES,
                .rules = {SHUFFLE_RULE},
                .hints = {"After the warp sum of lab 04, which lanes hold the total?",
                          "A tile's shuffles stay inside it, so a tile past the end may return. "
                          "With shfl_xor, both partners learn the other's value.",
                          "For bit = 1, 2, 4 and so on below the tile's size, add "
                          "tile.shfl_xor(sum, bit) to sum."},
            },
            {
                .name = "tile_rotate",
                .summary = "Rotate each tile by one element.",
                .args = {DATA_AND_N, {"tile_size"}},
                .shape = shape_tiles,
                .range = readable_floats,
                .refuse = refuse_tiles,
                .refuse_input = accept_any_floats,
                .expect = expect_rotation,
                .diagnose = diagnose_rotation,
                .cases = ROTATE_CASES,
                .rules = {SHUFFLE_RULE},
                .hints = {"A tile of 2 rotates the same either way. Work out a tile of 4 on paper.",
                          "A shuffle fetches: each thread names the rank whose value it wants. "
                          "shfl_down does not wrap.",
                          "Store tile.shfl(value, (tile.thread_rank() + 1) % TILE_SIZE)."},
            },
            {
                .name = "tile_broadcast",
                .summary = "Copy one element of each tile to the rest.",
                .args = {DATA_AND_N, {"tile_size"}, {"lane"}},
                .shape = shape_tiles_and_lane,
                .range = readable_floats,
                .refuse = refuse_tiles_and_lane,
                .refuse_input = accept_any_floats,
                .expect = expect_broadcast,
                .diagnose = diagnose_broadcast,
                .cases = BROADCAST_CASES,
                .rules = {SHUFFLE_RULE},
                .hints = {"Can several threads fetch from the same thread in one shuffle?",
                          "Every thread of the tile calls the shuffle, the one that has the value "
                          "too. `lane` counts from the start of the tile, not of the warp.",
                          "Pass `lane` to the kernel, and store tile.shfl(value, lane)."},
            },
            {
                .name = "grid_broadcast",
                .summary = "Publish one element to the whole grid, within one launch.",
                .args = {DATA_AND_N},
                .range = readable_floats,
                .refuse_input = accept_any_floats,
                .expect = expect_first_element,
                .diagnose = diagnose_first_element,
                .cases = GRID_CASES,
                .rules = {LAUNCH_RULE, {LAB_USES, LAB_GRID_SYNC, "execute a grid sync"}},
                .hints =
                    {"Which memory can every block see, and what makes them wait until the value "
                     "is there?",
                     "grid.sync() needs cudaLaunchCooperativeKernel, and every thread of the grid "
                     "must reach it.",
                     "Launch at most the multiprocessors times the blocks that the occupancy call "
                     "gives for each. After the sync, stride over the elements by grid.size()."},
            },
            {
                .name = "smooth",
                .summary = "Take many dependent steps within one launch.",
                .args = {DATA_AND_N, {"steps"}, {"d_scratch", LAB_SCRATCH}},
                .shape = shape_steps,
                .range = readable_floats,
                .refuse = refuse_steps,
                .refuse_input = refuse_wild_floats,
                .expect = expect_smoothed,
                .diagnose = diagnose_smoothed,
                .cases = SMOOTH_CASES,
                .timed = {{&LAB_RANDOM, .n = 65536, .args = "steps=200"}},
                .written_share = 1,
                .rules = {LAUNCH_RULE},
                .hints = {"The last element of a block needs the first of the next block, as it "
                          "was before this step.",
                          "Grid syncs take nearly all the time. In place a step needs two; how "
                          "many if it writes to another buffer?",
                          "Read one of d_data and d_scratch, write the other, sync the grid and "
                          "swap the pointers. After an odd number of steps, copy the result back."},
            },
        },
};
