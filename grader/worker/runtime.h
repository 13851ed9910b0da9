// The CUDA runtime behind the worker, opened by name so that it can be NVIDIA's or a stand-in.
#ifndef WARPLAB_WORKER_RUNTIME_H
#define WARPLAB_WORKER_RUNTIME_H

#include <cuda_runtime_api.h>

// Opens it for the submission too. On failure, replies and exits.
void runtime_open(const char *path);

// NULL if the runtime lacks the symbol.
void *runtime_find(const char *name);

// The runtime's own function, not the worker's wrapper: RUNTIME(cudaMalloc)(&pointer, bytes).
// The name is expanded first, since some toolkits rename calls with macros.
#define RUNTIME(function) RUNTIME_NAMED(function)
#define RUNTIME_NAMED(function) ((__typeof__(&function))runtime_find(#function))

// For the worker's own calls: a failure is the machine's fault. Replies and exits.
void runtime_require(cudaError_t error);

#endif
