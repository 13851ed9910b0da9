// See zip.h. An archive is each entry's header and bytes, then a directory that repeats the
// headers.
#include "base/zip.h"

#include <stdint.h>
#include <string.h>

#define ENTRY_MARK "PK\3\4"
#define DIRECTORY_MARK "PK\1\2"
#define END_MARK "PK\5\6"

// Offsets in an entry's header.
enum {
    AT_METHOD = 8,
    AT_CRC = 14,
    AT_SIZE = 18,
    AT_PATH_SIZE = 26,
    AT_EXTRA_SIZE = 28,
    AT_PATH = 30
};
enum { VERSION = 20, MADE_ON_UNIX = 3 << 8, UTF8_PATH = 1 << 11, STORED = 0, PLAIN_FILE = 0100644 };

static uint32_t crc_of(Bytes bytes)
{
    uint32_t crc = ~0u;
    for (size_t i = 0; i < bytes.length; i++) {
        crc ^= (unsigned char)bytes.data[i];
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (crc & 1 ? 0xEDB88320u : 0);
    }
    return ~crc;
}

static void put(FILE *out, int bytes, uint64_t number)
{
    for (; bytes > 0; bytes--, number >>= 8)
        fputc((int)(number & 0xFF), out);
}

static size_t get(const char *at, int bytes)
{
    size_t number = 0;
    while (bytes-- > 0)
        number = number << 8 | (unsigned char)at[bytes];
    return number;
}

// What the two kinds of header share.
static void put_header(FILE *out, const ZipEntry *entry, const struct tm *now)
{
    put(out, 2, VERSION);
    put(out, 2, UTF8_PATH);
    put(out, 2, STORED);
    put(out, 2, (uint64_t)(now->tm_hour << 11 | now->tm_min << 5 | now->tm_sec / 2));
    put(out, 2, (uint64_t)((now->tm_year - 80) * 512 + (now->tm_mon + 1) * 32 + now->tm_mday));
    put(out, 4, crc_of(entry->bytes));
    put(out, 4, entry->bytes.length);
    put(out, 4, entry->bytes.length);
    put(out, 2, strlen(entry->path));
    put(out, 2, 0); // no extra field
}

void zip_begin(ZipWriter *zip, FILE *out)
{
    *zip = (ZipWriter){out};
    text_open(&zip->directory);
    localtime_r(&(time_t){time(NULL)}, &zip->now);
}

void zip_add(ZipWriter *zip, ZipEntry entry)
{
    FILE *directory = zip->directory.stream;
    fputs(DIRECTORY_MARK, directory);
    put(directory, 2, MADE_ON_UNIX | VERSION);
    put_header(directory, &entry, &zip->now);
    put(directory, 6, 0); // no comment, the first disk, not known to be text
    put(directory, 4, (uint64_t)PLAIN_FILE << 16);
    put(directory, 4, zip->bytes);
    fputs(entry.path, directory);

    fputs(ENTRY_MARK, zip->out);
    put_header(zip->out, &entry, &zip->now);
    fputs(entry.path, zip->out);
    fwrite(entry.bytes.data, 1, entry.bytes.length, zip->out);
    zip->bytes += AT_PATH + strlen(entry.path) + entry.bytes.length;
    zip->entries++;
}

void zip_end(ZipWriter *zip, Pool *pool)
{
    const char *directory = text_close(&zip->directory, pool);
    FILE *out = zip->out;
    fwrite(directory, 1, zip->directory.length, out);
    fputs(END_MARK, out);
    put(out, 4, 0); // one disk
    put(out, 2, zip->entries);
    put(out, 2, zip->entries);
    put(out, 4, zip->directory.length);
    put(out, 4, zip->bytes);
    put(out, 2, 0); // no comment
}

Bytes zip_make(Pool *pool, ZipEntries entries)
{
    Text text;
    ZipWriter zip;
    zip_begin(&zip, text_open(&text));
    for (size_t i = 0; i < entries.count; i++)
        zip_add(&zip, entries.at[i]);
    zip_end(&zip, pool);
    char *data = text_close(&text, pool);
    return (Bytes){data, text.length};
}

ZipEntries zip_entries(Pool *pool, Bytes zip)
{
    ZipEntries entries = {0};
    const char *at = zip.data, *end = zip.data + zip.length;
    while (end - at >= AT_PATH && text_starts(at, ENTRY_MARK)) {
        size_t path_bytes = get(at + AT_PATH_SIZE, 2), size = get(at + AT_SIZE, 4);
        size_t start = AT_PATH + path_bytes + get(at + AT_EXTRA_SIZE, 2);
        if (get(at + AT_METHOD, 2) != STORED || start + size > (size_t)(end - at))
            return (ZipEntries){0};
        ZipEntry entry = {pool_copy(pool, at + AT_PATH, path_bytes),
                          {pool_copy(pool, at + start, size), size}};
        if (crc_of(entry.bytes) != get(at + AT_CRC, 4))
            return (ZipEntries){0};
        LIST_PUSH(pool, &entries, entry);
        at += start + size;
    }
    return text_starts(at, DIRECTORY_MARK) ? entries : (ZipEntries){0};
}
