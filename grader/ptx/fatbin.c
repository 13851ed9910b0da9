// Finds PTX in a fat binary: a header, then entries that each have a header and a payload.
// NVIDIA does not document the layout. The offsets are those of nvcc 12.4 and 13.0.
#include "ptx/ptx.h"

#include <string.h>

static const unsigned char MAGIC[] = {0x50, 0xED, 0x55, 0xBA};

enum { HEADER_SIZE_AT = 6, CONTENTS_SIZE_AT = 8, HEADER_BYTES = 16 };
enum { ENTRY_SIZE_AT = 4, PAYLOAD_SIZE_AT = 8, FLAGS_AT = 40, LEAST_ENTRY_BYTES = 48 };
enum { KIND_PTX = 1, COMPRESSED = 0x2000 | 0x8000 };

typedef struct {
    const unsigned char *at;
    size_t length;
} Region;

static uint64_t field(Region region, size_t offset, size_t bytes)
{
    uint64_t value = 0;
    while (bytes--)
        value = value << 8 | region.at[offset + bytes];
    return value;
}

// Takes a header and its body off the front of `region`, if both fit.
static bool take_body(Region *region, uint64_t header_bytes, uint64_t body_bytes, Region *body)
{
    if (header_bytes > region->length || body_bytes > region->length - header_bytes)
        return false;
    *body = (Region){region->at + header_bytes, body_bytes};
    *region = (Region){body->at + body_bytes, region->length - header_bytes - body_bytes};
    return true;
}

// The magic number can also occur by chance, so whatever does not fit is passed over.
static bool find_ptx(Region fatbin, Region *payload, bool *saw_compressed)
{
    Region entries;
    if (fatbin.length < HEADER_BYTES || !take_body(&fatbin, field(fatbin, HEADER_SIZE_AT, 2),
                                                   field(fatbin, CONTENTS_SIZE_AT, 8), &entries))
        return false;
    while (entries.length >= LEAST_ENTRY_BYTES) {
        Region entry = entries;
        uint64_t header_bytes = field(entry, ENTRY_SIZE_AT, 4);
        if (header_bytes < LEAST_ENTRY_BYTES ||
            !take_body(&entries, header_bytes, field(entry, PAYLOAD_SIZE_AT, 8), payload))
            return false;
        if (field(entry, 0, 2) != KIND_PTX)
            continue;
        if (!(field(entry, FLAGS_AT, 8) & COMPRESSED))
            return true;
        *saw_compressed = true;
    }
    return false;
}

Error ptx_extract(Pool *pool, const void *bytes, size_t length, const char **text)
{
    const unsigned char *at = bytes, *end = at + length;
    bool saw_compressed = false;
    for (; (at = memmem(at, (size_t)(end - at), MAGIC, sizeof MAGIC)); at++) {
        Region payload;
        if (find_ptx((Region){at, (size_t)(end - at)}, &payload, &saw_compressed)) {
            *text = pool_copy(pool, (const char *)payload.at, payload.length);
            return NULL;
        }
    }
    return saw_compressed ? "the compiled file's PTX is compressed: nvcc needs --no-compress"
                          : "the compiled file holds no PTX";
}
