// Tests lab 08's grader.c on outputs made in plain C.
#include "../../labs/08-minmax-topk/grader.c"
#include "support/attempt.h"

#include <limits.h>

// ---- Right answers, by other methods than the grader's

static void solve_extremes(LabCall *call)
{
    const int *in = lab_input(call, "d_in");
    int low = INT_MAX, high = INT_MIN;
    for (int i = 0; i < call->n; i++) {
        if (in[i] < low)
            low = in[i];
        if (in[i] > high)
            high = in[i];
    }
    *attempt_output("d_min") = low;
    *attempt_output("d_max") = high;
}

static void solve_index(LabCall *call)
{
    const int *in = lab_input(call, "d_in");
    int best = call->n - 1;
    for (int i = best; i >= 0; i--)
        if (in[i] >= in[best])
            best = i;
    *attempt_output("d_index") = best;
}

// A pass for each different value, from the largest down.
static void solve_top(LabCall *call)
{
    const int *in = lab_input(call, "d_in");
    int *top = attempt_output("d_top"), k = lab_int(call, "k");
    for (int filled = 0; filled < k;) {
        long long ceiling = filled ? top[filled - 1] : LLONG_MAX;
        int next = INT_MIN, copies = 0;
        for (int i = 0; i < call->n; i++)
            if (in[i] >= next && in[i] < ceiling) {
                copies = in[i] == next ? copies + 1 : 1;
                next = in[i];
            }
        assert_true(copies > 0);
        while (copies-- > 0 && filled < k)
            top[filled++] = next;
    }
}

static void every_case_passes_a_right_answer(void **state)
{
    attempt_every_case(&lab, "min_max", solve_extremes);
    attempt_every_case(&lab, "arg_max", solve_index);
    attempt_every_case(&lab, "top_k", solve_top);
}

// ---- Wrong answers. Each helper returns the concept that an output gets.

static const char *extremes_get(LabCase spec, int low, int high)
{
    attempt_begin(&lab, "min_max", spec);
    *attempt_output("d_min") = low;
    *attempt_output("d_max") = high;
    return attempt_verdict().concept;
}

static const char *index_gets(LabCase spec, int index)
{
    attempt_begin(&lab, "arg_max", spec);
    *attempt_output("d_index") = index;
    return attempt_verdict().concept;
}

static const char *list_gets(const char *input, const char *output)
{
    Strings values = text_split(pool, output, " ");
    const char *args = pool_format(pool, "k=%zu", values.count);
    attempt_begin(&lab, "top_k", (LabCase){.input = input, .args = args});
    for (size_t i = 0; i < values.count; i++)
        attempt_output("d_top")[i] = atoi(values.at[i]);
    return attempt_verdict().concept;
}

static LabCase typed(const char *input)
{
    return (LabCase){.input = input};
}

LAB_PATTERN_OF(INDICES, "indices", int, (int)i);
static const LabCase TO_999 = {&INDICES, .n = 1000};

static void wrong_extremes_are_named(void **state)
{
    assert_string_equal(extremes_get(typed("-1"), -1, 0), "wrong_start");
    assert_string_equal(extremes_get(typed("3 5"), 0, 5), "wrong_start");
    assert_string_equal(extremes_get(typed("1000000"), 999999, 1000000), "wrong_start");
    assert_string_equal(extremes_get(typed("3 5"), -1, 5), "memset_sentinel");
    assert_string_equal(extremes_get(typed("2147483647"), 0x7f7f7f7f, INT_MAX), "memset_sentinel");
    assert_string_equal(extremes_get(typed("-2147483648"), INT_MIN, (int)0x80808080),
                        "memset_sentinel");
    assert_string_equal(extremes_get(typed("3 5"), 5, 3), "swapped");
    assert_string_equal(extremes_get(typed("2147483647"), INT_MAX, INT_MIN), "nothing_seen");
    assert_string_equal(extremes_get(typed("-7 -1 1 7"), 1, -1), "compared_unsigned");
    assert_string_equal(extremes_get(TO_999, 256, 511), "one_block_result");
    assert_string_equal(extremes_get(TO_999, 0, 998), "tail_dropped");
    assert_string_equal(extremes_get(typed("1 5 9 3"), 3, 5), UNDIAGNOSED);
}

static void wrong_indices_are_named(void **state)
{
    assert_string_equal(index_gets(typed("4 9 2 9"), 1), "right");
    assert_string_equal(index_gets(typed("4 9 2 9"), 3), "later_tie");
    assert_string_equal(index_gets(typed("4 9 2 9"), 9), "value_not_index");
    assert_string_equal(index_gets(typed("4 9 2 9"), 2), "not_the_maximum");
    assert_string_equal(index_gets(typed("-2 -1"), 0), "wrong_start");
    assert_string_equal(index_gets(typed("-2147483648"), -1), "wrong_start");
    assert_string_equal(index_gets(TO_999, 999 % 256), "index_within_block");
    assert_string_equal(index_gets(TO_999, 767), "one_block_result");
    assert_contains(attempt_verdict().advice, "elements 512 to 767");
    const int outside[] = {INT_MIN, -1, 1000, INT_MAX};
    for (size_t i = 0; i < COUNT_OF(outside); i++)
        assert_string_equal(index_gets(TO_999, outside[i]), "index_out_of_range");
}

static void wrong_lists_are_named(void **state)
{
    assert_string_equal(list_gets("4 9 2 9 4", "9 9 4"), "right");
    assert_string_equal(list_gets("4 9 2 9 4", "4 9 9"), "not_descending");
    assert_string_equal(list_gets("4 9 2 9 4", "9 4 2"), "duplicates_dropped");
    assert_string_equal(list_gets("7 7", "7 -2147483648"), "duplicates_dropped");
    assert_string_equal(list_gets("4 9 2 9 4", "9 4 4"), "ties_at_threshold");
    assert_string_equal(list_gets("5 5 5 5 9", "5 5"), "ties_at_threshold");
    assert_string_equal(list_gets("1 2", "2 2"), "counted_twice");
    assert_string_equal(list_gets("1 2", "1 1"), "counted_twice");
    assert_string_equal(list_gets("-5 -3", "0 0"), "wrong_start");
    assert_string_equal(list_gets("-5 -3", "-1 -3"), "wrong_start");
    assert_string_equal(list_gets("1 2", "2 77"), "not_in_input");
    assert_string_equal(list_gets("1 2", "2 -2147483648"), "candidates_lost");
    assert_string_equal(list_gets("9 8 1 7 3 2", "9 8 2"), "candidates_lost");
    assert_contains(attempt_verdict().advice, "holds 7 is missing");
    assert_string_equal(list_gets("7 7 7", "7 7 -2147483648"), "candidates_lost");
    assert_string_equal(list_gets("1 2 3 4 5", "4 3"), "tail_dropped");
    assert_string_equal(list_gets("1 9 3 4 5", "5 1"), UNDIAGNOSED);
}

// ---- Cases

static void the_patterns_hold_what_they_are_for(void **state)
{
    LabCall *call = attempt_begin(&lab, "arg_max", (LabCase){&PLATEAU, .n = 4096});
    const int *in = lab_input(call, "d_in");
    assert_int_equal(lab_expected_int(call, "d_index"), 1023);
    assert_int_equal(count_of(in, 4096, in[1023]), 4096 - 1023);

    call = attempt_begin(&lab, "top_k", (LabCase){&TIES, 4096, "k=10"});
    const int *top = lab_expected(call, "d_top");
    assert_true(top[0] > top[9]);
    assert_true(count_of(lab_input(call, "d_in"), 4096, top[9]) > 900);

    call = attempt_begin(&lab, "top_k", (LabCase){&STRIDED, 1 << 15, "k=32"});
    in = lab_input(call, "d_in");
    for (int i = 0; i < call->n; i++)
        assert_int_equal(count_of(lab_expected(call, "d_top"), MAX_K, in[i]), i % 1024 == 0);
}

static void timed_answers_differ_between_seeds(void **state)
{
    for (int i = 0; i < LAB_MAX_TIMED; i++) {
        LabCase spec = lab.tasks[2].timed[i];
        int first[CLASSIC_K];
        memcpy(first, lab_expected(attempt_begin(&lab, "top_k", spec), "d_top"), sizeof first);
        assert_memory_not_equal(first, lab_expected(attempt_begin(&lab, "top_k", spec), "d_top"),
                                sizeof first);
    }
}

static void a_typed_k_is_held_to_the_contract(void **state)
{
    assert_null(attempt_refusal(&lab, "top_k", "1 2 3", NULL));
    assert_null(attempt_refusal(&lab, "top_k", "1 2 3", "k=3"));
    assert_contains(attempt_refusal(&lab, "top_k", "1 2 3", "k=4"), "at most n");
    assert_contains(attempt_refusal(&lab, "top_k", "1 2 3", "k=0"), "from 1 to 32");
    const char *forty = "1";
    for (int i = 1; i < 40; i++)
        forty = pool_format(pool, "%s %d", forty, i);
    assert_null(attempt_refusal(&lab, "top_k", forty, "k=32"));
    assert_contains(attempt_refusal(&lab, "top_k", forty, "k=33"), "from 1 to 32");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_case_passes_a_right_answer),
        cmocka_unit_test(wrong_extremes_are_named),
        cmocka_unit_test(wrong_indices_are_named),
        cmocka_unit_test(wrong_lists_are_named),
        cmocka_unit_test(the_patterns_hold_what_they_are_for),
        cmocka_unit_test(timed_answers_differ_between_seeds),
        cmocka_unit_test(a_typed_k_is_held_to_the_contract),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
