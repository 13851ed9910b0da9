// The command line. A flag is one row of the table in options.c, which --help is made from too.
#ifndef WARPLAB_OPTIONS_H
#define WARPLAB_OPTIONS_H

#include "report/report.h"

typedef struct {
    const Format *format;
    const char *path; // NULL for standard output
} Output;

// A flag with no value is its own name when given. Every member is NULL or empty when not.
typedef struct {
    Strings words; // what is not a flag: a command, a lab
    const char *task, *file, *reference, *tuned, *gpu, *sim, *seed, *n, *input, *args;
    const char *rubric, *no_speed, *save_records, *from_records, *describe, *sanitize;
    const char *explain, *solutions, *strict, *sizes, *help, *version;
    const char *hint, *watch, *debug;
    const char *confine, *unconfined, *max_memory;
    const char *submission;
    const char *card, *prepare, *prepared;
    Strings hidden; // the value of each --hide
    LIST(Output) outputs;
} Options;

Error options_parse(Pool *pool, int count, char **arguments, Options *options);
// Refuses a flag that was given but does not belong to `command` (NULL for grading).
Error options_check_command(Pool *pool, const Options *options, const char *command);
void options_print_flags(FILE *out);

#endif
