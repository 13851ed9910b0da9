// ./grade confinement, and the choice of confinement for a grading.
#include "build/confinement.h"
#include "base/text.h"
#include "cli/commands.h"

enum { LEAST_MEMORY_MB = 64, MOST_MEMORY_MB = 1 << 24 };

static bool is_wanted(const Options *options)
{
    bool wanted = options->confine || options->hidden.count > 0 || options->max_memory;
    for (size_t i = 0; i < options->outputs.count; i++)
        wanted |= options->outputs.at[i].format->for_ci;
    return wanted && !options->unconfined;
}

// A path that is mistyped would leave the real one in the open.
static ExitStatus list_hidden(Pool *pool, Strings values, Strings *hidden)
{
    for (size_t i = 0; i < values.count; i++) {
        Strings paths = file_exists(values.at[i]) ? (Strings){&values.at[i], 1}
                                                  : text_split(pool, values.at[i], ":");
        if (paths.count == 0)
            return complain(EXIT_WRONG_CALL, "--hide needs a path");
        for (size_t j = 0; j < paths.count; j++) {
            if (!file_exists(paths.at[j]))
                return complain(EXIT_WRONG_CALL, "--hide: there is no %s", paths.at[j]);
            LIST_PUSH(pool, hidden, paths.at[j]);
        }
    }
    return EXIT_PASSED;
}

static ExitStatus confine(const Invocation *invocation)
{
    Pool *pool = invocation->pool;
    const Options *options = invocation->options;
    long long megabytes = DEFAULT_MAX_MEMORY_MB;
    if (options->max_memory &&
        !text_to_integer(options->max_memory, LEAST_MEMORY_MB, MOST_MEMORY_MB, &megabytes))
        return complain(EXIT_WRONG_CALL, "--max-memory takes megabytes, from %d to %d, not '%s'",
                        LEAST_MEMORY_MB, MOST_MEMORY_MB, options->max_memory);
    ConfinementSpec spec = {.max_resident_bytes = (size_t)megabytes << 20};
    ExitStatus status = list_hidden(pool, options->hidden, &spec.hidden);
    if (status)
        return status;
    for (size_t i = 0; i < options->outputs.count; i++)
        if (options->outputs.at[i].path)
            LIST_PUSH(pool, &spec.destinations, options->outputs.at[i].path);
    if (options->save_records)
        LIST_PUSH(pool, &spec.destinations, options->save_records);
    Error error = machine_confine(pool, invocation->machine, &spec);
    return error ? complain(EXIT_UNGRADED,
                            "cannot confine submissions\n%s\n"
                            "--unconfined grades without, for code that you trust.",
                            error)
                 : EXIT_PASSED;
}

ExitStatus command_confinement(const Invocation *invocation)
{
    ExitStatus status = confine(invocation);
    if (!status)
        puts(confinement_name(invocation->machine->confinement));
    return status;
}

ExitStatus choose_confinement(const Invocation *invocation)
{
    const Options *options = invocation->options;
    if (!is_wanted(options))
        return EXIT_PASSED;
    if (options->sanitize || options->debug)
        return complain(EXIT_WRONG_CALL, "--sanitize and --debug cannot be confined");
    return confine(invocation);
}
