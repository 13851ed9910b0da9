// A file is replaced whole or not at all.
#include "base/files.h"
#include "support/testing.h"

#include <stdlib.h>
#include <unistd.h>

static char scratch[] = "/tmp/files-XXXXXX";

static int set_up(void **state)
{
    return !mkdtemp(scratch) || chdir(scratch) != 0;
}

static int tear_down(void **state)
{
    folder_remove(scratch);
    return 0;
}

// Its context is the error that it ends with.
static Error write_new(Pool *unused, FILE *out, const void *error)
{
    fputs("new", out);
    return error;
}

static const char *contents(const char *path)
{
    Bytes bytes;
    assert_null(file_read(pool, path, SIZE_MAX, &bytes));
    return bytes.data;
}

static void a_writer_that_fails_leaves_the_old_file_and_no_draft(void **state)
{
    assert_null(file_write(pool, "kept", "old", 3));
    assert_string_equal(file_write_by(pool, "kept", write_new, "its cause"), "its cause");
    assert_string_equal(contents("kept"), "old");
    assert_int_equal(folder_list(pool, ".").count, 1);
    assert_null(file_write_by(pool, "kept", write_new, NULL));
    assert_string_equal(contents("kept"), "new");
}

// A short text fails only as the file is closed, and a long one while it is written.
static void a_full_disk_is_named(void **state)
{
    for (size_t length = 1; length <= 1 << 20; length <<= 20)
        assert_string_equal(file_write(pool, "/dev/full", pool_alloc(pool, length), length),
                            "cannot write /dev/full: No space left on device");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_writer_that_fails_leaves_the_old_file_and_no_draft),
        cmocka_unit_test(a_full_disk_is_named),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
