// What was written for a release, or by it, must work in every later one. The files are in
// tests/fixtures/released/. If a test here fails, mend the grader, not the files.
#include "base/keyvalue.h"
#include "sim/card.h"
#include "support/sandbox.h"

static int set_up(void **state)
{
    if (sandbox_open(state) != 0)
        return -1;
    run(0, "rm -r labs && cp -R \"$REPOSITORY\"/tests/fixtures/released/* . && "
           "ln -s \"$REPOSITORY/build/lib\" build");
    return 0;
}

static bool is_prose(const char *line)
{
    static const char *const KEYS[] = {"message", "advice", "reason", "replay", "bound"};
    for (size_t i = 0; i < COUNT_OF(KEYS); i++)
        if (text_starts(line, pool_format(pool, "\"%s\":", KEYS[i])))
            return true;
    return false;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

// No order is promised for a task's findings, so they are put in that of their kinds.
static const char *with_findings_sorted(const char *json)
{
    static const char LIST[] = "\n      \"findings\": [\n", OPEN[] = "        {\n";
    static const char CLOSE[] = "\n        }";
    const char *at = strstr(json, LIST);
    if (!at)
        return json;
    const char *before = pool_copy(pool, json, (size_t)((at += strlen(LIST)) - json));
    Strings findings = {0};
    while (text_starts(at, OPEN)) {
        const char *end = strstr(at, CLOSE) + strlen(CLOSE);
        LIST_PUSH(pool, &findings, pool_copy(pool, at, (size_t)(end - at)));
        at = strchr(end, '\n') + 1;
    }
    qsort(findings.at, findings.count, sizeof *findings.at, by_text);
    return pool_format(pool, "%s%s\n%s", before, text_join(pool, findings, ",\n"),
                       with_findings_sorted(at));
}

// A member a line, with its indentation and no comma. Prose may be reworded, so it has only its
// key.
static Strings members_of(const char *json)
{
    Strings lines = text_split(pool, with_findings_sorted(json), "\n");
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.at[i];
        size_t length = is_prose(line + strspn(line, " ")) ? strcspn(line, ":")
                                                           : strlen(line) - text_ends(line, ",");
        lines.at[i] = pool_copy(pool, line, length);
    }
    return lines;
}

static void expect_only_additions(Strings released, Strings now)
{
    assert_true(released.count > 0);
    size_t at = 0;
    for (size_t i = 0; i < released.count; i++, at++) {
        while (at < now.count && !text_equal(now.at[at], released.at[i]))
            at++;
        if (at == now.count)
            fail_msg("line %zu has gone or changed: %s", i + 1, released.at[i]);
    }
}

static const char *const RUNS[] = {"sim", "single", "broken", "timed", "modelled"};

static void records_give_the_json_that_they_gave(void **state)
{
    for (size_t i = 0; i < COUNT_OF(RUNS); i++)
        expect_only_additions(
            members_of(sandbox_read(pool_format(pool, "%s.json", RUNS[i]))),
            members_of(run(1, "./grade kept --from-records %s.records --format json", RUNS[i])));
}

// A key that is no longer read would pass for zero in silence.
static void every_key_of_the_records_is_read(void **state)
{
    for (size_t i = 0; i < COUNT_OF(RUNS); i++) {
        run(1, "./grade kept --from-records %s.records --save-records again", RUNS[i]);
        KeyValues released, again;
        assert_null(keyvalues_read(pool, pool_format(pool, "%s.records", RUNS[i]), &released));
        assert_null(keyvalues_read(pool, "again", &again));
        for (size_t k = 0; k < released.entries.count; k++) {
            const KeyValue *entry = &released.entries.at[k];
            if (!text_equal(entry->key, "records_format") &&
                !text_equal(keyvalues_get(&again, entry->key), entry->value))
                fail_msg("%s:%d: %s is lost", released.path, entry->line, entry->key);
        }
    }
}

static void the_rubric_means_what_it_meant(void **state)
{
    static const char *const FACTS[] = {
        "time_limit = 60.5",       "sum.one_block = 1",     "sum.many_blocks = 2",
        "sum.awkward = 4.5",       "sum.race_free = 2.5",   "sum.speed = 20",
        "sum.half_speedup = auto", "sum.full_speedup = 10", "points = 60"};
    const char *described = run(0, "./grade kept --describe");
    for (size_t i = 0; i < COUNT_OF(FACTS); i++)
        assert_contains(described, pool_format(pool, "\n%s\n", FACTS[i]));
}

static void the_lab_grades_the_submission_as_it_did(void **state)
{
    static const char *const VERDICTS[][3] = {{"sum", "passed", "\"score\": 10,"},
                                              {"count", "failed", "\"lost_updates\""},
                                              {"count", "failed", "\"kind\": \"race\""},
                                              {"float_sum", "failed", "\"forbidden_technique\""},
                                              {"pair", "not_attempted", "Write any two values."}};
    const char *report = run(1, "./grade kept --sim --seed 1 --format json");
    for (size_t i = 0; i < COUNT_OF(VERDICTS); i++) {
        const char *task = task_in(report, VERDICTS[i][0]);
        assert_contains(task, pool_format(pool, "\"status\": \"%s\"", VERDICTS[i][1]));
        assert_contains(task, VERDICTS[i][2]);
    }
}

static void the_progress_is_taken_up(void **state)
{
    const char *shown = run(0, "WARPLAB_STATE=progress ./grade");
    assert_contains(shown, "10/60  1 of 4 tasks done; 20 points not checked\n");
    assert_contains(shown, "Next: fix count");
    assert_contains(run(0, "WARPLAB_STATE=progress ./grade kept --hint"), "Hint 2 of 2");
}

// Its owner may no longer have the card, to calibrate it again.
static void the_card_file_keeps_its_rates(void **state)
{
    Card card;
    assert_null(card_find(pool, ".", "card.conf", &card));
    assert_string_equal(card.name, "H200");
    assert_int_equal(card.multiprocessors, 132);
    assert_true(card.has_rates);
}

static void every_command_flag_and_format_is_still_there(void **state)
{
    static const char WORDS[] =
        "start build bench device doctor confinement class --task --file --submission --reference "
        "--tuned --gpu --sim --seed --n --input --args --no-speed --format --output --rubric "
        "--save-records --from-records --card --prepare --prepared --confine --unconfined --hide "
        "--max-memory --describe --sanitize --explain --debug --hint --watch --solutions --strict "
        "--sizes --help --version";
    const char *help = run(0, "./grade --help");
    Strings words = text_split(pool, WORDS, " ");
    for (size_t i = 0; i < words.count; i++)
        assert_contains(help, pool_format(pool, "%s %s ", words.at[i][0] == '-' ? "\n " : "./grade",
                                          words.at[i]));
    const char *refusal = run(2, "./grade kept --format none");
    Strings formats = text_split(pool, "text json junit gradescope classroom50 github", " ");
    for (size_t i = 0; i < formats.count; i++)
        assert_contains(refusal, pool_format(pool, " %s", formats.at[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_give_the_json_that_they_gave),
        cmocka_unit_test(every_key_of_the_records_is_read),
        cmocka_unit_test(the_rubric_means_what_it_meant),
        cmocka_unit_test(the_lab_grades_the_submission_as_it_did),
        cmocka_unit_test(the_progress_is_taken_up),
        cmocka_unit_test(the_card_file_keeps_its_rates),
        cmocka_unit_test(every_command_flag_and_format_is_still_there),
    };
    return cmocka_run_group_tests(tests, set_up, sandbox_close);
}
