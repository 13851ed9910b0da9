// ./grade device: names the card that gradings will use, or says why there is none.
#include "cli/commands.h"

ExitStatus command_device(const Invocation *invocation)
{
    Machine *machine = invocation->machine;
    machine_find_card(invocation->pool, machine);
    if (!machine->has_card)
        return complain_of(&machine->no_card);
    printf("%s, sm_%d, CUDA %s\n", machine->card_name, machine->arch,
           machine->toolchain.nvcc_version);
    return EXIT_PASSED;
}
