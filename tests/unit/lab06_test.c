// Tests lab 06's grader.c on outputs made in plain C.
#include "../../labs/06-histogram/grader.c"
#include "support/attempt.h"

static const char ATOMIC[] = "histogram_atomic", PRIVATE[] = "histogram_private";
static const char BY_KEY[] = "histogram_by_key", FAST[] = "histogram_fast";

static int *emptied_bins(int count)
{
    return memset(attempt_output("d_bins"), 0, (size_t)count * sizeof(int));
}

// Counts the elements from `from` up to but not including `to`.
static int *count_between(const LabCall *call, int from, int to, int bin_count)
{
    const unsigned char *in = lab_input(call, "d_in");
    int *bins = emptied_bins(bin_count);
    for (int i = from; i < to; i++)
        bins[in[i] * bin_count / BYTE_BINS]++;
    return bins;
}

static void solve_bytes(LabCall *call)
{
    count_between(call, 0, call->n, BYTE_BINS);
}

static void solve_coarse(LabCall *call)
{
    count_between(call, 0, call->n, COARSE_BINS);
}

static void solve_keys(LabCall *call)
{
    const uint16_t *in = lab_input(call, "d_in");
    int *bins = emptied_bins(KEY_BINS);
    for (int i = 0; i < call->n; i++)
        bins[in[i]]++;
}

// Begins an attempt with the right answer in its bins, for the test to spoil.
static int *solved(const char *task, void (*solve)(LabCall *call), LabCase spec)
{
    solve(attempt_begin(&lab, task, spec));
    assert_verdict("right");
    return attempt_output("d_bins");
}

static void every_case_passes_a_right_answer(void **state)
{
    attempt_every_case(&lab, ATOMIC, solve_bytes);
    attempt_every_case(&lab, PRIVATE, solve_coarse);
    attempt_every_case(&lab, BY_KEY, solve_keys);
    attempt_every_case(&lab, FAST, solve_bytes);
}

static void the_timed_patterns_are_what_they_say(void **state)
{
    const int *bins = solved(FAST, solve_bytes, (LabCase){&UNIFORM, BYTE_BINS * 1000 + 3});
    for (int bin = 0; bin < BYTE_BINS; bin++)
        assert_in_range(bins[bin], 800, 1200);

    bool seen[BYTE_BINS] = {false};
    int values = 0;
    for (int seed = 0; seed < 20; seed++) {
        LabCall *call = attempt_begin(&lab, FAST, (LabCase){&ONE_VALUE, 1001});
        int value = *(const unsigned char *)lab_input(call, "d_in");
        assert_int_equal(count_between(call, 0, call->n, BYTE_BINS)[value], 1001);
        values += !seen[value];
        seen[value] = true;
    }
    assert_true(values >= 15);
}

static void lost_updates_are_counted(void **state)
{
    solved(FAST, solve_bytes, (LabCase){.input = "7 7 7 9 9 2"})[7] = 1;
    assert_verdict("updates_lost");
    assert_contains(attempt_verdict().advice, "2 of 6");

    solved(PRIVATE, solve_coarse, (LabCase){.input = "7 8 9 200"})[0] = 2;
    assert_verdict("updates_lost");
    assert_lacks(attempt_verdict().advice, "atomic");
}

static void a_lost_duplicate_is_no_dropped_tail(void **state)
{
    solved(ATOMIC, solve_bytes, (LabCase){.input = "3 5 7 3"})[3] = 1;
    assert_verdict("updates_lost");
}

static void parts_of_the_input_are_named(void **state)
{
    count_between(attempt_begin(&lab, FAST, BYTE_CASES[0]), 0, 4, BYTE_BINS);
    assert_verdict("tail_dropped");
    count_between(attempt_begin(&lab, PRIVATE, (LabCase){&LAB_RANDOM, 2048}), 1024, 2048,
                  COARSE_BINS);
    assert_verdict("one_block_result");
}

static void a_narrow_counter_is_named(void **state)
{
    solved(PRIVATE, solve_coarse, (LabCase){&LAB_ONES, 256})[0] = 0;
    assert_verdict("counter_overflow");
    solved(FAST, solve_bytes, (LabCase){&LAB_ONES, 70001})[1] = 70001 % 65536;
    assert_verdict("counter_overflow");
}

static void surplus_counts_are_told_apart(void **state)
{
    const LabCase spec = {.input = "3 5 200"};
    solved(FAST, solve_bytes, spec)[0] += 253;
    assert_verdict("padding_counted");
    solved(BY_KEY, solve_keys, spec)[KEY_BINS - 1] += 1;
    assert_verdict("padding_counted");
    solved(FAST, solve_bytes, spec)[77] += 1;
    assert_verdict("extra_counted");

    int *bins = solved(PRIVATE, solve_coarse, spec);
    bins[200 / 16]--;
    bins[200 % 16]++;
    assert_verdict("wrong_bin");
}

static void wrong_runs_are_told_apart(void **state)
{
    const LabCase spec = {.input = "3 1 3 0"};
    solved(BY_KEY, solve_keys, spec)[3] = 0;
    assert_verdict("last_run_dropped");
    solved(BY_KEY, solve_keys, spec)[3] = 1;
    assert_verdict("runs_cut_short");
    memcpy(solved(BY_KEY, solve_keys, spec), (int[]){0, 0, 0, 1}, 4 * sizeof(int));
    assert_verdict("length_off_by_one");
}

static void garbage_and_empty_bins_get_no_diagnosis(void **state)
{
    const LabCase spec = {.input = "3 5 200"};
    solved(FAST, solve_bytes, spec)[9] = -1;
    assert_verdict(UNDIAGNOSED);
    solved(BY_KEY, solve_keys, spec)[0] = -1;
    assert_verdict(UNDIAGNOSED);

    attempt_begin(&lab, ATOMIC, spec);
    emptied_bins(BYTE_BINS);
    assert_verdict(UNDIAGNOSED);
    attempt_begin(&lab, BY_KEY, (LabCase){.input = "3 3 5"});
    emptied_bins(KEY_BINS);
    assert_verdict(UNDIAGNOSED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_case_passes_a_right_answer),
        cmocka_unit_test(the_timed_patterns_are_what_they_say),
        cmocka_unit_test(lost_updates_are_counted),
        cmocka_unit_test(a_lost_duplicate_is_no_dropped_tail),
        cmocka_unit_test(parts_of_the_input_are_named),
        cmocka_unit_test(a_narrow_counter_is_named),
        cmocka_unit_test(surplus_counts_are_told_apart),
        cmocka_unit_test(wrong_runs_are_told_apart),
        cmocka_unit_test(garbage_and_empty_bins_get_no_diagnosis),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
