// The files in a lab's grader/ folder, through the real ./grade.
#include "support/sandbox.h"

#include <stdlib.h>

#define PARTS "labs/09-toy/grader/"
#define GRADE "WARPLAB_CACHE=\"$PWD/own cache\" ./grade toy "
#define ONE_CALL GRADE "--task first --n 3"

// The engine has a `diagnose` too, which must not be the one that is called.
static void write_parts(int number)
{
    run(0, "mkdir -p " PARTS);
    sandbox_write(PARTS "number.h", pool_format(pool, "enum { NUMBER = %d };\n", number));
    sandbox_write(PARTS "a part.c", "#include \"lab.h\"\n#include \"number.h\"\n"
                                    "int diagnose(void) { return NUMBER; }\n");
    sandbox_write(PARTS "say.c", "#include <stdio.h>\nint diagnose(void);\n"
                                 "__attribute__((constructor)) static void say(void)\n"
                                 "{ fprintf(stderr, \"number %d.\", diagnose()); }\n");
}

static long cached_libraries(void)
{
    return strtol(run(0, "ls 'own cache'/*.so | wc -l"), NULL, 10);
}

static void a_changed_part_rebuilds_the_grader_and_nothing_else(void **state)
{
    write_parts(1);
    assert_contains(run(0, ONE_CALL), "number 1.");
    long before = cached_libraries();
    write_parts(2);
    assert_contains(run(0, ONE_CALL), "number 2.");
    assert_int_equal(cached_libraries(), before + 1);
}

static void a_submission_cannot_include_a_part(void **state)
{
    write_parts(1);
    sandbox_write("peek.cu", "#include \"grader/number.h\"\n");
    assert_contains(run(1, GRADE "--file peek.cu"), "grader/number.h");
}

static void a_broken_part_is_named(void **state)
{
    write_parts(1);
    sandbox_write(PARTS "say.c", "int x = ;\n");
    assert_contains(run(3, ONE_CALL), "grader/say.c:1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_changed_part_rebuilds_the_grader_and_nothing_else),
        cmocka_unit_test(a_submission_cannot_include_a_part),
        cmocka_unit_test(a_broken_part_is_named),
    };
    return cmocka_run_group_tests(tests, sandbox_open, sandbox_close);
}
