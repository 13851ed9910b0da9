// Finds PTX in a fat binary: a header, then entries that each have a header and a payload.
// NVIDIA does not document the layout. The offsets are those of nvcc 12.4 and 13.0.
#include "ptx/slices.h"

#include <string.h>

static const unsigned char MAGIC[] = {0x50, 0xED, 0x55, 0xBA};

enum { HEADER_SIZE_AT = 6, CONTENTS_SIZE_AT = 8, HEADER_BYTES = 16 };
enum {
    ENTRY_SIZE_AT = 4,
    PAYLOAD_SIZE_AT = 8,
    ARCH_AT = 28,
    FLAGS_AT = 40,
    LEAST_ENTRY_BYTES = 48
};
enum { KIND_PTX = 1, KIND_MACHINE_CODE = 2, COMPRESSED = 0x2000 | 0x8000 };

// An `arch` of 0 stands for any.
static bool find_entry(Slice fatbin, unsigned kind, unsigned arch, Slice *payload,
                       bool *saw_compressed)
{
    Slice entries;
    if (fatbin.length < HEADER_BYTES ||
        !slice_take(&fatbin, slice_field(fatbin, HEADER_SIZE_AT, 2),
                    slice_field(fatbin, CONTENTS_SIZE_AT, 8), &entries))
        return false;
    while (entries.length >= LEAST_ENTRY_BYTES) {
        Slice entry = entries;
        uint64_t header_bytes = slice_field(entry, ENTRY_SIZE_AT, 4);
        if (header_bytes < LEAST_ENTRY_BYTES ||
            !slice_take(&entries, header_bytes, slice_field(entry, PAYLOAD_SIZE_AT, 8), payload))
            return false;
        if (slice_field(entry, 0, 2) != kind || (arch && slice_field(entry, ARCH_AT, 4) != arch))
            continue;
        if (!(slice_field(entry, FLAGS_AT, 8) & COMPRESSED))
            return true;
        *saw_compressed = true;
    }
    return false;
}

Error ptx_extract(Pool *pool, const void *bytes, size_t length, const char **text)
{
    Slice payload;
    bool saw_compressed = false;
    if (length >= sizeof MAGIC && memcmp(bytes, MAGIC, sizeof MAGIC) == 0 &&
        find_entry((Slice){bytes, length}, KIND_PTX, 0, &payload, &saw_compressed)) {
        *text = pool_copy(pool, (const char *)payload.at, payload.length);
        return NULL;
    }
    return saw_compressed ? "the compiled file's PTX is compressed: nvcc needs --no-compress"
                          : "the compiled file holds no PTX";
}

// ---- Shared objects

// Takes the first fat binary off `code`. nvcc's linking step adds one that holds no PTX.
static bool take_fat_binary(Slice *code, Slice *fatbin)
{
    Slice entries;
    *fatbin = *code;
    return code->length >= HEADER_BYTES && memcmp(code->at, MAGIC, sizeof MAGIC) == 0 &&
           slice_field(*code, HEADER_SIZE_AT, 2) == HEADER_BYTES &&
           slice_take(code, HEADER_BYTES, slice_field(*code, CONTENTS_SIZE_AT, 8), &entries);
}

Error ptx_read_library(Pool *pool, const char *path, PtxModule *module)
{
    Bytes bytes;
    Error error = file_read(pool, path, SIZE_MAX, &bytes);
    if (error)
        return error;
    Slice code = {0}, fatbin, with_ptx = {0};
    size_t sections = elf_find_section((Slice){(const unsigned char *)bytes.data, bytes.length},
                                       ".nv_fatbin", &code);
    const char *text = NULL;
    size_t texts = 0;
    while (take_fat_binary(&code, &fatbin))
        if (!ptx_extract(pool, fatbin.at, fatbin.length, &text)) {
            texts++;
            with_ptx = fatbin;
        }
    if (sections > 1 || texts > 1 || code.length > 0)
        return "the compiled file holds device code that nvcc did not put there";
    error = text ? ptx_parse(pool, text, module) : "the compiled file holds no PTX";
    bool is_compressed;
    if (!error &&
        find_entry(with_ptx, KIND_MACHINE_CODE, (unsigned)module->arch, &code, &is_compressed))
        machine_code_read(pool, code, module);
    return error;
}
