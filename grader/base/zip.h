// Zip archives with no compression, which `grade` can write and read with no library.
#ifndef WARPLAB_ZIP_H
#define WARPLAB_ZIP_H

#include "base/files.h"
#include "base/text.h"

#include <time.h>

typedef struct {
    const char *path; // UTF-8
    Bytes bytes;
} ZipEntry;

typedef LIST(ZipEntry) ZipEntries;

// Writes one entry at a time, and keeps only their headers.
typedef struct {
    FILE *out;
    Text directory;
    size_t entries, bytes; // written so far
    struct tm now;
} ZipWriter;

// The format holds fewer than 65,535 entries and 4 GiB.
void zip_begin(ZipWriter *zip, FILE *out);
void zip_add(ZipWriter *zip, ZipEntry entry);
void zip_end(ZipWriter *zip, Pool *pool);
// All three, into memory.
Bytes zip_make(Pool *pool, ZipEntries entries);
// Empty unless `zip` is whole, and no entry of it is compressed.
ZipEntries zip_entries(Pool *pool, Bytes zip);

#endif
