// See files.h.
#include "base/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static Error failure(Pool *pool, const char *action, const char *path)
{
    return pool_format(pool, "cannot %s %s: %s", action, path, strerror(errno));
}

Error file_read(Pool *pool, const char *path, size_t limit, Bytes *bytes)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return failure(pool, "read", path);
    if (!S_ISREG(status.st_mode))
        return pool_format(pool, "%s is %s", path,
                           S_ISDIR(status.st_mode) ? "a folder, not a file" : "not a regular file");
    if ((size_t)status.st_size > limit)
        return pool_format(pool, "%s has %lld bytes; the limit is %zu", path,
                           (long long)status.st_size, limit);
    FILE *file = fopen(path, "rbe");
    if (!file)
        return failure(pool, "read", path);
    bytes->data = pool_alloc(pool, (size_t)status.st_size + 1);
    bytes->length = fread(bytes->data, 1, (size_t)status.st_size, file);
    Error error = ferror(file) ? failure(pool, "read", path) : NULL;
    fclose(file);
    return error;
}

Error file_read_text(Pool *pool, const char *path, size_t limit, Bytes *bytes)
{
    Error error = file_read(pool, path, limit, bytes);
    if (!error && strlen(bytes->data) != bytes->length)
        return pool_format(pool,
                           "%s holds NUL bytes, as UTF-16 and binary files do. "
                           "Save it as UTF-8 text.",
                           path);
    return error;
}

// Errors name `path`, of which `opened` may be a draft.
static Error write_whole(Pool *pool, const char *opened, const char *path, FileWriter *writer,
                         const void *context)
{
    FILE *file = fopen(opened, "wbe");
    if (!file)
        return failure(pool, "write", path);
    Error error = writer(pool, file, context);
    if (!error && ferror(file))
        error = failure(pool, "write", path);
    return fclose(file) != 0 && !error ? failure(pool, "write", path) : error;
}

Error file_write_by(Pool *pool, const char *path, FileWriter *writer, const void *context)
{
    // A link, a pipe or /dev/stdout must be written through, not replaced.
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return write_whole(pool, path, path, writer, context);

    static atomic_uint serial;
    const char *draft = pool_format(pool, "%s.%d-%u.part", path, (int)getpid(), serial++);
    Error error = write_whole(pool, draft, path, writer, context);
    if (!error && rename(draft, path) != 0)
        error = failure(pool, "write", path);
    if (error)
        unlink(draft);
    return error;
}

static Error write_bytes(Pool *pool, FILE *out, const void *context)
{
    (void)pool;
    const Bytes *bytes = context;
    fwrite(bytes->data, 1, bytes->length, out);
    return NULL;
}

Error file_write(Pool *pool, const char *path, const void *data, size_t length)
{
    return file_write_by(pool, path, write_bytes, &(Bytes){(char *)data, length});
}

bool file_exists(const char *path)
{
    return access(path, F_OK) == 0;
}

bool file_same(const char *path, const char *other)
{
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

const char *file_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool file_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

const char *file_folder(Pool *pool, const char *path)
{
    const char *slash = strrchr(path, '/');
    return !slash ? "." : pool_copy(pool, path, slash == path ? 1 : (size_t)(slash - path));
}

const char *file_real_path(Pool *pool, const char *path)
{
    char *resolved = realpath(path, NULL);
    const char *copy = resolved ? pool_format(pool, "%s", resolved) : NULL;
    free(resolved);
    return copy;
}

Error folder_make(Pool *pool, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (slash && slash != path && !file_exists(path)) {
        Error error = folder_make(pool, pool_copy(pool, path, (size_t)(slash - path)));
        if (error)
            return error;
    }
    return mkdir(path, 0777) == 0 || errno == EEXIST ? NULL : failure(pool, "create", path);
}

Strings folder_list(Pool *pool, const char *path)
{
    Strings names = {0};
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.')
            LIST_PUSH(pool, &names, pool_format(pool, "%s", entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
    return names;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}
