// ./grade confinement, and the choice of confinement for a grading.
#include "cli/commands.h"

static bool is_wanted(const Options *options)
{
    bool wanted = options->confine || options->hidden.count > 0;
    for (size_t i = 0; i < options->outputs.count; i++)
        wanted |= options->outputs.at[i].format->for_ci;
    return wanted && !options->unconfined;
}

ExitStatus command_confinement(const Invocation *invocation)
{
    (void)invocation;
    return complain(EXIT_UNGRADED, "cannot confine submissions: this build has no means to.\n"
                                   "--unconfined grades without, for code that you trust.");
}

ExitStatus choose_confinement(const Invocation *invocation)
{
    return is_wanted(invocation->options) ? command_confinement(invocation) : EXIT_PASSED;
}
