// Whole files and folders. A function that fails returns its reason as a sentence naming the path.
#ifndef WARPLAB_FILES_H
#define WARPLAB_FILES_H

#include "base/pool.h"

#include <stdbool.h>
#include <stdio.h>

// NULL on success, else what went wrong, ready to print.
typedef const char *Error;

// `data` has a NUL after its `length` bytes.
typedef struct {
    char *data;
    size_t length;
} Bytes;

// Reads a regular file, and refuses one of more than `limit` bytes unread.
Error file_read(Pool *pool, const char *path, size_t limit, Bytes *bytes);
// As file_read, and refuses a file that holds NUL bytes.
Error file_read_text(Pool *pool, const char *path, size_t limit, Bytes *bytes);
// Readers see the old contents or the new, never a part.
Error file_write(Pool *pool, const char *path, const void *data, size_t length);
// The same, for contents too large to hold. After an error of the writer's, the old ones stay.
typedef Error FileWriter(Pool *pool, FILE *out, const void *context);
Error file_write_by(Pool *pool, const char *path, FileWriter *writer, const void *context);

bool file_exists(const char *path);
bool file_same(const char *path, const char *other);
bool file_is_folder(const char *path);
const char *file_base_name(const char *path);
// The part before the base name, or ".".
const char *file_folder(Pool *pool, const char *path);
// Absolute and free of symbolic links. NULL if there is no such file.
const char *file_real_path(Pool *pool, const char *path);

// Makes the missing parents too.
Error folder_make(Pool *pool, const char *path);
// Sorted names, without hidden ones. Empty if the folder cannot be read.
Strings folder_list(Pool *pool, const char *path);
void folder_remove(const char *path);

#endif
