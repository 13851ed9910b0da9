// Bytes of a compiled file, which no field in it can lead out of.
#ifndef WARPLAB_PTX_SLICES_H
#define WARPLAB_PTX_SLICES_H

#include "ptx/ptx.h"

#include <elf.h>

typedef struct {
    const unsigned char *at;
    size_t length;
} Slice;

// A little-endian number, of which bytes past the slice's end are 0.
uint64_t slice_field(Slice slice, size_t offset, size_t bytes);
// Takes a header and its body off the front of `slice`, if both fit.
bool slice_take(Slice *slice, uint64_t header_bytes, uint64_t body_bytes, Slice *body);
// Empty unless it lies within `whole`.
Slice slice_part(Slice whole, uint64_t offset, uint64_t bytes);

#define ELF_FIELD(slice, Type, member)                                                             \
    slice_field(slice, offsetof(Type, member), sizeof(((Type *)NULL)->member))

Slice elf_section(Slice file, uint64_t index);
// Returns how many sections have this name, and stores the last.
size_t elf_find_section(Slice file, const char *wanted, Slice *contents);

// ---- machine.c

// Gives each of the module's kernels its code from `file`, an ELF file that ptxas wrote.
void machine_code_read(Pool *pool, Slice file, PtxModule *module);

#endif
