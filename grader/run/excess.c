// See excess.h.
#include "run/excess.h"

#include <signal.h>
#include <sys/wait.h>

bool excess_explain(Pool *pool, const Process *process, int status, const char *who,
                    Finding *finding)
{
    static const char NO_FILES[] = "A submission has no need to write files or to embed them.";
    if (process->excess == NOTE_OVER_MEMORY)
        *finding = (Finding){FINDING_CRASH, "memory_limit",
                             pool_format(pool, "%s was stopped for using over %zu MB of memory",
                                         who, process->max_resident_bytes >> 20),
                             "Is there a huge array, or an allocation in a loop that never ends?"};
    else if (process->excess == NOTE_OVER_PROCESSES)
        *finding = (Finding){
            FINDING_CRASH, "process_limit",
            pool_format(pool, "%s was stopped for having over %d processes or %d host threads", who,
                        MAX_PROCESSES, MAX_THREADS),
            "Host code needs one thread: the parallel work belongs in kernels."};
    else if (process->excess == NOTE_OVER_SCRATCH)
        *finding = (Finding){FINDING_CRASH, "scratch_limit",
                             pool_format(pool, "%s was stopped for writing over %d MB or %d files",
                                         who, MAX_SCRATCH_MB, MAX_SCRATCH_FILES),
                             NO_FILES};
    else if (WIFSIGNALED(status) && WTERMSIG(status) == SIGXFSZ)
        *finding = (Finding){FINDING_CRASH, "file_limit",
                             pool_format(pool, "%s was stopped for writing a file of over %zu MB",
                                         who, process->max_file_bytes >> 20),
                             NO_FILES};
    else
        return false;
    return true;
}
