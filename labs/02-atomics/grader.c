// Lab 02: the cases, expected results and diagnoses of each task. All but tally have many right
// answers, so their checks test the property and name the mistake as they meet it.
#include "atomics.h"
#include "lab.h"

#include <stdlib.h>

enum { NOBODY = -1, MAX_CELLS = 1 << 28, WARP_LANES = 32, LARGEST_TILE = 4096 };

static bool is_garbage(const LabCall *call, int value)
{
    return (uint32_t)value == call->garbage;
}

// ---- tally

typedef union {
    Tally tally;
    uint32_t field[sizeof(Tally) / sizeof(uint32_t)];
} Fields;

static const char *const FIELD_NAMES[] = {"sum",      "remaining", "min",     "max",
                                          "and_bits", "or_bits",   "xor_bits"};

// Random ints soon clear every bit of an AND and set every bit of an OR. Here all agree in some
// bits, and in two of those only the last element differs.
static void fill_common_bits(LabCall *call, void *values, size_t count, LabType type,
                             LabRange range)
{
    (void)type, (void)range;
    uint32_t key = (uint32_t)lab_random(call, 0, UINT32_MAX), *bits = values;
    for (size_t i = 0; i < count; i++)
        bits[i] = (lab_noise(key, i) & ~0x00FFFF00u) | 0x005A3C00u;
    bits[count - 1] ^= 0x00030000u;
}

static const LabPattern COMMON_BITS = {"common bits", fill_common_bits};

static const LabCase TALLY_CASES[] = {
    {&COMMON_BITS, .n = 256, .group = LAB_ONE_BLOCK},
    {&COMMON_BITS, .n = 4096, .group = LAB_MANY_BLOCKS},
    {&COMMON_BITS, .n = 1301},
    {.input = "-1 1"},
    {0},
};

static Tally tally_from(const LabCall *call, Tally all)
{
    const int *in = lab_input(call, "d_in");
    for (int i = 0; i < call->n; i++) {
        all.sum += (unsigned)in[i];
        all.remaining = (int)((unsigned)all.remaining - (in[i] < 0));
        all.min = in[i] < all.min ? in[i] : all.min;
        all.max = in[i] > all.max ? in[i] : all.max;
        all.and_bits &= (unsigned)in[i];
        all.or_bits |= (unsigned)in[i];
        all.xor_bits ^= (unsigned)in[i];
    }
    return all;
}

static void expect_tally(LabCall *call)
{
    Tally start = {.remaining = call->n, .min = INT32_MAX, .max = INT32_MIN, .and_bits = ~0u};
    *(Tally *)lab_expected(call, "d_out") = tally_from(call, start);
}

// The result if every field starts as `word`.
static Fields fields_from(const LabCall *call, uint32_t word)
{
    Tally start = {word, (int)word, (int)word, (int)word, word, word, word};
    return (Fields){tally_from(call, start)};
}

static void diagnose_signedness(LabCall *call)
{
    const uint32_t *in = lab_input(call, "d_in");
    const Tally *got = lab_output(call, "d_out"), *expected = lab_expected(call, "d_out");
    uint32_t least = UINT32_MAX, most = 0;
    for (int i = 0; i < call->n; i++) {
        least = in[i] < least ? in[i] : least;
        most = in[i] > most ? in[i] : most;
    }
    bool min_fits = got->min != expected->min && (uint32_t)got->min == least;
    if (min_fits || (got->max != expected->max && (uint32_t)got->max == most))
        lab_diagnose(call, "wrong_signedness",
                     "`%s` is right for unsigned ints, among which -1 is the largest. Does the "
                     "atomic get a pointer to unsigned, where it needs a pointer to int?",
                     min_fits ? "min" : "max");
}

static void diagnose_tally(LabCall *call)
{
    Fields got = {*(const Tally *)lab_output(call, "d_out")};
    Fields expected = {*(const Tally *)lab_expected(call, "d_out")};
    size_t wrong = 0;
    while (got.field[wrong] == expected.field[wrong])
        wrong++;

    if (got.field[wrong] == fields_from(call, call->garbage).field[wrong])
        lab_diagnose(call, "not_cleared",
                     "That is what `%s` becomes from the garbage that it started with. Does every "
                     "field get a starting value?",
                     FIELD_NAMES[wrong]);
    diagnose_signedness(call);
    // These two are the starts that a memset tends to give.
    for (int start = 0; start >= -1; start--)
        if (got.field[wrong] == fields_from(call, (uint32_t)start).field[wrong])
            lab_diagnose(call, "wrong_start",
                         "That is what `%s` becomes if it starts at %d. What must it start at, to "
                         "come out right for any input? A memset gives every byte the same value.",
                         FIELD_NAMES[wrong], start);
}

// ---- chain and claim: each element names a cell, a bucket or a seat

// Four elements to a cell: most are contested, and a few stay empty. Ten let a student type digits.
static int usual_cells(const LabCall *call)
{
    return call->n / 4 > 10 ? call->n / 4 : 10;
}

// For a `value` that came from one of the `count` cells of the output `array`, and is wrong.
static void diagnose_start(LabCall *call, const char *array, int count, int value)
{
    const int *cells = lab_output(call, array);
    bool any_empty = false;
    for (int i = 0; i < count; i++)
        any_empty |= cells[i] == NOBODY;

    if (is_garbage(call, value))
        lab_diagnose(call, "not_cleared",
                     "That is the garbage that outputs start with. Is every cell of %s set to -1 "
                     "first, also when there are more cells than n?",
                     array);
    else if (value == 0 && !any_empty)
        lab_diagnose(call, "wrong_start",
                     "0 is an index, so it cannot also stand for none. Does %s start as 0, where "
                     "it needs -1?",
                     array);
}

// ---- chain

static void choose_buckets(LabCall *call)
{
    lab_choose(call, "buckets", usual_cells(call));
}

static const char *refuse_buckets(const LabCall *call)
{
    int buckets = lab_int(call, "buckets");
    return buckets < 1 || buckets > MAX_CELLS ? "buckets must be from 1 to 2^28" : NULL;
}

static LabRange range_of_keys(const LabCall *call)
{
    return (LabRange){0, lab_int(call, "buckets") - 1};
}

static const LabCase CHAIN_CASES[] = {
    {&LAB_RANDOM, .n = 32, .args = "buckets=1", .group = LAB_ONE_BLOCK},
    {&LAB_RANDOM, .n = 4096, .args = "buckets=3", .group = LAB_MANY_BLOCKS},
    {&LAB_RANDOM, .n = 3, .args = "buckets=5000"},
    {&LAB_RANDOM, .n = 1300, .args = "buckets=70001"},
    {0},
};

// Marks the indices in one bucket's list. Returns false, having failed the call, at a bad link.
static bool walk_list(LabCall *call, const int *keys, const int *next, int bucket, int head,
                      bool *listed)
{
    for (int from = NOBODY, at = head; at != NOBODY; from = at, at = next[at]) {
        const char *fault = at < 0 || at >= call->n ? "is neither an index nor -1"
                            : keys[at] != bucket    ? "belongs to another bucket"
                            : listed[at]            ? "is in the list already, so it never ends"
                                                    : NULL;
        if (!fault) {
            listed[at] = true;
            continue;
        }
        lab_fail(call, "bad_link", "in the list of bucket %d, %s[%d] is %d, which %s", bucket,
                 from == NOBODY ? "d_head" : "d_next", from == NOBODY ? bucket : from, at, fault);
        if (from != NOBODY && is_garbage(call, at))
            lab_diagnose(call, "not_cleared",
                         "That is the garbage that outputs start with. Is d_head set to -1 first, "
                         "and does every index store its d_next?");
        diagnose_start(call, "d_head", lab_int(call, "buckets"), at);
        if (at == from)
            lab_diagnose(call, "links_to_itself",
                         "Index %d follows itself. Is d_next read from d_head after the exchange, "
                         "and not taken from what atomicExch returns?",
                         at);
        return false;
    }
    return true;
}

static void check_lists(LabCall *call)
{
    const int *keys = lab_input(call, "d_keys");
    const int *head = lab_output(call, "d_head"), *next = lab_output(call, "d_next");
    bool *listed = lab_alloc(call, (size_t)call->n * sizeof *listed);
    for (int bucket = 0, buckets = lab_int(call, "buckets"); bucket < buckets; bucket++)
        if (!walk_list(call, keys, next, bucket, head[bucket], listed))
            return;

    int missing = 0, first = 0;
    bool any_unwritten = false;
    for (int i = call->n - 1; i >= 0; i--)
        if (!listed[i]) {
            missing++;
            first = i;
            any_unwritten |= is_garbage(call, next[i]);
        }
    if (!missing)
        return;
    lab_fail(call, "index_missing", "index %d is not in the list of bucket %d (missing: %d of %d)",
             first, keys[first], missing, call->n);
    if (any_unwritten)
        lab_diagnose(call, "never_written",
                     "A missing index still has garbage in d_next. Does every index get a thread, "
                     "those of a last, partly filled block too?");
    else
        lab_diagnose(call, "updates_lost",
                     "Each missing index has a d_next, but no list leads to it. Is the old head "
                     "read in one step and replaced in another? atomicExch does both at once.");
}

// ---- claim

static void choose_seats(LabCall *call)
{
    lab_choose(call, "seats", usual_cells(call));
}

static const char *refuse_seats(const LabCall *call)
{
    int seats = lab_int(call, "seats");
    return seats < 1 || seats > MAX_CELLS ? "seats must be from 1 to 2^28" : NULL;
}

static LabRange range_of_seats(const LabCall *call)
{
    return (LabRange){0, lab_int(call, "seats") - 1};
}

static const LabCase CLAIM_CASES[] = {
    {&LAB_RANDOM, .n = 32, .args = "seats=1", .group = LAB_ONE_BLOCK},
    {&LAB_RANDOM, .n = 4096, .args = "seats=3", .group = LAB_MANY_BLOCKS},
    {&LAB_RANDOM, .n = 3, .args = "seats=5000"},
    {&LAB_RANDOM, .n = 1300, .args = "seats=70001"},
    {0},
};

// Whether every seat is free or owned by someone who wants it.
static bool check_owners(LabCall *call, const int *wanted, const int *owner)
{
    for (int seat = 0, seats = lab_int(call, "seats"); seat < seats; seat++) {
        int person = owner[seat];
        if (person == NOBODY || (person >= 0 && person < call->n && wanted[person] == seat))
            continue;
        lab_fail(call, "bad_owner",
                 "d_owner[%d] is %d, which is neither -1 nor someone who wants that seat", seat,
                 person);
        diagnose_start(call, "d_owner", seats, person);
        return false;
    }
    return true;
}

// Whether every person has an answer, and every wanted seat an owner.
static bool check_answers(LabCall *call, const int *wanted, const int *owner, const int *won)
{
    for (int i = 0; i < call->n; i++) {
        if (won[i] != 0 && won[i] != 1) {
            lab_fail(call, "bad_answer", "d_won[%d] is %d, expected 0 or 1", i, won[i]);
            if (is_garbage(call, won[i]))
                lab_diagnose(call, "never_written",
                             "That is the garbage that d_won started with. Does every person get "
                             "a thread, and do those who lose store their 0?");
            return false;
        }
        if (owner[wanted[i]] == NOBODY) {
            lab_fail(call, "seat_unclaimed", "d_owner[%d] is -1, but person %d wants that seat",
                     wanted[i], i);
            return false;
        }
    }
    return true;
}

static void fail_false_winner(LabCall *call, int person, int seat, int owner, bool owner_won)
{
    lab_fail(call, "false_winner", "d_won[%d] is 1, but seat %d belongs to person %d", person, seat,
             owner);
    if (owner_won)
        lab_diagnose(call, "several_winners",
                     "Both were told that they won. Is the seat tested in one step and taken in "
                     "another? Only what atomicCAS returns says who was first.");
    else
        lab_diagnose(call, "owner_replaced",
                     "The owner was told that they lost. Can a later thread overwrite a seat that "
                     "is taken, as atomicExch would? Or is the test of the old value reversed?");
}

static void check_seats(LabCall *call)
{
    const int *wanted = lab_input(call, "d_wanted");
    const int *owner = lab_output(call, "d_owner"), *won = lab_output(call, "d_won");
    if (!check_owners(call, wanted, owner) || !check_answers(call, wanted, owner, won))
        return;

    int untold = NOBODY;
    for (int i = 0; i < call->n; i++) {
        int holder = owner[wanted[i]];
        if (won[i] && holder != i) {
            fail_false_winner(call, i, wanted[i], holder, won[holder]);
            return;
        }
        if (!won[i] && holder == i && untold == NOBODY)
            untold = i;
    }
    if (untold == NOBODY)
        return;
    lab_fail(call, "winner_not_told", "d_won[%d] is 0, but that person owns seat %d", untold,
             wanted[untold]);
    lab_diagnose(call, "winner_not_told",
                 "Nobody was told of winning that seat. atomicCAS returns the old value, not the "
                 "new: what does the winner get back?");
}

// ---- select_above

static void choose_limit(LabCall *call)
{
    lab_choose(call, "limit", 0);
}

// A peak is the only element that is kept, and a dip the only one that is not.
static void single_out_spot(LabCall *call)
{
    const int *in = lab_input(call, "d_in");
    if (call->spot >= 0)
        lab_choose(call, "limit", in[call->spot] > 0 ? in[call->spot] - 1 : in[call->spot]);
}

static const LabCase SELECT_CASES[] = {
    {&LAB_ONES, .n = 32, .args = "limit=1", .group = LAB_ONE_BLOCK},
    {&LAB_SMALL, .n = 256, .args = "limit=5", .group = LAB_ONE_BLOCK},
    {&LAB_SMALL, .n = 4096, .args = "limit=5", .group = LAB_MANY_BLOCKS},
    {&LAB_SMALL, .n = 1 << 15, .group = LAB_MANY_BLOCKS}, // fills every block's list to the brim
    // Below zero, a 0 that pads a tile would be kept.
    {&LAB_RANDOM, .n = 1301, .args = "limit=-1000000000"},
    {&LAB_EXTREMES, .n = 1300, .args = "limit=-2147483648"},
    {&LAB_EXTREMES, .n = 1300, .args = "limit=2147483647"},
    {0},
};

// Stands for a collection of ints, whatever their order. lab_noise gives each int a number of its
// own, so one wrong element always changes the hash.
typedef struct {
    int count;
    uint32_t hash;
} Digest;

static Digest digest_above(const int *values, int count, int limit, uint32_t key)
{
    Digest digest = {0};
    for (int i = 0; i < count; i++) {
        uint32_t kept = values[i] > limit; // no branch: it would be mispredicted half of the time
        digest.count += (int)kept;
        digest.hash += lab_noise(key, (uint32_t)values[i]) & -kept;
    }
    return digest;
}

static void diagnose_comparison(LabCall *call, int got)
{
    const int *in = lab_input(call, "d_in");
    int limit = lab_int(call, "limit"), at_least = 0, as_unsigned = 0;
    for (int i = 0; i < call->n; i++) {
        at_least += in[i] >= limit;
        as_unsigned += (uint32_t)in[i] > (uint32_t)limit;
    }
    if (got == at_least)
        lab_diagnose(call, "limit_included",
                     "That many elements are greater than the limit or equal to it. Is the test "
                     ">=, where it needs >?");
    else if (got == as_unsigned)
        lab_diagnose(call, "wrong_signedness",
                     "That many elements are greater than the limit as unsigned ints. Is either "
                     "side of the test unsigned?");
}

static void diagnose_low_count(LabCall *call, int got, int expected)
{
    const int *in = lab_input(call, "d_in");
    // A plain ++ leaves at most one update for each warp. A count above that may be a part's.
    bool above_a_race = got > (call->n + WARP_LANES - 1) / WARP_LANES;
    for (int tile = LARGEST_TILE; tile > 1 && above_a_race; tile /= 2)
        if (got == digest_above(in, call->n / tile * tile, lab_int(call, "limit"), 0).count) {
            lab_diagnose(call, "tail_dropped",
                         "That is the right count for the first %d elements alone. Does a division "
                         "round down, so that the rest get no thread?",
                         call->n / tile * tile);
            return;
        }
    lab_diagnose(call, "updates_lost",
                 "The count lacks %d of the %d kept elements. Is every update of *d_count, and of "
                 "a block's own counter, an atomic?",
                 expected - got, expected);
}

static void fail_count(LabCall *call, int got, int expected)
{
    lab_fail(call, "wrong_count", "*d_count is %d, expected %d", got, expected);
    if ((uint32_t)got == call->garbage + (uint32_t)expected || is_garbage(call, got))
        lab_diagnose(call, is_garbage(call, got) ? "never_written" : "not_cleared",
                     "That is the garbage that *d_count started with%s. Is it cleared before the "
                     "kernel adds to it?",
                     is_garbage(call, got) ? "" : ", plus the right count");
    diagnose_comparison(call, got);
    if (got > 0 && got < expected)
        diagnose_low_count(call, got, expected);
}

static int compare_ints(const void *a, const void *b)
{
    int x = *(const int *)a, y = *(const int *)b;
    return (x > y) - (x < y);
}

static const int *sorted_above(LabCall *call, const int *values, int count, int limit)
{
    int *kept = lab_alloc(call, (size_t)count * sizeof *kept);
    size_t length = 0;
    for (int i = 0; i < count; i++)
        if (values[i] > limit)
            kept[length++] = values[i];
    qsort(kept, length, sizeof *kept, compare_ints);
    return kept;
}

// The count is right and the elements are not. Only this path is slow, and it names one of them.
static void fail_elements(LabCall *call, int count)
{
    const int *out = lab_output(call, "d_out");
    int limit = lab_int(call, "limit");
    for (int i = 0; i < count; i++) {
        if (is_garbage(call, out[i])) {
            lab_fail(call, "slot_unfilled", "*d_count is right, but d_out[%d] still holds garbage",
                     i);
            lab_diagnose(call, "slot_unfilled",
                         "Slot %d was counted and never filled. Do two threads write to one slot? "
                         "A slot is a thread's own only if atomicAdd returned it, not if it was "
                         "read from the counter.",
                         i);
            return;
        }
        if (out[i] <= limit) {
            lab_fail(call, "wrong_elements", "d_out[%d] is %d, which is not above the limit", i,
                     out[i]);
            return;
        }
    }
    const int *got = sorted_above(call, out, count, limit);
    const int *expected = sorted_above(call, lab_input(call, "d_in"), call->n, limit);
    int at = 0;
    while (at + 1 < count && got[at] == expected[at])
        at++;
    bool surplus = got[at] < expected[at];
    lab_fail(call, "wrong_elements",
             "*d_count is right, but d_out holds %d %s often than d_in does",
             surplus ? got[at] : expected[at], surplus ? "more" : "less");
}

static void check_selection(LabCall *call)
{
    uint32_t key = (uint32_t)lab_random(call, 0, UINT32_MAX);
    int limit = lab_int(call, "limit"), count = *(const int *)lab_output(call, "d_count");
    Digest expected = digest_above(lab_input(call, "d_in"), call->n, limit, key);
    if (count != expected.count) {
        fail_count(call, count, expected.count);
        return;
    }
    Digest got = digest_above(lab_output(call, "d_out"), count, limit, key);
    if (got.count != count || got.hash != expected.hash)
        fail_elements(call, count);
}

const Lab lab = {
    .version = LAB_VERSION,
    .title = "Atomics",
    .source = "atomics.cu",
    .tasks =
        {
            {
                .name = "tally",
                .summary = "Sum up ints in seven ways, with an atomic for each.",
                .args = {{"d_in", LAB_IN, LAB_I32, "n"},
                         {"n"},
                         {"d_out", LAB_OUT, LAB_I32,
                          .fields = "sum remaining min max and_bits or_bits xor_bits"}},
                .reduces = true,
                .expect = expect_tally,
                .diagnose = diagnose_tally,
                .cases = TALLY_CASES,
                .rules = {{LAB_USES, LAB_ATOMICS, "use atomics"}},
                .hints = {"An atomic combines an element with what the field holds already. What "
                          "does it hold before the first?",
                          "Start each field at the value that its operation ignores: 0 for a sum, "
                          "but not for a minimum or an AND. `remaining` starts at n.",
                          "min starts at INT_MAX, max at INT_MIN and and_bits at ~0u. Pass min and "
                          "max as int pointers, and call atomicSub only for a negative element."},
            },
            {
                .name = "chain",
                .summary = "Build a linked list for each bucket, with atomicExch.",
                .args = {{"d_keys", LAB_IN, LAB_I32, "n"},
                         {"n"},
                         {"buckets"},
                         {"d_head", LAB_OUT, LAB_I32, "buckets"},
                         {"d_next", LAB_OUT, LAB_I32, "n"}},
                .shape = choose_buckets,
                .refuse = refuse_buckets,
                .range = range_of_keys,
                .check = check_lists,
                .cases = CHAIN_CASES,
                .rules = {{LAB_USES, LAB_ATOMIC_EXCH, "use atomicExch"}},
                .hints =
                    {"To put an index at the front of a list, you read the head and replace it. "
                     "What if two threads read the same head?",
                     "atomicExch reads and replaces in one step, so no two threads get the same "
                     "old head.",
                     "Set all `buckets` heads to -1, with a memset of 0xff. Then d_next[i] is what "
                     "atomicExch returns when it stores i in the head of bucket d_keys[i]."},
            },
            {
                .name = "claim",
                .summary = "Give each seat to exactly one person, with atomicCAS.",
                .args = {{"d_wanted", LAB_IN, LAB_I32, "n"},
                         {"n"},
                         {"seats"},
                         {"d_owner", LAB_OUT, LAB_I32, "seats"},
                         {"d_won", LAB_OUT, LAB_I32, "n"}},
                .shape = choose_seats,
                .refuse = refuse_seats,
                .range = range_of_seats,
                .check = check_seats,
                .cases = CLAIM_CASES,
                .rules = {{LAB_USES, LAB_ATOMIC_CAS, "use atomicCAS"}},
                .hints = {"Two people can both see that a seat is free before either takes it.",
                          "atomicCAS tests and stores in one step. It returns the old value, "
                          "whether it stored or not.",
                          "Set all `seats` owners to -1. Person i swaps -1 for i, and has won if "
                          "-1 comes back. Store d_won[i] either way."},
            },
            {
                .name = "select_above",
                .summary = "Copy the elements above a limit, with few atomics on global memory.",
                .args = {{"d_in", LAB_IN, LAB_I32, "n"},
                         {"n"},
                         {"limit"},
                         {"d_out", LAB_OUT, LAB_I32, "n"},
                         {"d_count", LAB_OUT, LAB_I32},
                         {"d_scratch", LAB_SCRATCH}},
                .shape = choose_limit,
                .prepare = single_out_spot,
                .check = check_selection,
                .cases = SELECT_CASES,
                .timed = {{&LAB_RANDOM, .n = 1 << 24}},
                .written_share = 0.5,
                .hints = {"atomicAdd(d_count, 1) returns a number that no other thread gets. Use "
                          "it as the slot.",
                          "Every block queues for that one counter. Let a block fill a list in "
                          "shared memory, with a counter of its own.",
                          "Thread 0 clears the shared length; barrier; each thread loops over the "
                          "block's TILE_ELEMENTS and appends to the list; barrier; all call "
                          "block_append."},
            },
        },
};
