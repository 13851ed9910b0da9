// The speed model on what ptxas really makes of tests/fixtures/assembled.cu.
#include "base/random.h"
#include "build/compile.h"
#include "ptx/slices.h"
#include "run/process.h"
#include "sim/device/device.h"
#include "sim/speed/model.h"
#include "support/testing.h"

enum { MEMORY_BYTES = 8 << 20, THREADS = 256, FULL_CARD = 132 * 8, WARPS_EACH = 64 };

static const char *library;
static Card card;
static const Rates *const rates = &card.rates;

static int assemble(void **state)
{
    Machine machine;
    atexit(process_clean_up);
    assert_null(machine_open(pool, ".", &machine));
    assert_null(card_find(pool, "grader/cards", "h100", &card));
    machine.arch = (int)card.arch;
    BuildSpec spec = {BUILD_OPTIMISED, "tests/fixtures/assembled.cu", "assembled.cu"};
    LIST_PUSH(pool, &spec.exports, "spills");
    Build build = compile(pool, &machine, &spec);
    if (!(library = build.library))
        fail_msg("%s\n%s", build.failure.message, build.log);
    return 0;
}

static PtxModule *read_module(Pool *from)
{
    PtxModule *module = pool_alloc(from, sizeof *module);
    assert_null(ptx_read_library(from, library, module));
    return module;
}

static TimeCost largest_cost(const PtxModule *module, const char *kernel, unsigned blocks,
                             uint64_t rounds)
{
    Device *device = device_create(&(DeviceSpec){.card = card, .host_memory_fd = -1});
    Observer *model = model_create(&card, &device->now_us);
    device_observe(device, model);
    Segment *buffer = device_allocate(device, MEMORY_BYTES, MEMORY_DEVICE, 0);
    memset(segment_overwrite(buffer, 0, MEMORY_BYTES), 0, MEMORY_BYTES);
    uint64_t parameters[] = {buffer->address, rounds};
    Work work = {ACTOR_THREAD, .kernel = device_kernel(device, device_load(device, module), kernel),
                 .launch = {.grid = {blocks, 1, 1}, .block = {THREADS, 1, 1}}, .bytes = parameters,
                 .byte_count = sizeof parameters};
    device_begin(device, 1, 0, NO_BUDGET);
    model_start(model);
    assert_int_equal(device_submit(device, DEFAULT_STREAM, &work, NULL), DEVICE_OK);
    assert_int_equal(device_wait(device, WAIT_STREAM, ALL_STREAMS, false, NULL), DEVICE_OK);
    ModelledTime time = model_stop(model);
    device_destroy(device);
    return time.costs[time.costs[0].cause == CAUSE_LAUNCHES];
}

// What one more round adds.
static double round_cycles(const char *kernel, unsigned blocks, uint64_t rounds)
{
    const PtxModule *module = read_module(pool);
    return (largest_cost(module, kernel, blocks, 2 * rounds).us -
            largest_cost(module, kernel, blocks, rounds).us) /
           (double)rounds * rates->cycles_per_us;
}

static void assert_between(double got, double least, double most)
{
    if (!(got >= least && got <= most))
        fail_msg("%g is not from %g to %g", got, least, most);
}

static void a_load_stays_behind_a_store_that_may_be_to_its_address(void **state)
{
    assert_between(round_cycles("tally_in_memory", 1, 64) / rates->memory_latency, 1, 1.15);
    assert_between(round_cycles("tally_in_register", 1, 64) / rates->memory_latency, 0.05, 0.35);
}

static void a_round_counts_once_however_it_is_unrolled(void **state)
{
    double least = WARPS_EACH * 4 * rates->double_cycles;
    assert_between(round_cycles("doubles_rolled", FULL_CARD, 64) / least, 1, 1.3);
    assert_between(round_cycles("doubles_unrolled", FULL_CARD, 64) / least, 1, 1.1);
}

static void each_side_of_a_branch_counts_once(void **state)
{
    assert_between(round_cycles("counts_on_both_sides", FULL_CARD, 8) /
                       (WARPS_EACH * 16 * rates->special_cycles),
                   1, 1.1);
}

static void a_routine_counts_only_when_it_is_called(void **state)
{
    assert_between(round_cycles("wide_divisions", 1, 64) / round_cycles("narrow_divisions", 1, 64),
                   1.5, 4);
    assert_int_equal(largest_cost(read_module(pool), "wide_divisions", FULL_CARD, 8).cause,
                     CAUSE_DIVISIONS);
}

// Eight loads of four words, each by quarter warps of eight lanes in one bank.
static void neighbouring_words_of_shared_memory_are_one_load(void **state)
{
    assert_between(round_cycles("reads_rows", FULL_CARD, 2) /
                       (WARPS_EACH * 8 * 4 * 8 * rates->shared_cycles),
                   0.98, 1.1);
}

static void a_store_whose_predicate_is_off_still_takes_its_turn(void **state)
{
    assert_between(round_cycles("stores_that_are_off", FULL_CARD, 32) /
                       (WARPS_EACH * 4 * rates->shared_cycles),
                   1, 1.3);
}

static void lanes_that_run_ahead_do_not_shorten_a_wait(void **state)
{
    enum { BLOCKS = 200 };
    assert_between(largest_cost(read_module(pool), "waits_in_line", BLOCKS, 1).us *
                       rates->cycles_per_us / (BLOCKS * rates->relay_latency),
                   1, 1.3);
}

static void registers_that_spill_are_named(void **state)
{
    assert_int_equal(largest_cost(read_module(pool), "spills", FULL_CARD, 4).cause, CAUSE_LOCAL);
}

// The sanitizers watch this one too.
static void damaged_machine_code_still_gives_a_time(void **state)
{
    enum { CUDA_MACHINE = 190, ROUNDS = 100, DAMAGED_BYTES = 400 };
    Bytes file;
    assert_null(file_read(pool, library, SIZE_MAX, &file));
    Slice cubin = {(unsigned char *)file.data, file.length}, lines;
    while (cubin.length && (ELF_FIELD(cubin, Elf64_Ehdr, e_machine) != CUDA_MACHINE ||
                            !elf_find_section(cubin, ".nv_debug_line_sass", &lines)))
        cubin = slice_part(cubin, 1, cubin.length - 1);
    size_t length = ELF_FIELD(cubin, Elf64_Ehdr, e_shoff) +
                    ELF_FIELD(cubin, Elf64_Ehdr, e_shnum) * sizeof(Elf64_Shdr);
    assert_true(length > DAMAGED_BYTES);
    for (uint64_t round = 0, random = 1; round < ROUNDS; round++) {
        Pool scratch = {0};
        unsigned char *copy = memcpy(pool_alloc(&scratch, length), cubin.at, length);
        for (int i = 0; i < DAMAGED_BYTES; i++)
            copy[random_below(&random, length)] = (unsigned char)random_next(&random);
        PtxModule *module = read_module(&scratch);
        for (size_t i = 0; i < module->functions.count; i++)
            module->functions.at[i]->machine = (MachineCode){0};
        machine_code_read(&scratch, (Slice){copy, length}, module);
        const char *kernel = module->functions.at[round % module->functions.count]->name;
        assert_between(largest_cost(module, kernel, 1, 9).us, 1e-3, 1e4);
        pool_free(&scratch);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_load_stays_behind_a_store_that_may_be_to_its_address),
        cmocka_unit_test(a_round_counts_once_however_it_is_unrolled),
        cmocka_unit_test(each_side_of_a_branch_counts_once),
        cmocka_unit_test(a_routine_counts_only_when_it_is_called),
        cmocka_unit_test(neighbouring_words_of_shared_memory_are_one_load),
        cmocka_unit_test(a_store_whose_predicate_is_off_still_takes_its_turn),
        cmocka_unit_test(lanes_that_run_ahead_do_not_shorten_a_wait),
        cmocka_unit_test(registers_that_spill_are_named),
        cmocka_unit_test(damaged_machine_code_still_gives_a_time),
    };
    return cmocka_run_group_tests(tests, assemble, NULL);
}
