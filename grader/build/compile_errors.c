// Picks the first error out of a compiler's output, and tells a broken toolchain from a broken
// file.
#include "build/compile.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_CONTEXT_LINES = 3, MAX_LINE_BYTES = 300 };

static const struct {
    const char *words, *concept, *cause, *cure;
} MACHINE_FAULTS[] = {
    {"unsupported GNU version", "compiler_too_new", "the C++ compiler is too new for this nvcc",
     "Install an older g++. " MAKE_AGAIN "; NVCC_CCBIN=g++-12 chooses the one for -ccbin."},
    {"Unsupported gpu architecture", "unknown_architecture",
     "this toolkit cannot build for the architecture that was asked of it",
     MAKE_AGAIN ", so that it records what the toolkit supports now."},
    {"No space left on device", "disk_full", "the disk is full",
     "Free some space, or set TMPDIR to a folder on another disk."},
    {"cannot run ", "no_compiler", "the compiler cannot be started",
     MAKE_AGAIN ", so that it finds the toolchain as it is now."},
    {"Killed signal terminated", "compiler_killed", "the compiler was killed",
     "It needs about 500 MB of memory. Free some, and grade again."},
    {"nvcc fatal", "broken_toolkit", "nvcc cannot do its work",
     MAKE_AGAIN ", so that it checks the toolchain."},
};

// The line number in "name(12): error" or "name:12:3: error", or 0.
static int line_in(const char *line, const char *name)
{
    size_t length = strlen(name);
    if (!text_starts(line, name) || (line[length] != '(' && line[length] != ':'))
        return 0;
    return (int)strtol(line + length + 1, NULL, 10);
}

// By the label, since the bare word may be part of a function's or a file's name.
static bool is_error(const char *line)
{
    static const char *const LABELS[] = {"error:", "error #", "error   :", "fatal   :"};
    bool labelled = text_starts(line, "cannot run ");
    for (size_t i = 0; i < COUNT_OF(LABELS); i++)
        labelled |= strstr(line, LABELS[i]) != NULL;
    return labelled && line[0] != ' ' && !strstr(line, ": warning");
}

Finding compile_explain(Pool *pool, const char *log, const char *name)
{
    Strings lines = text_split(pool, log, "\n"), shown = {0};
    size_t first = 0;
    while (first < lines.count && !is_error(lines.at[first]))
        first++;
    if (first == lines.count)
        first = 0;
    for (size_t i = first; i < lines.count && i <= first + MAX_CONTEXT_LINES; i++) {
        if (i > first && lines.at[i][0] != ' ')
            break;
        LIST_PUSH(pool, &shown,
                  text_clean(pool, lines.at[i], strnlen(lines.at[i], MAX_LINE_BYTES)));
    }
    const char *error = shown.count ? shown.at[0] : "the compiler failed and said nothing";
    Finding finding = {FINDING_COMPILE, "compile_error", error,
                       .listing = text_join(pool, shown, "\n"),
                       .sites = {{.line = line_in(error, name)}}};

    for (size_t i = 0; i < COUNT_OF(MACHINE_FAULTS) && !finding.sites[0].line; i++)
        if (strstr(error, MACHINE_FAULTS[i].words))
            return (Finding){FINDING_UNSUPPORTED, MACHINE_FAULTS[i].concept,
                             MACHINE_FAULTS[i].cause, MACHINE_FAULTS[i].cure,
                             .listing = finding.listing};
    if (shown.count > 0)
        finding.listing = text_join(pool, (Strings){shown.at + 1, shown.count - 1}, "\n");
    finding.advice =
        strstr(error, "No such file")
            ? "A submission is one file. It may include the lab's header, by its bare "
              "name, and the toolkit's headers."
            : "Nothing is graded until the file compiles. To set a task aside, comment "
              "out its code and leave LAB_TODO(\"later\"); in its launcher.";
    return finding;
}
