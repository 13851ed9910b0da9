// The speed model on small kernels whose bounds can be worked out on paper, from the card's file.
// They have no machine code; sim_machine_code_test.c has those that do.
#include "sim/device/device.h"
#include "sim/speed/model.h"
#include "support/testing.h"

#include <math.h>

enum { MEMORY_BYTES = 8 << 20, THREADS = 256 };

// %rd1 is the buffer, %r1 the thread's number in the grid and %r2 its lane. The body is line 7.
static const char KERNEL[] =
    ".version 8.0\n.target sm_90\n.address_size 64\n"
    ".file 1 \"" PTX_SOURCE_FOLDER "/toy.cu\"\n"
    ".visible .entry kernel(.param .u64 buffer) {\n"
    ".reg .b32 %%r<9>; .reg .b64 %%rd<4>; .reg .f32 %%f<2>; .reg .pred %%p<2>;\n"
    ".shared .align 16 .b8 tile[32768]; .local .align 4 .b8 own[128];\n"
    "ld.param.u64 %%rd1, [buffer]; mov.u32 %%r2, %%laneid;\n"
    "mov.u32 %%r0, %%ctaid.x; mov.u32 %%r1, %%tid.x;\n"
    "mad.lo.u32 %%r1, %%r0, 256, %%r1;\n"
    ".loc 1 7 1\n%s\nret;\n}\n";

static Device *device;
static Observer *model;
static Segment *buffer;
static Rates rates;

static int open_device(void **state)
{
    DeviceSpec spec = {.host_memory_fd = -1};
    assert_null(card_find(pool, "grader/cards", "h100", &spec.card));
    rates = spec.card.rates;
    device = device_create(&spec);
    device_observe(device, model = model_create(&spec.card, &device->now_us));
    buffer = device_allocate(device, MEMORY_BYTES, MEMORY_DEVICE, 0);
    return 0;
}

static int close_device(void **state)
{
    device_destroy(device);
    return 0;
}

static ModelledTime modelled(const char *body, unsigned blocks, int launches, uint64_t seed)
{
    PtxModule *ptx = pool_alloc(pool, sizeof *ptx);
    assert_null(ptx_parse(pool, pool_format(pool, KERNEL, body), ptx));
    Work work = {ACTOR_THREAD, .kernel = device_kernel(device, device_load(device, ptx), "kernel"),
                 .launch = {.grid = {blocks, 1, 1}, .block = {THREADS, 1, 1}},
                 .bytes = &buffer->address, .byte_count = sizeof buffer->address};
    memset(segment_overwrite(buffer, 0, MEMORY_BYTES), 0, MEMORY_BYTES);
    device_begin(device, seed, 0, NO_BUDGET);
    model_start(model);
    for (int i = 0; i < launches; i++)
        assert_int_equal(device_submit(device, DEFAULT_STREAM, &work, NULL), DEVICE_OK);
    assert_int_equal(device_wait(device, WAIT_STREAM, ALL_STREAMS, false, NULL), DEVICE_OK);
    return model_stop(model);
}

static TimeCost cost_of(ModelledTime time, Cause cause)
{
    for (uint32_t i = 0; i < time.cost_count; i++)
        if (time.costs[i].cause == cause)
            return time.costs[i];
    fail_msg("nothing is put down to cause %d", cause);
    return (TimeCost){0};
}

static void assert_within(double us, double expected_us, double share)
{
    if (!(fabs(us / expected_us - 1) <= share))
        fail_msg("%g us is not within %g of %g", us, share, expected_us);
}

#define LOAD(stride) "mad.wide.u32 %rd2, %r1, " #stride ", %rd1; ld.global.u32 %r3, [%rd2];"
#define EIGHT(text) text text text text text text text text

static void each_launch_costs_its_start(void **state)
{
    TimeCost launches = cost_of(modelled("", 1, 10, 1), CAUSE_LAUNCHES);
    assert_int_equal(launches.times, 10);
    assert_within(launches.us, 10 * rates.launch_us, 1e-9);
}

static void memory_delivers_pairs_of_sectors_once(void **state)
{
    assert_int_equal(modelled(LOAD(4), 64, 1, 1).read_bytes, 64 * THREADS * 4);
    assert_int_equal(modelled(LOAD(128), 64, 1, 1).read_bytes, 64 * THREADS * 64);
    assert_int_equal(modelled(LOAD(4), 64, 3, 1).read_bytes, 64 * THREADS * 4);
}

static void a_warps_integer_atomics_merge_and_its_float_ones_do_not(void **state)
{
    enum { BLOCKS = 2048, WARPS = BLOCKS * THREADS / 32 };
    TimeCost integers =
        cost_of(modelled("red.global.add.u32 [%rd1], %r1;", BLOCKS, 1, 1), CAUSE_ATOMICS);
    assert_within(integers.us, WARPS * rates.atomic_ns / 1000, 0.1);
    assert_int_equal(integers.line, 7);
    TimeCost floats =
        cost_of(modelled("red.global.add.f32 [%rd1], 0f3F800000;", BLOCKS, 1, 1), CAUSE_ATOMICS);
    assert_within(floats.us, 32 * WARPS * rates.float_atomic_ns / 1000, 0.02);
}

static void atomics_at_many_addresses_share_the_queues(void **state)
{
    enum { BLOCKS = 1024 };
    const char *body = "shr.u32 %r3, %r1, 5; mad.wide.u32 %rd2, %r3, 512, %rd1;" EIGHT(
        "red.global.add.u32 [%rd2], %r1;");
    assert_within(cost_of(modelled(body, BLOCKS, 1, 1), CAUSE_ATOMICS).us,
                  8 * BLOCKS * THREADS * rates.atomic_ns / rates.l2_queues / 1000, 0.25);
}

static void blocks_that_are_not_resident_together_share_no_queues(void **state)
{
    enum { BLOCKS = 132 * 8 * 8 };
    const char *body = "shr.u32 %r3, %r0, 11; mad.wide.u32 %rd2, %r3, 512, %rd1;"
                       "red.global.add.u32 [%rd2], %r1;";
    double all_us = BLOCKS * 8 * rates.atomic_ns / 1000;
    assert_within(cost_of(modelled(body, BLOCKS, 1, 1), CAUSE_ATOMICS).us, all_us, 0.1);
}

static void a_sector_of_doubles_is_added_in_two_halves(void **state)
{
    enum { BLOCKS = 2048, SECTORS = BLOCKS * THREADS / 4 };
    const char *body =
        "mad.wide.u32 %rd2, %r2, 8, %rd1; red.global.add.f64 [%rd2], 0d3FF0000000000000;";
    assert_within(cost_of(modelled(body, BLOCKS, 1, 1), CAUSE_ATOMICS).us,
                  SECTORS * 2 * rates.sector_atomic_ns / 1000, 0.05);
}

static void only_warps_that_share_a_cell_crowd_its_retries(void **state)
{
    for (unsigned apart = 0; apart <= 4; apart += 4) {
        const char *body = pool_format(
            pool, "mov.u32 %%r3, %%warpid; mov.u32 %%r4, tile; mad.lo.u32 %%r4, %%r3, %u, %%r4; %s",
            apart, EIGHT(EIGHT("red.shared.add.f32 [%r4], 0f3F800000;")));
        double crowding = apart ? 1 : 1 + 7 * rates.shared_retry_crowding * 31 / 32;
        assert_within(cost_of(modelled(body, 132 * 6, 1, 1), CAUSE_RETRIES).us,
                      6 * 8 * 64 * 32 * rates.shared_retry_cycles * crowding / rates.cycles_per_us,
                      0.1);
    }
}

static void a_match_takes_a_turn_for_each_different_value(void **state)
{
    enum { BLOCKS = 132 * 4 };
    for (unsigned values = 8; values <= 32; values *= 4) {
        const char *body = pool_format(pool, "and.b32 %%r3, %%r2, %u; %s", values - 1,
                                       EIGHT(EIGHT("match.any.sync.b32 %r4, %r3, -1;")));
        assert_within(cost_of(modelled(body, BLOCKS, 1, 1), CAUSE_SHUFFLES).us,
                      4 * 8 * 64 * rates.match_cycles * values / 32 / rates.cycles_per_us, 0.1);
    }
}

static void a_local_store_costs_a_line_for_each_different_index(void **state)
{
    enum { BLOCKS = 132 * 4, STORES = BLOCKS * 8 * 8 };
    const char *body =
        "mov.u64 %rd2, own; mad.wide.u32 %rd2, %r2, 4, %rd2;" EIGHT("st.local.u32 [%rd2], %r1;");
    assert_within(cost_of(modelled(body, BLOCKS, 1, 1), CAUSE_LOCAL).us,
                  STORES * 2 * 32 * rates.l2_write_ns / 1000, 0.1);
}

// The simulator lets a split warp's paths take turns, to be fair. That must not show.
static void a_warp_that_splits_comes_together_again(void **state)
{
    double us[2];
    for (int skipping_lanes = 0; skipping_lanes < 2; skipping_lanes++) {
        const char *body = pool_format(
            pool, "mov.u32 %%r4, 0; AGAIN: setp.lt.u32 %%p0, %%r2, %d; @%%p0 bra SKIP; %s SKIP: %s",
            skipping_lanes, EIGHT("xor.b32 %r1, %r1, %r4;"),
            EIGHT("div.u32 %r0, %r0, %r1;") "add.u32 %r4, %r4, 1; setp.lt.u32 %p1, %r4, 2000; @%p1 "
                                            "bra AGAIN;");
        us[skipping_lanes] = modelled(body, 1, 1, 1).us;
    }
    assert_within(us[1], us[0], 0.05);
}

static void a_stride_of_32_words_takes_32_passes(void **state)
{
    const char *body = "mov.u32 %r4, tile; mad.lo.u32 %r4, %r2, 128, %r4;" EIGHT(
        EIGHT("st.shared.u32 [%r4], %r1;"));
    TimeCost cost = cost_of(modelled(body, 132 * 4, 1, 1), CAUSE_BANK_CONFLICTS);
    assert_within(cost.us, 4 * 8 * 64 * 32 * rates.shared_cycles / rates.cycles_per_us, 0.05);
}

static void loads_that_need_each_other_wait_one_by_one(void **state)
{
    const char *chained = LOAD(4) EIGHT("add.u32 %r3, %r3, 4096; mad.wide.u32 %rd2, %r3, 1, %rd2; "
                                        "ld.global.u32 %r3, [%rd2];") "st.shared.u32 [tile], %r3;";
    TimeCost cost = cost_of(modelled(chained, 1, 1, 1), CAUSE_FEW_BLOCKS);
    assert_within(cost.us, 9 * rates.memory_latency / rates.cycles_per_us, 0.1);
    const char *apart = LOAD(4) EIGHT("add.u64 %rd2, %rd2, 4096; ld.global.u32 %r4, [%rd2]; "
                                      "add.u32 %r3, %r3, %r4;") "st.shared.u32 [tile], %r3;";
    assert_true(cost_of(modelled(apart, 1, 1, 1), CAUSE_FEW_BLOCKS).us < cost.us / 4);
}

// How often the simulator's own schedule makes it retry must not show.
static void a_sum_by_cas_changes_once_a_round(void **state)
{
    enum { BLOCKS = 100 };
    const char *body = "mov.u32 %r5, %tid.x; setp.ne.u32 %p0, %r5, 0; @%p0 ret;"
                       "ld.global.u32 %r3, [%rd1];"
                       "AGAIN: add.u32 %r4, %r3, 1; atom.global.cas.b32 %r4, [%rd1], %r3, %r4;"
                       "setp.ne.u32 %p1, %r4, %r3; mov.u32 %r3, %r4; @%p1 bra AGAIN;";
    for (uint64_t seed = 1; seed <= 3; seed++)
        assert_within(cost_of(modelled(body, BLOCKS, 1, seed), CAUSE_RETRIES).us,
                      BLOCKS * rates.swap_ns / 1000, 0.06);
}

static void a_lock_is_held_by_one_block_at_a_time(void **state)
{
    enum { BLOCKS = 100 };
    const char *body = "mov.u32 %r5, %tid.x; setp.ne.u32 %p0, %r5, 0; @%p0 ret;"
                       "TRY: atom.global.cas.b32 %r4, [%rd1], 0, 1;"
                       "setp.ne.u32 %p1, %r4, 0; @%p1 bra TRY;"
                       "membar.gl; membar.gl; atom.global.exch.b32 %r4, [%rd1], 0;";
    double each_us = rates.swap_ns / 1000 +
                     (rates.atomic_latency + 2 * rates.fence_latency) / rates.cycles_per_us;
    assert_within(cost_of(modelled(body, BLOCKS, 1, 1), CAUSE_RETRIES).us, BLOCKS * each_us, 0.1);
}

static void a_flag_that_is_passed_on_takes_a_relay_a_block(void **state)
{
    enum { BLOCKS = 100 };
    static const char *const POLLS[] = {"ld.volatile.global.u32 %r3, [%rd2];",
                                        "atom.global.add.u32 %r3, [%rd2], 0;"};
    for (uint64_t seed = 1; seed <= 4; seed++) {
        const char *body = pool_format(
            pool, "%s WAIT: %s %s",
            "mov.u32 %r5, %tid.x; setp.ne.u32 %p0, %r5, 0; @%p0 ret;"
            "mad.wide.u32 %rd2, %r0, 4, %rd1; setp.eq.u32 %p0, %r0, 0; @%p0 bra GO;",
            POLLS[seed % 2],
            "setp.eq.u32 %p1, %r3, 0; @%p1 bra WAIT; GO: st.volatile.global.u32 [%rd2+4], 1;");
        assert_within(cost_of(modelled(body, BLOCKS, 1, seed), CAUSE_GRID_WAITS).us,
                      BLOCKS * rates.relay_latency / rates.cycles_per_us, 0.15);
    }
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup_teardown(name, open_device, close_device)
    const struct CMUnitTest tests[] = {
        TEST(each_launch_costs_its_start),
        TEST(memory_delivers_pairs_of_sectors_once),
        TEST(a_warps_integer_atomics_merge_and_its_float_ones_do_not),
        TEST(atomics_at_many_addresses_share_the_queues),
        TEST(blocks_that_are_not_resident_together_share_no_queues),
        TEST(a_sector_of_doubles_is_added_in_two_halves),
        TEST(only_warps_that_share_a_cell_crowd_its_retries),
        TEST(a_match_takes_a_turn_for_each_different_value),
        TEST(a_local_store_costs_a_line_for_each_different_index),
        TEST(a_warp_that_splits_comes_together_again),
        TEST(a_stride_of_32_words_takes_32_passes),
        TEST(loads_that_need_each_other_wait_one_by_one),
        TEST(a_sum_by_cas_changes_once_a_round),
        TEST(a_lock_is_held_by_one_block_at_a_time),
        TEST(a_flag_that_is_passed_on_takes_a_relay_a_block),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
