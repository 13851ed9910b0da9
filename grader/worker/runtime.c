// See runtime.h.
#include "worker/runtime.h"

#include "worker/errors.h"
#include "worker/reply.h"

#include <dlfcn.h>

static void *library;

void runtime_open(const char *path)
{
    library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    if (library)
        return;
    reply_finding(FINDING_UNSUPPORTED, "no_runtime",
                  MAKE_AGAIN ", so that it finds the toolkit as it is now.",
                  "the CUDA runtime cannot be loaded: %s", dlerror());
    reply_and_exit(REPLY_NO_DEVICE);
}

void *runtime_find(const char *name)
{
    return dlsym(library, name);
}

void runtime_require(cudaError_t error)
{
    if (error == cudaSuccess)
        return;
    errors_blame_machine(error);
    reply_and_exit(REPLY_NO_DEVICE);
}
