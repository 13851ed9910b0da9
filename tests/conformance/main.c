// The program behind run.sh. It writes the kernels, runs them on a CUDA runtime, and compares the
// results of two runs. A file of results holds one Results for each case, in order.
#include "base/text.h"
#include "conformance/cases.h"

#include <dlfcn.h>
#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_DIFFERS = 1, EXIT_BROKEN = 2, EXAMPLES = 3 };

static const char USAGE[] =
    "usage: conform ARCH SEED write                       print the kernels' source\n"
    "       conform ARCH SEED run RUNTIME KERNELS OUT     run them, and save the results\n"
    "       conform ARCH SEED compare ACTUAL [EXPECTED]   with no EXPECTED, check only the\n"
    "                                                     arithmetic, against alu.h itself\n";

static FILE *open_file(const char *path, const char *mode)
{
    FILE *file = fopen(path, mode);
    if (!file)
        err(EXIT_BROKEN, "%s", path);
    return file;
}

// ---- Running

typedef const char *RunBatch(int batch, const uint64_t *operands, uint64_t *results);

static RunBatch *load(const char *runtime, const char *kernels)
{
    void *library = dlopen(runtime, RTLD_NOW | RTLD_GLOBAL) ? dlopen(kernels, RTLD_NOW) : NULL;
    void *function = library ? dlsym(library, "run_batch") : NULL;
    if (!function)
        errx(EXIT_BROKEN, "%s", dlerror());
    return (RunBatch *)function;
}

static int run(const Cases *cases, uint64_t seed, RunBatch *run_batch, const char *path)
{
    static Operands operands[BATCH_CASES];
    static Results results[BATCH_CASES];
    FILE *out = open_file(path, "wb");
    for (size_t first = 0; first < cases->list.count; first += BATCH_CASES) {
        size_t count = 0;
        for (; count < BATCH_CASES && first + count < cases->list.count; count++)
            make_operands(&cases->list.at[first + count], seed, operands[count]);
        int batch = (int)(first / BATCH_CASES);
        const char *error = run_batch(batch, (const uint64_t *)operands, (uint64_t *)results);
        if (error)
            errx(EXIT_BROKEN, "batch_%d, which starts with %s: %s", batch,
                 cases->list.at[first].name, error);
        if (fwrite(results, sizeof(Results), count, out) != count)
            err(EXIT_BROKEN, "%s", path);
    }
    if (fclose(out) != 0)
        err(EXIT_BROKEN, "%s", path);
    return EXIT_SUCCESS;
}

// ---- Comparing

typedef struct {
    Operands operands;
    Results expected, actual;
} Outcome;

static bool agrees_at(const Case *test, const Outcome *outcome, int sample)
{
    uint64_t operands[OPERANDS];
    for (int i = 0; i < OPERANDS; i++)
        operands[i] = outcome->operands[i][sample];
    for (int i = 0; i < RESULTS; i++)
        if (!results_agree(test, operands, outcome->expected[i][sample],
                           outcome->actual[i][sample]))
            return false;
    return true;
}

static void print_example(const Case *test, const Outcome *outcome, int sample)
{
    printf("    thread %d:", sample);
    for (int i = 0; i < test->operand_count; i++)
        printf(" %c=%" PRIx64, 'a' + i,
               outcome->operands[i][sample] &
                   UINT64_MAX >> (64 - width_of(test->operand_types[i])));
    for (int i = 0; i < RESULTS; i++)
        if (outcome->expected[i][sample] != outcome->actual[i][sample])
            printf("; %c expected %" PRIx64 ", got %" PRIx64, 'r' + i, outcome->expected[i][sample],
                   outcome->actual[i][sample]);
    putchar('\n');
}

// A failure shows examples spread over its wrong samples, since neighbours tend to share a cause.
static bool judge(const Case *test, const Outcome *outcome, int examples)
{
    int wrong[SAMPLES], count = 0;
    for (int sample = 0; sample < SAMPLES; sample++)
        if (!agrees_at(test, outcome, sample))
            wrong[count++] = sample;
    if (count)
        printf("FAIL %s: %d of %d\n", test->name, count, SAMPLES);
    examples = count < examples ? count : examples;
    for (int i = 0; i < examples; i++)
        print_example(test, outcome, wrong[i * count / examples]);
    return count == 0;
}

static void read_results(FILE *file, const char *path, const Case *test, Results results)
{
    if (fread(results, sizeof(Results), 1, file) != 1)
        errx(EXIT_BROKEN, "%s ends before %s", path, test->name);
}

static int compare(const Cases *cases, uint64_t seed, const char *actual_path,
                   const char *expected_path)
{
    static Outcome outcome;
    FILE *actual = open_file(actual_path, "rb");
    FILE *expected = expected_path ? open_file(expected_path, "rb") : NULL;
    int passed = 0, failed = 0;
    const char *last_failure = "";
    for (size_t i = 0; i < cases->list.count; i++) {
        const Case *test = &cases->list.at[i];
        read_results(actual, actual_path, test, outcome.actual);
        if (!expected && !test->opcode)
            continue;
        make_operands(test, seed, outcome.operands);
        if (expected)
            read_results(expected, expected_path, test, outcome.expected);
        else
            compute_results(test, outcome.operands, outcome.expected);
        bool same_instruction =
            strncmp(test->name, last_failure, strcspn(test->name, ".") + 1) == 0;
        if (judge(test, &outcome, same_instruction ? 1 : EXAMPLES)) {
            passed++;
        } else {
            failed++;
            last_failure = test->name;
        }
    }
    fclose(actual);
    if (expected)
        fclose(expected);
    else
        printf("%zu more ran, which only a GPU can check\n",
               cases->list.count - (size_t)(passed + failed));
    printf("%d passed, %d failed\n", passed, failed);
    return failed ? EXIT_DIFFERS : EXIT_SUCCESS;
}

static int usage(void)
{
    fputs(USAGE, stderr);
    return EXIT_BROKEN;
}

int main(int argc, char **argv)
{
    long long arch, seed;
    if (argc < 4 || !text_to_integer(argv[1], 75, 999, &arch) ||
        !text_to_integer(argv[2], 0, INT64_MAX, &seed))
        return usage();
    static Pool pool;
    Cases cases = {&pool, (int)arch};
    add_alu_cases(&cases);
    add_warp_cases(&cases);
    add_memory_cases(&cases);
    if (text_equal(argv[3], "write") && argc == 4) {
        write_source(stdout, &cases);
        return fclose(stdout) == 0 ? EXIT_SUCCESS : EXIT_BROKEN;
    }
    if (text_equal(argv[3], "run") && argc == 7)
        return run(&cases, (uint64_t)seed, load(argv[4], argv[5]), argv[6]);
    if (text_equal(argv[3], "compare") && (argc == 5 || argc == 6))
        return compare(&cases, (uint64_t)seed, argv[4], argv[5]);
    return usage();
}
