// See reply.h.
#include "worker/reply.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

Reply reply;

bool reply_finding(FindingKind kind, const char *concept, const char *advice, const char *format,
                   ...)
{
    WireFinding *finding = &reply.finding;
    if (finding->present)
        return false;
    *finding = (WireFinding){.present = true, .kind = kind};
    snprintf(finding->concept, sizeof finding->concept, "%s", concept);
    snprintf(finding->advice, sizeof finding->advice, "%s", advice ? advice : "");
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding->message, sizeof finding->message, format, arguments);
    va_end(arguments);
    return true;
}

void reply_send(ReplyStatus status)
{
    fflush(NULL);
    reply.magic = REPLY_MAGIC;
    reply.status = status;
    if (write(FD_REPLIES, &reply, sizeof reply) != sizeof reply)
        _exit(1);
    reply = (Reply){0};
}

_Noreturn void reply_and_exit(ReplyStatus status)
{
    reply.spent = true;
    reply_send(status);
    _exit(0);
}
