// The reply that the worker is putting together for the request in hand.
#ifndef WARPLAB_WORKER_REPLY_H
#define WARPLAB_WORKER_REPLY_H

#include "run/protocol.h"

extern Reply reply;

// Records a finding, unless there is one already. Returns whether it did. `advice` may be NULL.
bool reply_finding(FindingKind kind, const char *concept, const char *advice, const char *format,
                   ...) __attribute__((format(printf, 4, 5)));

// Sends the reply, after all that was printed, and begins an empty one.
void reply_send(ReplyStatus status);
_Noreturn void reply_and_exit(ReplyStatus status);

#endif
