// Lab 08: the cases, expected results and diagnoses of each task.
#include "lab.h"
#include "topk.h"

#include <limits.h>
#include <string.h>

enum { CLASSIC_K = 10, SMALLEST_BLOCK = 32, LARGEST_TILE = 4096 };

static int output_int(const LabCall *call, const char *name)
{
    return *(const int *)lab_output(call, name);
}

static int expected_int(const LabCall *call, const char *name)
{
    return *(const int *)lab_expected(call, name);
}

// ---- min_max

static void expect_extremes(LabCall *call)
{
    const int *in = lab_input(call, "d_in");
    int low = in[0], high = in[0];
    for (int i = 1, n = call->n; i < n; i++) {
        low = in[i] < low ? in[i] : low;
        high = in[i] > high ? in[i] : high;
    }
    *(int *)lab_expected(call, "d_min") = low;
    *(int *)lab_expected(call, "d_max") = high;
}

static bool are_unsigned_extremes(const LabCall *call, int got_min, int got_max)
{
    const unsigned *in = lab_input(call, "d_in");
    unsigned low = in[0], high = in[0];
    for (int i = 1; i < call->n; i++) {
        low = in[i] < low ? in[i] : low;
        high = in[i] > high ? in[i] : high;
    }
    return (unsigned)got_min == low && (unsigned)got_max == high;
}

// For an output that lies beyond every element, on the side that `side` names.
static void diagnose_start(LabCall *call, const char *name, int got, const char *side)
{
    unsigned byte = (unsigned)got & 0xff;
    if (got != 0 && (unsigned)got == byte * 0x01010101u)
        lab_diagnose(call, "memset_sentinel",
                     "*%s is %s every element, and is the byte 0x%02x four times. Does cudaMemset "
                     "give it its starting value? That sets bytes, not ints.",
                     name, side, byte);
    else
        lab_diagnose(call, "wrong_start",
                     "*%s is %s every element, so it is none of them. Does it, or a thread without "
                     "an element, start from %d?%s",
                     name, side, got, got ? "" : " cudaMemset with INT_MIN also gives 0.");
}

static void diagnose_extremes(LabCall *call)
{
    int got_min = output_int(call, "d_min"), low = expected_int(call, "d_min");
    int got_max = output_int(call, "d_max"), high = expected_int(call, "d_max");
    if (got_min == high && got_max == low)
        lab_diagnose(call, "swapped", "Each output holds the other's answer. Are they swapped?");
    else if (got_min == INT_MAX && got_max == INT_MIN)
        lab_diagnose(call, "nothing_seen",
                     "That is the answer for no elements at all. Does the grid round down, or do "
                     "wide loads leave out the last few elements?");
    else if (are_unsigned_extremes(call, got_min, got_max))
        lab_diagnose(call, "compared_unsigned",
                     "Those are the extremes if the elements are read as unsigned, where -1 is the "
                     "largest. Does a comparison or an atomic work on unsigned ints?");
    else if (got_min < low)
        diagnose_start(call, "d_min", got_min, "below");
    else if (got_max > high)
        diagnose_start(call, "d_max", got_max, "above");
}

// Only a true identity, or an element, is a starting value that passes both of the first two.
static const LabCase EXTREME_CASES[] = {
    {.input = "2147483647"}, {.input = "-2147483648"}, {.input = "-1"}, {.input = "-1 1"}, {0},
};

// ---- arg_max

// The lowest index, from `from` to before `to`, that holds the maximum of those elements.
static int first_largest(const int *in, int from, int to)
{
    int best = from, largest = in[from];
    for (int i = from + 1; i < to; i++)
        if (in[i] > largest)
            largest = in[best = i];
    return best;
}

static void expect_index(LabCall *call)
{
    *(int *)lab_expected(call, "d_index") = first_largest(lab_input(call, "d_in"), 0, call->n);
}

static void diagnose_index_of_block(LabCall *call, int got, int expected)
{
    for (int block = LARGEST_TILE; block >= SMALLEST_BLOCK; block /= 2)
        if (got == expected % block)
            lab_diagnose(call, "index_within_block",
                         "That is the right index modulo %d. Is it counted from the start of a "
                         "block, and not of d_in?",
                         block);
    for (int block = LARGEST_TILE; block >= SMALLEST_BLOCK; block /= 2) {
        int from = got / block * block, to = from + block < call->n ? from + block : call->n;
        if (got == first_largest(lab_input(call, "d_in"), from, to))
            lab_diagnose(call, "one_block_result",
                         "That is the right answer for elements %d to %d alone. Can one block's "
                         "index overwrite a better one, by a store or by an atomic that is "
                         "separate from the value's?",
                         from, to - 1);
    }
}

static void diagnose_index(LabCall *call)
{
    const int *in = lab_input(call, "d_in");
    int got = output_int(call, "d_index"), expected = expected_int(call, "d_index");
    int largest = in[expected];
    bool in_range = got >= 0 && got < call->n;
    if (in_range && in[got] == largest) {
        lab_diagnose(call, "later_tie",
                     "Both indices hold the maximum, %d, and the lower must win. Does every step "
                     "compare the indices when the values are equal?",
                     largest);
    } else if (got == largest && !in_range) {
        lab_diagnose(call, "value_not_index",
                     "That is the maximum itself. Is the value stored in place of its index?");
    } else if (largest <= 0 && (got == 0 || !in_range)) {
        lab_diagnose(call, "wrong_start",
                     "No element is above 0 here; the maximum is %d. Does the search start from a "
                     "value that no element beats?",
                     largest);
    } else if (!in_range) {
        lab_diagnose(call, "index_out_of_range",
                     "That is no index of d_in. Can a starting value, or a thread without an "
                     "element, win?");
    } else {
        diagnose_index_of_block(call, got, expected);
        lab_diagnose(call, "not_the_maximum",
                     "d_in[%d] is %d, but d_in[%d] is %d. Is every element compared, as a signed "
                     "int? Do a value and its index always change together, in one step?",
                     got, in[got], expected, largest);
    }
}

// The maximum fills the last three quarters, from the last lane of a warp on. So the right index is
// neither the first to arrive nor the one that the lowest thread holds.
static void fill_plateau(LabCall *call, void *values, size_t count, LabType type, LabRange range)
{
    int largest = (int)lab_random(call, 1, INT_MAX);
    LAB_RANDOM.fill(call, values, count, type, (LabRange){range.low, largest - 1});
    for (size_t i = count / 4 ? count / 4 - 1 : 0; i < count; i++)
        ((int *)values)[i] = largest;
}

static void fill_lowest(LabCall *call, void *values, size_t count, LabType type, LabRange range)
{
    LAB_EQUAL.fill(call, values, count, type, (LabRange){range.low, range.low});
}

static const LabPattern PLATEAU = {"plateau", fill_plateau}, LOWEST = {"all INT_MIN", fill_lowest};

static const LabCase INDEX_CASES[] = {
    {.input = "-2 -1"},
    {.input = "4 9 2 9"},
    {.input = "4 9 9 2"}, // folding halves brings index 2 to the front before index 1
    {&LOWEST, .n = 1},
    {&LOWEST, .n = 1300},
    {&PLATEAU, .n = 256, .group = LAB_ONE_BLOCK},
    {&LAB_PEAK_LAST, .n = 512, .group = LAB_MANY_BLOCKS},
    {&PLATEAU, .n = 4096, .group = LAB_MANY_BLOCKS},
    {&PLATEAU, .n = 1 << 20, .group = LAB_MANY_BLOCKS},
    {&LAB_ASCENDING, .n = 4096, .group = LAB_MANY_BLOCKS},
    {&LAB_ASCENDING, .n = 1 << 20, .group = LAB_MANY_BLOCKS},
    {0},
};

// ---- top_k

static void choose_k(LabCall *call)
{
    bool classic = call->typed || call->n % 32 == 0;
    int k = classic ? CLASSIC_K : (int)lab_random(call, 1, MAX_K);
    lab_choose(call, "k", k < call->n ? k : call->n);
}

static const char *refuse_k(const LabCall *call)
{
    int k = lab_int(call, "k");
    return k < 1 || k > MAX_K || k > call->n ? "k must be from 1 to 32, and at most n" : NULL;
}

static int count_of(const int *values, int count, int wanted)
{
    int found = 0;
    for (int i = 0; i < count; i++)
        found += values[i] == wanted;
    return found;
}

// Fills `top` with up to k of the largest values, largest first, and returns how many.
static int largest_of(const int *values, int count, int k, bool distinct, int *top)
{
    // Starting at the larger end spares sorted input an insertion for every element.
    int step = values[0] < values[count - 1] ? -1 : 1, kept = 0;
    for (int i = step > 0 ? 0 : count - 1; i >= 0 && i < count; i += step) {
        int value = values[i];
        if ((kept == k && value <= top[k - 1]) || (distinct && count_of(top, kept, value)))
            continue;
        int slot = kept < k ? kept++ : k - 1;
        for (; slot > 0 && top[slot - 1] < value; slot--)
            top[slot] = top[slot - 1];
        top[slot] = value;
    }
    return kept;
}

static void expect_top(LabCall *call)
{
    largest_of(lab_input(call, "d_in"), call->n, lab_int(call, "k"), false,
               lab_expected(call, "d_top"));
}

static bool same_ints(const int *a, const int *b, int count)
{
    return memcmp(a, b, (size_t)count * sizeof *a) == 0;
}

// `got` is the output, sorted.
static void diagnose_duplicates(LabCall *call, const int *got, int k)
{
    const int *in = lab_input(call, "d_in"), *expected = lab_expected(call, "d_top");
    int last = expected[k - 1], copies = count_of(got, k, last);
    if (last != INT_MIN && got[k - 1] == last && copies > count_of(expected, k, last) &&
        copies <= count_of(in, call->n, last))
        lab_diagnose(call, "ties_at_threshold",
                     "Copies of %d, the k-th largest, have taken the place of larger values. Is it "
                     "assumed that exactly k elements reach the threshold? Here more do.",
                     last);

    int distinct[MAX_K], kinds = largest_of(in, call->n, k, true, distinct);
    if (same_ints(got, distinct, kinds) && (kinds == k || got[kinds] < got[kinds - 1]))
        lab_diagnose(call, "duplicates_dropped",
                     "Those are the largest different values, each once. Is an element passed over "
                     "because it equals one that is already in the list?");
}

// Values that the input cannot supply. INT_MIN is taken for an empty slot.
static void diagnose_strangers(LabCall *call, const int *got, int k)
{
    for (int i = 0; i < k && got[i] != INT_MIN; i++) {
        int copies = count_of(got, k, got[i]);
        int supply = count_of(lab_input(call, "d_in"), call->n, got[i]);
        if (supply == 0)
            lab_diagnose(call, got[i] == 0 || got[i] == -1 ? "wrong_start" : "not_in_input",
                         "%d is not in the input. What does an empty slot hold, and what does a "
                         "thread without an element offer?",
                         got[i]);
        else if (copies > supply)
            lab_diagnose(call, "counted_twice",
                         "d_top has %d copies of %d, and the input has %d. Is an element read "
                         "twice, or a list merged twice? A maximum forgives that; a list does not.",
                         copies, got[i], supply);
    }
}

static void diagnose_top(LabCall *call)
{
    const int *expected = lab_expected(call, "d_top");
    int k = lab_int(call, "k"), got[MAX_K], lost = 0;
    largest_of(lab_output(call, "d_top"), k, k, false, got);
    while (lost < k && got[lost] == expected[lost])
        lost++;
    if (lost == k) {
        lab_diagnose(call, "not_descending",
                     "The values are right and their order is not. Does the largest come first?");
        return;
    }
    diagnose_duplicates(call, got, k);
    diagnose_strangers(call, got, k);
    if (!lab_diagnose_parts(call) && lost > 0)
        lab_diagnose(call, "candidates_lost",
                     "The largest is there, but an element that holds %d is missing. Are two lists "
                     "merged slot by slot, or does a thread or block pass on fewer than k values? "
                     "All k may come from one of them.",
                     expected[lost]);
}

// At least a quarter of the elements tie for rank k, and fewer than k lie above them.
static void fill_ties(LabCall *call, void *values, size_t count, LabType type, LabRange range)
{
    int *in = values, tie = (int)lab_random(call, INT_MIN / 2, INT_MAX / 2);
    LAB_RANDOM.fill(call, values, count, type, range);
    for (size_t i = 0; i < count; i++)
        in[i] = in[i] < tie ? in[i] : tie;
    for (int above = 0; above < lab_int(call, "k") / 2; above++)
        in[lab_random(call, 0, call->n - 1)] = (int)lab_random(call, tie + 1, INT_MAX);
}

// The winners lie n / 32 apart, where one lane, thread or block of a striding grid meets them all.
static void fill_strided(LabCall *call, void *values, size_t count, LabType type, LabRange range)
{
    LAB_NEGATIVE.fill(call, values, count, type, range);
    for (size_t winner = 0; winner < MAX_K; winner++)
        ((int *)values)[winner * count / MAX_K] = (int)lab_random(call, 0, INT_MAX);
}

static const LabPattern TIES = {"ties at rank k", fill_ties};
static const LabPattern STRIDED = {"evenly spaced winners", fill_strided};

static const LabCase TOP_CASES[] = {
    {.input = "1 2", .args = "k=2"},
    {.input = "7 7", .args = "k=2"},
    {.input = "4 9 2 9 4", .args = "k=3"},
    {&LAB_RANDOM, 32, "k=32", .group = LAB_ONE_BLOCK},
    {&LAB_RANDOM, 256, "k=1", .group = LAB_ONE_BLOCK},
    {&TIES, 256, "k=10", .group = LAB_ONE_BLOCK},
    {&LAB_RANDOM, 4096, "k=32", .group = LAB_MANY_BLOCKS},
    {&TIES, 4096, "k=10", .group = LAB_MANY_BLOCKS},
    {&STRIDED, 1 << 15, "k=32", .group = LAB_MANY_BLOCKS},
    {&STRIDED, 1 << 23, "k=32", .group = LAB_MANY_BLOCKS},
    {&LAB_NEGATIVE, 33, "k=32"},
    {&LOWEST, 100, "k=32"},
    {&LAB_PEAK_LAST, 1027, "k=2"},
    {&LAB_ASCENDING, 2500, "k=32"},
    {&LAB_DESCENDING, 2500, "k=31"},
    {&LAB_RANDOM, 1000000, "k=10", .reach = LAB_SIMULATED},
    {&TIES, 1100003, "k=32"},
    {&LAB_DESCENDING, 1100003, "k=32"},
    {0},
};

const Lab lab = {
    .version = LAB_VERSION,
    .title = "Minimum, maximum and the k largest",
    .source = "topk.cu",
    .tasks =
        {
            {
                .name = "min_max",
                .summary = "Find the smallest and the largest int in one pass.",
                .args = {{"d_in", LAB_IN, LAB_I32, "n"},
                         {"n"},
                         {"d_min", LAB_OUT, LAB_I32},
                         {"d_max", LAB_OUT, LAB_I32},
                         {"d_scratch", LAB_SCRATCH}},
                .reduces = true,
                .expect = expect_extremes,
                .diagnose = diagnose_extremes,
                .cases = EXTREME_CASES,
                .timed = {{&LAB_RANDOM, .n = 1 << 24}},
                .hints = {"A sum starts from 0 because adding 0 changes nothing. What changes no "
                          "minimum, and what no maximum?",
                          "Keep both extremes in registers while a thread strides over the input, "
                          "four elements a load. Only then combine the threads.",
                          "Let a kernel of one thread store INT_MAX and INT_MIN in the outputs. In "
                          "the next, each block ends with one atomicMin and one atomicMax."},
            },
            {
                .name = "arg_max",
                .summary = "Find the lowest index that holds the maximum.",
                .args = {{"d_in", LAB_IN, LAB_I32, "n"},
                         {"n"},
                         {"d_index", LAB_OUT, LAB_I32},
                         {"d_scratch", LAB_SCRATCH}},
                .expect = expect_index,
                .diagnose = diagnose_index,
                .cases = INDEX_CASES,
                .hints =
                    {"What can another thread do between your update of the best value and "
                     "your update of its index?",
                     "Two atomics are not one. Can a value and an index share one word, so "
                     "that the better pair is the larger number?",
                     "Put the value, with its sign bit flipped, in the high half of an unsigned "
                     "long long and ~index in the low half. Find the maximum of those, and "
                     "unpack it in a second launch."},
            },
            {
                .name = "top_k",
                .summary = "Find the k largest ints, in order, with duplicates kept.",
                .args = {{"d_in", LAB_IN, LAB_I32, "n"},
                         {"n"},
                         {"k"},
                         {"d_top", LAB_OUT, LAB_I32, "k"},
                         {"d_scratch", LAB_SCRATCH}},
                .sim_max_n = 100000,
                .reduces = true,
                .shape = choose_k,
                .refuse = refuse_k,
                .expect = expect_top,
                .diagnose = diagnose_top,
                .cases = TOP_CASES,
                .timed = {{&LAB_RANDOM, 1 << 24, "k=10"}, {&LAB_ASCENDING, 1 << 24, "k=10"}},
                .hints =
                    {"Each of the k largest is among the k largest of any part that holds it. "
                     "What must a block pass on?",
                     "A warp can hold a sorted list, one slot a lane. When no lane's new element "
                     "beats slot k - 1, one vote dismisses all 32.",
                     "Otherwise sort the 32 new elements with shuffles, in the order opposite to "
                     "the list's. Let each lane keep the larger of its two values, and sort "
                     "those: five more shuffles. Merge the warps' lists in the same way."},
            },
        },
};
