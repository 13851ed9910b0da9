// Runs the real ./grade in a temporary course, whose path has a space, whose one lab is
// tests/fixtures/labs/09-toy and whose CUDA runtime is tests/fixtures/fake_cudart.c.
#ifndef WARPLAB_SANDBOX_H
#define WARPLAB_SANDBOX_H

#include "support/testing.h"

#include <sys/types.h>

// Every process of a command inherits this end of a pipe, which so tells when the last is gone.
enum { WITNESS_FD = 9 };

// A group's set-up and tear-down. Start in the repository's root; tests run in the course's.
int sandbox_open(void **state);
int sandbox_close(void **state);

// Writes the course's build/toolchain.conf, with one key changed unless `key` is NULL.
void sandbox_set_toolchain(const char *key, const char *value);
void sandbox_write(const char *path, const char *text);
const char *sandbox_read(const char *path);

typedef struct {
    pid_t pid;
    int witness; // the other end of the pipe
} Command;

// Starts a shell command.
Command command_start(const char *line);
// Returns the wait status. Fails if any of its processes outlives it by over `grace_ms`.
int command_wait(Command command, int grace_ms);

// Runs a shell command, which must exit with `status` and leave no process. Returns its standard
// output and error.
const char *run(int status, const char *format, ...) PRINTF_LIKE(2);

// One task's part of a JSON report.
const char *task_in(const char *report, const char *name);

#endif
