// What a launch's instructions cost each multiprocessor, from how often each passage has run.
// Accesses and matches have been charged as they ran, but for their issue.
#include "sim/speed/run.h"

static void charge_spill(const Run *run, Tally *tally, const MachineInstruction *spill, double runs)
{
    const Rates *rates = run->rates;
    double lines = runs * later((double)spill->bytes / BANK_BYTES, 1);
    tally->busy[PART_L1] += lines * rates->shared_cycles;
    tally->wasted += lines * rates->shared_cycles;
    tally->cause = CAUSE_LOCAL;
    if (spill->kind == MACHINE_LOCAL_STORE) {
        tally->busy[PART_PORT_OUT] += lines * LINE_SECTORS * rates->port_write_cycles;
        tally->busy[PART_L2_WRITES] += lines * LINE_SECTORS * rates->l2_write_ns;
    }
}

static void charge_instruction(const Run *run, uint32_t at, double runs)
{
    const Rates *rates = run->rates;
    const MachineInstruction *instruction = &run->listing->instructions[at];
    Tally *tally = &run->tallies[run->listing->op_of[at]];
    tally->busy[PART_ISSUE] += runs / SCHEDULERS_EACH;
    tally->waited += runs * instruction->stall;
    switch (instruction->kind) {
    case MACHINE_MOVE:
    case MACHINE_VOTE:
    case MACHINE_INTEGER: tally->busy[PART_INTEGER] += runs * rates->integer_cycles; break;
    case MACHINE_DOUBLE: tally->busy[PART_DOUBLE] += runs * rates->double_cycles; break;
    case MACHINE_SPECIAL: tally->busy[PART_SPECIAL] += runs * rates->special_cycles; break;
    case MACHINE_REDUCE: tally->busy[PART_SPECIAL] += runs * rates->reduction_cycles; break;
    case MACHINE_SHUFFLE: tally->busy[PART_L1] += runs * rates->shuffle_cycles; break;
    case MACHINE_MULTIPLY: tally->busy[PART_MULTIPLY] += runs * rates->integer_cycles; break;
    case MACHINE_WIDE_MULTIPLY:
        tally->busy[PART_MULTIPLY] += 2 * runs * rates->integer_cycles;
        break;
    case MACHINE_FETCH: tally->busy[PART_FETCHES] += runs * rates->barrier_cycles; break;
    case MACHINE_BARRIER: // a block's own are part of its latency
        tally->busy[PART_FETCHES] += runs * rates->barrier_cycles * (1 - 1.0 / run->blocks_each);
        break;
    case MACHINE_JOIN:
    case MACHINE_BRANCH:
    case MACHINE_CALL:
    case MACHINE_RETURN:
    case MACHINE_EXIT: tally->busy[PART_BRANCHES] += runs * BRANCH_CYCLES; break;
    case MACHINE_LOAD:
    case MACHINE_STORE:
    case MACHINE_ATOMIC: tally->issued += instruction->is_guarded ? runs : 0; break;
    case MACHINE_LOCAL_LOAD:
    case MACHINE_LOCAL_STORE:
        if (run->ops[run->listing->op_of[at]].space != SPACE_LOCAL)
            charge_spill(run, tally, instruction, runs);
        else
            tally->issued += instruction->is_guarded ? runs : 0;
        break;
    default: break;
    }
}

void run_charge_instructions(Run *run)
{
    const Passage *passages = run->listing->passages.at;
    for (size_t i = 0; i + 1 < run->listing->passages.count; i++)
        for (uint32_t at = passages[i].first_instruction;
             run->passes[i] > 0 && at < passages[i + 1].first_instruction; at++)
            charge_instruction(run, at, run->passes[i]);
}
