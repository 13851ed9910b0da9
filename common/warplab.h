// What every lab and every submission shares. Each lab's header includes it.
#ifndef WARPLAB_H
#define WARPLAB_H

#include <stddef.h>

// The size of d_scratch in a task of n elements, unless the task says otherwise.
#define LAB_SCRATCH_BYTES(n) ((size_t)8 * (size_t)(n) + ((size_t)4 << 20))

#ifdef __CUDACC__

#include <stdio.h>
#include <stdlib.h>

// The grader supplies these two. They are weak, so that a file with a `main` of its own also links.
extern "C" __attribute__((weak)) void warplab_not_attempted(int line, const char *next_step);
extern "C" __attribute__((weak)) void warplab_call_failed(int line, const char *call, int error);

static inline bool lab_todo(int line, const char *next_step)
{
    if (warplab_not_attempted)
        warplab_not_attempted(line, next_step);
    return true;
}

static inline void lab_check(cudaError_t error, int line, const char *call)
{
    if (error == cudaSuccess)
        return;
    if (warplab_call_failed)
        warplab_call_failed(line, call, error);
    fprintf(stderr, "line %d: %s failed: %s\n", line, call, cudaGetErrorString(error));
    exit(EXIT_FAILURE);
}

// Marks a task as not attempted and returns from its launcher. Delete the line when you begin.
#define LAB_TODO(next_step)                                                                        \
    do {                                                                                           \
        if (lab_todo(__LINE__, "" next_step))                                                      \
            return;                                                                                \
    } while (0)

// Stops the task, naming the line, if a CUDA call fails. After a launch, check cudaGetLastError().
#define CUDA_CHECK(call) lab_check((call), __LINE__, #call)

#endif
#endif
