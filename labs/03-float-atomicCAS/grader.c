// Lab 03: the cases, checks and diagnoses of each task.
#include "float_atomics.h"
#include "lab.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { INTO_MAX_N = 4096, QUIET_NAN = 0x7FC00000 };

static uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static float float_of(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// Floats that count as equal have the same key.
static uint32_t key_of(float value)
{
    return isnan(value) ? QUIET_NAN : value == 0 ? 0 : bits_of(value);
}

static bool same(float a, float b)
{
    return key_of(a) == key_of(b);
}

// ---- Inputs

// Small enough to read in a report. The patterns below supply the other floats.
static LabRange readable_floats(const LabCall *call)
{
    (void)call;
    return (LabRange){-1000, 1000};
}

// Defines a pattern whose element i is `value`, an expression of 32 random bits, `noise`.
#define FLOAT_PATTERN(CONSTANT, name, value)                                                       \
    static void fill_##CONSTANT(LabCall *call, void *values, size_t count, LabType type,           \
                                LabRange range)                                                    \
    {                                                                                              \
        (void)type, (void)range;                                                                   \
        uint32_t key = (uint32_t)lab_random(call, 0, UINT32_MAX);                                  \
        for (size_t i = 0; i < count; i++) {                                                       \
            uint32_t noise = lab_noise(key, i);                                                    \
            (void)noise;                                                                           \
            ((float *)values)[i] = (value);                                                        \
        }                                                                                          \
    }                                                                                              \
    static const LabPattern CONSTANT = {name, fill_##CONSTANT}

// Of either sign, and with any payload.
static float some_nan(uint32_t noise)
{
    return float_of(noise | QUIET_NAN);
}

static float some_number(uint32_t noise)
{
    return (float)(noise >> 8) / 8192 - 1024;
}

static const float SPECIAL_VALUES[] = {INFINITY, -INFINITY,     FLT_MAX, -FLT_MAX,
                                       FLT_MIN,  -FLT_TRUE_MIN, 0.0f,    -0.0f};

FLOAT_PATTERN(ANY_BITS, "any bits", isnan(float_of(noise)) ? some_nan(noise) : float_of(noise));
FLOAT_PATTERN(SPECIALS, "special values", SPECIAL_VALUES[noise % 8]);
FLOAT_PATTERN(ZEROS, "both zeros", noise % 2 ? 0.0f : -0.0f);
FLOAT_PATTERN(SUBNORMALS, "subnormals", float_of(noise & 0x8000FFFF));
FLOAT_PATTERN(FRACTIONS, "from 3 to 4", 3 + (float)(noise % 1000) / 1000);
FLOAT_PATTERN(PLUS_INFINITY, "all infinity", INFINITY);
FLOAT_PATTERN(MINUS_INFINITY, "all minus infinity", -INFINITY);
FLOAT_PATTERN(NANS, "all NaN", some_nan(noise));
FLOAT_PATTERN(EVEN_NANS, "NaNs at even places", i % 2 ? some_number(noise) : some_nan(noise));
FLOAT_PATTERN(ODD_NANS, "NaNs at odd places", i % 2 ? some_nan(noise) : some_number(noise));
FLOAT_PATTERN(ONE_NUMBER, "one number among NaNs",
              i == count / 2 ? some_number(noise) : some_nan(noise));

// Defines a pattern that fills d_in as `base` does, and also gives the cell its starting value.
#define START_PATTERN(CONSTANT, name, base, start)                                                 \
    static void fill_##CONSTANT(LabCall *call, void *values, size_t count, LabType type,           \
                                LabRange range)                                                    \
    {                                                                                              \
        base.fill(call, values, count, type, range);                                               \
        *(float *)lab_input(call, "d_cell") = (start);                                             \
    }                                                                                              \
    static const LabPattern CONSTANT = {name, fill_##CONSTANT}

START_PATTERN(FROM_NAN, "random, the cell NaN", LAB_RANDOM, NAN);
START_PATTERN(ONLY_NANS, "all NaN, the cell too", NANS, -NAN);
START_PATTERN(FROM_ABOVE, "random, the cell above all", LAB_RANDOM, 5000);
START_PATTERN(FROM_BELOW, "random, the cell below all", LAB_RANDOM, -5000);
START_PATTERN(FROM_FRACTION, "from 3 to 4, the cell too", FRACTIONS, 3.5f);
START_PATTERN(FROM_ZERO, "both zeros, the cell -0", ZEROS, -0.0f);
START_PATTERN(FROM_SUBNORMAL, "subnormals, the cell too", SUBNORMALS, FLT_TRUE_MIN);

// A typed input starts from the value that changes nothing. Otherwise the engine's +0 is replaced,
// unless a pattern has done so.
static void start_cell(LabCall *call, float neutral, float usual)
{
    float *cell = lab_input(call, "d_cell");
    if (bits_of(*cell) == 0)
        *cell = call->typed ? neutral : usual;
}

// A value that every number of the input beats, so that no case passes without an update.
// `sign` is -1 for one below them all, and 1 for one above.
static float beyond_input(const LabCall *call, float sign)
{
    const float *in = lab_input(call, "d_in");
    float outermost = -INFINITY;
    for (int i = 0; i < call->n; i++)
        outermost = fmaxf(outermost, sign * in[i]);
    return sign * (isinf(outermost) ? INFINITY : outermost + fabsf(outermost) / 2 + 1);
}

static void prepare_max(LabCall *call)
{
    start_cell(call, -INFINITY, beyond_input(call, -1));
}

static void prepare_min(LabCall *call)
{
    start_cell(call, INFINITY, beyond_input(call, 1));
}

static void prepare_add(LabCall *call)
{
    start_cell(call, 0, (float)lab_random(call, 10, 99));
}

static const char *accept_any_floats(const LabCall *call)
{
    (void)call;
    return NULL;
}

// A group reports one mistake, and most mistakes also mishandle NaNs. So the first two cases, which
// show casts and compared bits for what they are, lie in groups that have no NaN.
static const LabCase INTO_CASES[] = {
    {&FROM_FRACTION, .n = 128, .group = LAB_ONE_BLOCK},
    {&LAB_NEGATIVE, .n = 512, .group = LAB_MANY_BLOCKS},
    {&FROM_NAN, .n = 1},
    {&FROM_NAN, .n = 300},
    {&ONLY_NANS, .n = 33},
    {&EVEN_NANS, .n = 1},
    {&EVEN_NANS, .n = 301},
    {&ODD_NANS, .n = 300},
    {&FROM_ABOVE, .n = 100},
    {&FROM_BELOW, .n = 100},
    {&FROM_ZERO, .n = 100},
    {&FROM_SUBNORMAL, .n = 100},
    {&ANY_BITS, .n = 500},
    {&SPECIALS, .n = 100},
    {&PLUS_INFINITY, .n = 3},
    {&MINUS_INFINITY, .n = 3},
    {0},
};

// ---- What an update does to the cell, rightly or by a known mistake

typedef enum { MAX, MIN, ADD } Operation;
typedef float Update(Operation operation, float cell, float value);

static float as_specified(Operation operation, float cell, float value)
{
    if (operation == ADD)
        return cell + value;
    // Not fmaxf, which in C treats a signalling NaN apart: `cell` may be any garbage.
    return isnan(cell) || (operation == MAX ? value > cell : value < cell) ? value : cell;
}

static float keeping_nan(Operation operation, float cell, float value)
{
    return isnan(cell) ? cell : as_specified(operation, cell, value);
}

static float storing_nan(Operation operation, float cell, float value)
{
    return isnan(value) ? value : as_specified(operation, cell, value);
}

// The update that compares two stand-ins for the floats. A sum compares nothing.
static float ranked(Operation operation, float cell, float value, double cell_rank, double rank)
{
    if (operation == ADD)
        return cell + value;
    return (operation == MAX ? rank > cell_rank : rank < cell_rank) ? value : cell;
}

static float by_signed_bits(Operation operation, float cell, float value)
{
    return ranked(operation, cell, value, (int32_t)bits_of(cell), (int32_t)bits_of(value));
}

static float by_unsigned_bits(Operation operation, float cell, float value)
{
    return ranked(operation, cell, value, bits_of(cell), bits_of(value));
}

static float by_whole_part(Operation operation, float cell, float value)
{
    return ranked(operation, cell, value, truncf(cell), truncf(value));
}

static float storing_an_int(Operation operation, float cell, float value)
{
    double result = as_specified(operation, cell, value);
    return float_of(isnan(result) ? 0
                                  : (uint32_t)(int32_t)fmin(fmax(result, INT32_MIN), INT32_MAX));
}

static float doing_nothing(Operation operation, float cell, float value)
{
    (void)operation, (void)value;
    return cell;
}

// ---- Whether the old values fit a serial order
//
// Update i is an edge from d_old[i] to what it makes of that. An order exists exactly when the
// edges form one trail from the cell's first value to its last: each value is left as often as it
// is reached, and every edge is connected to the first value.

typedef struct {
    uint32_t key;      // first, so that compare_keys takes a node for a key
    int reached, left; // by edges that change the value; the first value is reached once more
    int parent;        // towards the node that stands for all those connected to this one
} Node;

typedef struct {
    Node *nodes; // sorted by key
    size_t count;
} Graph;

typedef enum { FITS, NEVER_HELD, REPLACED_TWICE, APART, WRONG_END } FlawKind;

typedef struct {
    FlawKind kind;
    int index; // of the old value that shows it
    Node node; // that value's; for WRONG_END, that of the value where the trail ends
} Flaw;

static int compare_keys(const void *a, const void *b)
{
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

static Node *node_of(Graph graph, float value)
{
    uint32_t key = key_of(value);
    return bsearch(&key, graph.nodes, graph.count, sizeof(Node), compare_keys);
}

static int root_of(Graph graph, const Node *node)
{
    int at = node->parent;
    while (graph.nodes[at].parent != at) {
        graph.nodes[at].parent = graph.nodes[graph.nodes[at].parent].parent;
        at = graph.nodes[at].parent;
    }
    return at;
}

static Graph graph_of(const LabCall *call, Operation operation, Update *update)
{
    const float *in = lab_input(call, "d_in"), *old = lab_output(call, "d_old");
    float first = *(const float *)lab_input(call, "d_cell");
    size_t n = (size_t)call->n;
    uint32_t *keys = lab_alloc(call, (2 * n + 1) * sizeof *keys);
    for (size_t i = 0; i < n; i++) {
        keys[2 * i] = key_of(old[i]);
        keys[2 * i + 1] = key_of(update(operation, old[i], in[i]));
    }
    keys[2 * n] = key_of(first);
    qsort(keys, 2 * n + 1, sizeof *keys, compare_keys);

    Graph graph = {lab_alloc(call, (2 * n + 1) * sizeof(Node)), 0};
    for (size_t i = 0; i <= 2 * n; i++)
        if (i == 0 || keys[i] != keys[i - 1]) {
            graph.nodes[graph.count] = (Node){.key = keys[i], .parent = (int)graph.count};
            graph.count++;
        }
    node_of(graph, first)->reached++;
    for (size_t i = 0; i < n; i++) {
        Node *from = node_of(graph, old[i]), *to = node_of(graph, update(operation, old[i], in[i]));
        from->left += from != to;
        to->reached += from != to;
        int joined = root_of(graph, to);
        graph.nodes[root_of(graph, from)].parent = joined;
    }
    return graph;
}

static Flaw find_flaw(const LabCall *call, Operation operation, Update *update)
{
    const float *old = lab_output(call, "d_old");
    Graph graph = graph_of(call, operation, update);
    int start = root_of(graph, node_of(graph, *(const float *)lab_input(call, "d_cell")));
    for (FlawKind kind = NEVER_HELD; kind <= APART; kind++)
        for (int i = 0; i < call->n; i++) {
            Node *node = node_of(graph, old[i]);
            if (kind == NEVER_HELD       ? node->reached == 0
                : kind == REPLACED_TWICE ? node->left > node->reached
                                         : root_of(graph, node) != start)
                return (Flaw){kind, i, *node};
        }
    // Values are reached once more than they are left, in all, so by now just one has the surplus.
    const Node *end = graph.nodes;
    while (end->reached == end->left)
        end++;
    bool ends_there = end->key == key_of(*(const float *)lab_output(call, "d_cell"));
    return (Flaw){ends_there ? FITS : WRONG_END, 0, *end};
}

// ---- max_into, min_into and add_into

static void diagnose_unwritten(LabCall *call, Flaw flaw)
{
    if (flaw.kind == NEVER_HELD && flaw.node.key == call->garbage)
        lab_diagnose(call, "never_written",
                     "d_old[%d] still holds the garbage that it started with. Does every element "
                     "get a thread, which stores its old value?",
                     flaw.index);
}

static void diagnose_other_update(LabCall *call, Operation operation)
{
    static const char BITS[] =
        "The outputs fit a comparison of the floats' bits as integers. What does that make of -1 "
        "and -2? Compare floats, and use bits only for the swap.";
    static const struct {
        Update *update;
        const char *concept, *text;
    } MISTAKES[] = {
        {keeping_nan, "nan_not_ignored",
         "The outputs fit a cell that never gives up a NaN. Do you compare with < or >? Both are "
         "false for a NaN, where fminf and fmaxf give the number."},
        {storing_nan, "nan_not_ignored",
         "The outputs fit a cell in which a NaN replaces a number. Do you compare with < or >? "
         "Both are false for a NaN, where fminf and fmaxf give the number."},
        {by_signed_bits, "bits_compared", BITS},
        {by_whole_part, "converted_by_value",
         "The outputs fit a comparison that drops the fractions. Is a float cast to an int? "
         "(int)3.66f and (int)3.91f are both 3."},
        {storing_an_int, "converted_by_value",
         "The outputs fit a cell that is given each result as an int. Is there a cast, which "
         "converts the value, where __float_as_int would keep the bits?"},
        {doing_nothing, "cell_unchanged",
         "The cell and every old value are still the starting value. Is the comparison the right "
         "way round, and does atomicCAS expect the cell's own bits?"},
        {by_unsigned_bits, "bits_compared", BITS},
    };
    for (size_t i = 0; i < sizeof MISTAKES / sizeof *MISTAKES; i++)
        if (find_flaw(call, operation, MISTAKES[i].update).kind == FITS) {
            lab_diagnose(call, MISTAKES[i].concept, "%s", MISTAKES[i].text);
            return;
        }
}

// Whether d_old[i] is what update i makes of the first value, or of another of the old values.
static bool includes_own_element(const LabCall *call, Operation operation, int i)
{
    const float *in = lab_input(call, "d_in"), *old = lab_output(call, "d_old");
    float first = *(const float *)lab_input(call, "d_cell");
    for (int j = 0; j < call->n; j++)
        if (same(old[i], as_specified(operation, j == i ? first : old[j], in[i])))
            return true;
    return false;
}

static void diagnose_new_values(LabCall *call, Operation operation)
{
    const float *old = lab_output(call, "d_old");
    bool holds_last = false;
    for (int i = 0; i < call->n; i++) {
        if (!includes_own_element(call, operation, i))
            return;
        holds_last |= same(old[i], *(const float *)lab_output(call, "d_cell"));
    }
    if (holds_last)
        lab_diagnose(call, "new_value_returned",
                     "Every d_old[i] is a value that the cell could hold after d_in[i] is applied. "
                     "Does your function return what it stored, instead of what it replaced?");
}

static void report_flaw(LabCall *call, Flaw flaw)
{
    double value = float_of(flaw.node.key);
    if (flaw.kind == NEVER_HELD) {
        lab_fail(call, "impossible_old_value",
                 "d_old[%d] is %.9g, but the cell did not start with that, and no update makes it "
                 "from another old value",
                 flaw.index, value);
    } else if (flaw.kind == REPLACED_TWICE) {
        lab_fail(call, "lost_update",
                 "%d updates each report that they replaced %.9g, and only %d can have",
                 flaw.node.left, value, flaw.node.reached);
        lab_diagnose(call, "lost_update",
                     "Several threads built on the same value of the cell. When another thread "
                     "gets in between your read and your swap, do you notice, start again from its "
                     "value, and return that?");
    } else if (flaw.kind == APART) {
        lab_fail(
            call, "no_serial_order",
            "d_old[%d] is %.9g, but no chain of the updates leads there from the starting value",
            flaw.index, value);
    } else {
        lab_fail(call, "wrong_final_value",
                 "*d_cell is %.9g, but the old values fit an order that ends with %.9g",
                 *(const float *)lab_output(call, "d_cell"), value);
    }
}

static void check_into(LabCall *call, Operation operation)
{
    Flaw flaw = find_flaw(call, operation, as_specified);
    if (flaw.kind == FITS)
        return;
    diagnose_unwritten(call, flaw);
    diagnose_other_update(call, operation);
    diagnose_new_values(call, operation);
    report_flaw(call, flaw);
}

static void check_max(LabCall *call)
{
    check_into(call, MAX);
}

static void check_min(LabCall *call)
{
    check_into(call, MIN);
}

static void check_add(LabCall *call)
{
    check_into(call, ADD);
}

// ---- float_range

// The ends of 2^24 random floats hardly vary with the seed. These two do, in value and in place.
static void fill_outliers(LabCall *call, void *values, size_t count, LabType type, LabRange range)
{
    LAB_RANDOM.fill(call, values, count, type, range);
    for (int sign = -1; sign <= 1; sign += 2) {
        long long place = lab_random(call, 0, (long long)count - 1);
        ((float *)values)[place] = (float)(sign * lab_random(call, 1 << 20, 1 << 23)) / 1024;
    }
}

static const LabPattern OUTLIERS = {"random with two outliers", fill_outliers};

static const char *refuse_only_nans(const LabCall *call)
{
    const float *in = lab_input(call, "d_in");
    for (int i = 0; i < call->n; i++)
        if (!isnan(in[i]))
            return NULL;
    return "at least one element must be a number";
}

static void expect_range(LabCall *call)
{
    const float *in = lab_input(call, "d_in");
    float low = INFINITY, high = -INFINITY;
    for (int i = 0; i < call->n; i++) {
        low = in[i] < low ? in[i] : low;
        high = in[i] > high ? in[i] : high;
    }
    *(float *)lab_expected(call, "d_min") = low;
    *(float *)lab_expected(call, "d_max") = high;
}

static void diagnose_end(LabCall *call, const char *name, Operation operation)
{
    const float *in = lab_input(call, "d_in");
    float got = *(const float *)lab_output(call, name),
          expected = *(float *)lab_expected(call, name);
    if (same(got, expected))
        return;
    float by_bits = in[0];
    bool in_input = false;
    for (int i = 0; i < call->n; i++) {
        by_bits = by_signed_bits(operation, by_bits, in[i]);
        in_input |= same(got, in[i]);
    }
    if (isnan(got))
        lab_diagnose(call, "nan_not_ignored",
                     "*%s is a NaN. Can a NaN get into a running value and stay? < and > are false "
                     "for it, where fminf and fmaxf give the number.",
                     name);
    else if (!in_input && same(got, as_specified(operation, got, expected)))
        lab_diagnose(call, "wrong_start",
                     "*%s is no element of the input, and lies beyond them all. Is it a starting "
                     "value? Only an infinity loses to every float.",
                     name);
    else if (same(got, by_bits))
        lab_diagnose(call, "bits_compared",
                     "*%s is the element that wins if bits are compared as ints. What does that "
                     "make of -1 and -2?",
                     name);
}

static void diagnose_range(LabCall *call)
{
    if (same(*(const float *)lab_output(call, "d_min"), *(float *)lab_expected(call, "d_max")) &&
        same(*(const float *)lab_output(call, "d_max"), *(float *)lab_expected(call, "d_min")))
        lab_diagnose(call, "swapped", "Each output holds the other's answer. Are they swapped?");
    diagnose_end(call, "d_min", MIN);
    diagnose_end(call, "d_max", MAX);
}

static const LabCase RANGE_CASES[] = {
    {&EVEN_NANS, .n = 3},      {&EVEN_NANS, .n = 2501},
    {&ODD_NANS, .n = 2},       {&ODD_NANS, .n = 2500},
    {&ONE_NUMBER, .n = 3001},  {&ONE_NUMBER, .n = 1100003},
    {&PLUS_INFINITY, .n = 35}, {&MINUS_INFINITY, .n = 35},
    {&ANY_BITS, .n = 3001},    {&SPECIALS, .n = 100},
    {&ZEROS, .n = 1300},       {&SUBNORMALS, .n = 1300},
    {&FRACTIONS, .n = 1300},   {0},
};

// What the first three tasks share. Adding by CAS takes about n^2 attempts, and so does a rising
// maximum, so the simulator gets only the smaller cases.
#define INTO_TASK                                                                                  \
    .args = {{"d_in", LAB_IN, LAB_F32, "n"},                                                       \
             {"n"},                                                                                \
             {"d_cell", LAB_INOUT, LAB_F32},                                                       \
             {"d_old", LAB_OUT, LAB_F32, "n"}},                                                    \
    .max_n = INTO_MAX_N, .rule_n = 1024, .race_max_n = 513, .sim_max_n = 1301,                     \
    .range = readable_floats, .refuse_input = accept_any_floats, .cases = INTO_CASES,              \
    .rules = {{LAB_AVOIDS, LAB_ATOMIC_EXCH | LAB_ATOMIC_ARITHMETIC | LAB_LIBRARY_ATOMICS,          \
               "use no atomic update but its own call of atomicCAS"},                              \
              {LAB_USES, LAB_ATOMIC_CAS, "use atomicCAS"}}

const Lab lab = {
    .version = LAB_VERSION,
    .title = "Float atomics from atomicCAS",
    .source = "float_atomics.cu",
    .tasks =
        {
            {
                .name = "max_into",
                .summary = "Build an atomic maximum of floats from atomicCAS.",
                INTO_TASK,
                .prepare = prepare_max,
                .check = check_max,
                .hints = {"Between your read and your swap, another thread may change the cell. "
                          "How does the result of atomicCAS tell you?",
                          "Keep the cell's contents in an int. Turn it into a float only to call "
                          "fmaxf, and never by a cast.",
                          "Loop: found = atomicCAS(bits, guess, the bits of the maximum). If found "
                          "equals guess, return it as a float; if not, it is your next guess."},
            },
            {
                .name = "min_into",
                .summary = "Build an atomic minimum of floats from atomicCAS.",
                INTO_TASK,
                .prepare = prepare_min,
                .check = check_min,
                .hints = {"Which part of your loop for the maximum knows that it is a maximum?",
                          "If the cell holds a NaN, value < cell is false, yet the number must "
                          "replace the NaN.",
                          "Compute fminf of the guess and the value. If its bits are those of the "
                          "guess, return at once; otherwise swap and retry as before."},
            },
            {
                .name = "add_into",
                .summary = "Build an atomic sum of floats from atomicCAS.",
                INTO_TASK,
                .prepare = prepare_add,
                .check = check_add,
                .hints =
                    {"After a failed swap, is the sum that you offered still the right one?",
                     "A NaN is not equal to itself. What does your loop's condition do with one?",
                     "Add inside the loop, from the newest guess. Leave when the int that "
                     "atomicCAS returns equals the int that you expected, and return that as a "
                     "float."},
            },
            {
                .name = "float_range",
                .summary = "Find the least and the greatest float with few atomics.",
                .args = {{"d_in", LAB_IN, LAB_F32, "n"},
                         {"n"},
                         {"d_min", LAB_OUT, LAB_F32},
                         {"d_max", LAB_OUT, LAB_F32},
                         {"d_scratch", LAB_SCRATCH}},
                .reduces = true,
                .range = readable_floats,
                .refuse_input = refuse_only_nans,
                .expect = expect_range,
                .diagnose = diagnose_range,
                .cases = RANGE_CASES,
                .timed = {{&OUTLIERS, .n = 1 << 24}},
                .hints = {"The baseline sends every element to the same two addresses. How many of "
                          "those visits change anything?",
                          "Start from INFINITY and -INFINITY. FLT_MIN is positive, and FLT_MAX is "
                          "not the greatest float.",
                          "Each thread strides over the input with fminf and fmaxf in registers. "
                          "After block_range, thread 0 makes the block's only two atomic updates."},
            },
        },
};
