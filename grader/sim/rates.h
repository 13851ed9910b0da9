// How fast a card is. `make calibrate` measures each of these with a microbenchmark of its own, in
// grader/calibrate/. The machine code gives the rest, such as the stalls between instructions.
//
// A latency is in cycles, until the result can be used. `_cycles` is how long a warp's instruction
// keeps that part of a multiprocessor busy.
#ifndef WARPLAB_SIM_RATES_H
#define WARPLAB_SIM_RATES_H

#define INSTRUCTION_KINDS(X)                                                                       \
    X(integer)                                                                                     \
    X(double)                                                                                      \
    X(special) /* conversions, bit counts, roots */                                                \
    X(shuffle)                                                                                     \
    X(reduction)                                                                                   \
    X(match)                                                                                       \
    X(shared)       /* one pass through the banks */                                               \
    X(shared_retry) /* one try of an atomic that shared memory does by a CAS loop */               \
    X(barrier)      /* its cycles are for each warp */

#define CARD_RATES(X)                                                                              \
    X(cycles_per_us)                                                                               \
    X(branch_latency)                                                                              \
    X(counting_latency) /* what a barrier adds if it counts or votes */                            \
    X(phase_overlap)    /* of a block's latency and its own instructions; see speed/bounds.c */    \
    X(pass_latency)     /* what each further pass through the banks adds */                        \
    X(store_latency)    /* what a store adds to a load that follows it through L1 */               \
    X(shared_retry_crowding) /* how much each warp that wants the same cell adds to a try */       \
                                                                                                   \
    X(l2_latency)                                                                                  \
    X(memory_latency)                                                                              \
    X(next_load_latency) /* what each further load in flight adds, */                              \
    X(next_line_latency) /* and each further line of a load */                                     \
    X(port_read_cycles)  /* for a sector, between a multiprocessor and L2 */                       \
    X(port_write_cycles)                                                                           \
    X(l2_read_ns) /* for a sector, over the whole card */                                          \
    X(l2_write_ns)                                                                                 \
    X(partial_write_ns)   /* for a line that leaves L2 partly written */                           \
    X(l2_kept_megabytes)  /* that a second pass still finds there */                               \
    X(l2_dirty_megabytes) /* that are written back only after the timer stops */                   \
    X(read_gigabytes_per_s)                                                                        \
    X(write_gigabytes_per_s)                                                                       \
    X(read_overlap) /* see `with_memory` in speed/bounds.c */                                      \
    X(copy_overlap)                                                                                \
                                                                                                   \
    X(atomic_latency)                                                                              \
    X(fence_latency)                                                                               \
    X(acquire_latency)                                                                             \
    X(relay_latency) /* from a store until a thread that polls for it goes on */                   \
    X(atomic_ns)     /* at one address */                                                          \
    X(float_atomic_ns)                                                                             \
    X(sector_atomic_ns) /* for a whole sector at once */                                           \
    X(queue_bytes)      /* that share one queue in L2 */                                           \
    X(l2_queues)        /* that work side by side */                                               \
    X(hot_read_ns)      /* past L1, at one address */                                              \
    X(waiting_ns)       /* what a warp that polls there adds */                                    \
    X(swap_ns)          /* from one successful CAS at an address to the next */                    \
                                                                                                   \
    X(block_start_ns) /* over the whole card */                                                    \
    X(block_latency)  /* from the end of a block to the start of the next in its place */          \
    X(timer_us)                                                                                    \
    X(launch_us)                                                                                   \
    X(ramp_us) /* from the start of a launch until memory runs at its full rate */                 \
    X(small_fill_us)                                                                               \
                                                                                                   \
    X(head_start_us) /* that the host has, while the card flushes L2 for the timer */              \
    X(host_call_us)                                                                                \
    X(host_wait_us)                                                                                \
    X(host_read_us)                                                                                \
    X(host_gigabytes_per_s)     /* to or from pageable memory */                                   \
    X(locked_gigabytes_per_s)   /* and page-locked memory */                                       \
    X(host_sum_gigabytes_per_s) /* to make room for what it reads, and go through it */            \
    X(small_allocation_us)                                                                         \
    X(large_allocation_us)                                                                         \
    X(locked_allocation_us)                                                                        \
    X(stream_us)

#define LEAST_RATE 1e-6 // the model divides by some

typedef struct {
#define X(kind) double kind##_cycles, kind##_latency;
    INSTRUCTION_KINDS(X)
#undef X
#define X(member) double member;
    CARD_RATES(X)
#undef X
} Rates;

#endif
