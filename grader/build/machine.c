// See machine.h. A worker is asked about the card, since `grade` itself never loads CUDA.
#include "build/machine.h"

#include "run/session.h"

Error machine_open(Pool *pool, const char *root, Machine *machine)
{
    *machine = (Machine){.arch = OLDEST_ARCH};
    Error error = course_open(pool, root, &machine->course);
    return error ? error : toolchain_read(pool, &machine->course, &machine->toolchain);
}

void machine_find_card(Pool *pool, Machine *machine)
{
    WorkerSpec spec = {.mode = MODE_EXACT, .runtime = machine->toolchain.cudart};
    Session session;
    Error error = session_open(pool, &machine->course, &spec, &session);
    if (error) {
        machine->no_card = (Finding){FINDING_UNSUPPORTED, "no_worker", error};
        return;
    }
    Outcome outcome = session_ask(pool, &session, &(Request){.type = REQUEST_DEVICE});
    session_close(&session);

    const Reply *card = &outcome.reply;
    if (outcome.status != REPLY_DONE) {
        machine->no_card = outcome.finding;
    } else if (card->arch < OLDEST_ARCH) {
        machine->no_card =
            (Finding){FINDING_UNSUPPORTED, "old_card",
                      pool_format(pool, "%s is an sm_%d card", card->device_name, card->arch),
                      "The course needs sm_75 or later: a T4, a GTX 16 or any RTX."};
    } else {
        machine->has_card = true;
        machine->card_name = pool_format(pool, "%s", card->device_name);
        machine->resident_threads = card->resident_threads;
        machine->arch = toolchain_arch_for(&machine->toolchain, card->arch);
    }
}
