// The modules, kernels and variables that a library registers as it is loaded. A kernel or variable
// is looked up in its module only when it is first used.
#include "sim/runtime/generated.h"
#include "sim/runtime/runtime.h"

#include "base/pool.h"

#include <fatbinary_section.h>
#include <stdlib.h>

#define FAT_BINARY_MAGIC 0xBA55ED50u

typedef struct {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t body_bytes;
} FatBinaryHeader;

// A kernel's handle is the address of its entry.
typedef struct Entry {
    SimModule *module;
    const void *host; // the kernel's stub, or the variable's shadow
    const char *name;
    size_t variable_bytes;
    RuntimeKernel kernel;
    struct Entry *next;
} Entry;

static Entry *kernels, *variables;

void **__cudaRegisterFatBinary(void *wrapper)
{
    const __fatBinC_Wrapper_t *outer = wrapper;
    const FatBinaryHeader *header = (const void *)outer->data;
    if (outer->magic != FATBINC_MAGIC || header->magic != FAT_BINARY_MAGIC)
        sim_unsupported("this toolkit's kind of fat binary");
    return (void **)sim_module_load(header, header->header_bytes + header->body_bytes);
}

void __cudaRegisterFatBinaryEnd(void **module)
{
    (void)module;
}

char __cudaInitModule(void **module)
{
    (void)module;
    return true;
}

static void forget(Entry **link, const SimModule *module)
{
    while (*link) {
        Entry *entry = *link;
        if (entry->module == module) {
            *link = entry->next;
            free(entry);
        } else {
            link = &entry->next;
        }
    }
}

void __cudaUnregisterFatBinary(void **module)
{
    forget(&kernels, (SimModule *)module);
    forget(&variables, (SimModule *)module);
}

static void add(Entry **list, void **module, const void *host, const char *name, size_t bytes)
{
    Entry *entry = must_have(malloc(sizeof *entry));
    *entry = (Entry){(SimModule *)module, host, name, bytes, .next = *list};
    *list = entry;
}

void __cudaRegisterFunction(void **module, const char *host_function, char *device_function,
                            const char *name, int thread_limit, void *tid, void *bid, void *block,
                            void *grid, int *warp_size)
{
    (void)device_function, (void)thread_limit, (void)tid, (void)bid, (void)block, (void)grid;
    (void)warp_size;
    add(&kernels, module, host_function, name, 0);
}

void __cudaRegisterVar(void **module, char *host_variable, char *device_variable, const char *name,
                       int external, size_t bytes, int constant, int global)
{
    (void)device_variable, (void)external, (void)constant, (void)global;
    add(&variables, module, host_variable, name, bytes);
}

void __cudaRegisterManagedVar(void **module, void **host_pointer, char *device_variable,
                              const char *name, int external, size_t bytes, int constant,
                              int global)
{
    (void)module, (void)host_pointer, (void)device_variable, (void)name, (void)external;
    (void)bytes, (void)constant, (void)global;
    sim_unsupported("a __managed__ variable");
}

static Entry *find(Entry *list, const void *key)
{
    while (list && list->host != key && list != key)
        list = list->next;
    return list;
}

cudaError_t cudaGetKernel(cudaKernel_t *kernel, const void *host_function)
{
    Entry *entry = find(kernels, host_function);
    if (!kernel || !entry)
        return runtime_result(kernel ? cudaErrorInvalidDeviceFunction : cudaErrorInvalidValue);
    *kernel = (cudaKernel_t)entry;
    return cudaSuccess;
}

cudaError_t __cudaGetKernel(cudaKernel_t *kernel, const void *host_function)
{
    return cudaGetKernel(kernel, host_function);
}

RuntimeKernel *runtime_kernel(const void *key)
{
    Entry *entry = find(kernels, key);
    if (!entry)
        return NULL;
    if (!entry->kernel.code) {
        SimKernel *code = sim_module_kernel(entry->module, entry->name);
        size_t used = sim_kernel_shared_bytes(code);
        size_t left = used < CARD_PLAIN_SHARED_BYTES ? CARD_PLAIN_SHARED_BYTES - used : 0;
        entry->kernel = (RuntimeKernel){code, left, cudaSharedmemCarveoutDefault};
    }
    return &entry->kernel;
}

uint64_t runtime_variable(const void *symbol, size_t *bytes)
{
    const Entry *entry = find(variables, symbol);
    if (!entry)
        return 0;
    uint64_t address = sim_module_variable(entry->module, entry->name);
    if (!address)
        sim_unsupported("a variable that is missing from its file's PTX");
    *bytes = entry->variable_bytes;
    return address;
}
