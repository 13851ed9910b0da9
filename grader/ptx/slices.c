// See slices.h.
#include "ptx/slices.h"

#include <string.h>

uint64_t slice_field(Slice slice, size_t offset, size_t bytes)
{
    uint64_t value = 0;
    while (bytes--)
        value = value << 8 | (offset + bytes < slice.length ? slice.at[offset + bytes] : 0);
    return value;
}

bool slice_take(Slice *slice, uint64_t header_bytes, uint64_t body_bytes, Slice *body)
{
    if (header_bytes > slice->length || body_bytes > slice->length - header_bytes)
        return false;
    *body = (Slice){slice->at + header_bytes, body_bytes};
    *slice = (Slice){body->at + body_bytes, slice->length - header_bytes - body_bytes};
    return true;
}

Slice slice_part(Slice whole, uint64_t offset, uint64_t bytes)
{
    Slice part = {whole.at, 0};
    slice_take(&whole, offset, bytes, &part);
    return part;
}

static Slice section_header(Slice file, uint64_t index)
{
    Slice table = slice_part(file, ELF_FIELD(file, Elf64_Ehdr, e_shoff),
                             ELF_FIELD(file, Elf64_Ehdr, e_shnum) * sizeof(Elf64_Shdr));
    return slice_part(table, index * sizeof(Elf64_Shdr), sizeof(Elf64_Shdr));
}

Slice elf_section(Slice file, uint64_t index)
{
    Slice header = section_header(file, index);
    return slice_part(file, ELF_FIELD(header, Elf64_Shdr, sh_offset),
                      ELF_FIELD(header, Elf64_Shdr, sh_size));
}

size_t elf_find_section(Slice file, const char *wanted, Slice *contents)
{
    size_t length = strlen(wanted) + 1, count = 0;
    Slice header, names = elf_section(file, ELF_FIELD(file, Elf64_Ehdr, e_shstrndx));
    *contents = slice_part(file, 0, 0);
    for (uint64_t i = 0; (header = section_header(file, i)).length; i++) {
        Slice name = slice_part(names, ELF_FIELD(header, Elf64_Shdr, sh_name), length);
        if (name.length && memcmp(name.at, wanted, length) == 0) {
            *contents = elf_section(file, i);
            count++;
        }
    }
    return count;
}
