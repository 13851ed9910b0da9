// See family.h. Resource limits cannot do this: RLIMIT_AS breaks CUDA, root ignores RLIMIT_NPROC,
// and none of them adds up several processes or files.
#include "keeper/family.h"

#include "base/pool.h"

#include <dirent.h>
#include <ftw.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { BLOCK_BYTES = 512 };

typedef struct {
    pid_t pid, parent;
    size_t threads, pages;
} Member;

typedef LIST(Member) Members;
typedef LIST(ino_t) Inodes;

static bool read_member(Pool *pool, Member *member)
{
    char line[1024] = "";
    FILE *file = fopen(pool_format(pool, "/proc/%d/stat", member->pid), "r");
    if (!file)
        return false;
    size_t length = fread(line, 1, sizeof line - 1, file);
    fclose(file);
    // pid (name) state, then numbers, which proc(5) counts from 4.
    enum { PARENT = 4, THREADS = 20, RESIDENT_PAGES = 24 };
    char *at = memrchr(line, ')', length);
    if (!at)
        return false;
    at += strlen(") S");
    size_t fields[RESIDENT_PAGES + 1];
    for (int i = PARENT; i <= RESIDENT_PAGES; i++)
        fields[i] = strtoull(at, &at, 10);
    *member = (Member){member->pid, (pid_t)fields[PARENT], fields[THREADS], fields[RESIDENT_PAGES]};
    return true;
}

static Members everyone(Pool *pool)
{
    Members all = {0};
    DIR *processes = opendir("/proc");
    if (!processes)
        return all;
    // cppcheck-suppress readdirCalled ; the keeper has one thread
    for (const struct dirent *entry; (entry = readdir(processes));) {
        Member member = {(pid_t)strtol(entry->d_name, NULL, 10)};
        if (member.pid > 0 && read_member(pool, &member))
            LIST_PUSH(pool, &all, member);
    }
    closedir(processes);
    return all;
}

void family_kill_children(void)
{
    Pool pool = {0};
    Members all = everyone(&pool);
    for (size_t i = 0; i < all.count; i++)
        if (all.at[i].parent == getpid()) {
            kill(-all.at[i].pid, SIGKILL);
            kill(all.at[i].pid, SIGKILL);
        }
    pool_free(&pool);
}

// The search stops once it has found too many.
static Members descendants(Pool *pool)
{
    Members all = everyone(pool), found = {0};
    for (size_t next = 0; next <= found.count && found.count <= MAX_PROCESSES; next++) {
        pid_t parent = next == 0 ? getpid() : found.at[next - 1].pid;
        for (size_t i = 0; i < all.count; i++)
            if (all.at[i].parent == parent)
                LIST_PUSH(pool, &found, all.at[i]);
    }
    return found;
}

// Files that are open but have no name, such as those of memfd_create, are in no other total.
static size_t nameless_bytes(Pool *pool, pid_t pid, Inodes *seen)
{
    size_t bytes = 0;
    DIR *fds = opendir(pool_format(pool, "/proc/%d/fd", pid));
    if (!fds)
        return 0;
    // cppcheck-suppress readdirCalled ; the keeper has one thread
    for (const struct dirent *entry; (entry = readdir(fds));) {
        struct stat file;
        bool counts = fstatat(dirfd(fds), entry->d_name, &file, 0) == 0 && S_ISREG(file.st_mode) &&
                      file.st_nlink == 0;
        for (size_t i = 0; counts && i < seen->count; i++)
            counts = seen->at[i] != file.st_ino;
        if (counts) {
            LIST_PUSH(pool, seen, file.st_ino);
            bytes += (size_t)file.st_blocks * BLOCK_BYTES;
        }
    }
    closedir(fds);
    return bytes;
}

static size_t scratch_bytes, scratch_files;

// A folder that cannot be read could hold anything.
static int add_to_scratch(const char *path, const struct stat *file, int type, struct FTW *place)
{
    (void)path, (void)place;
    scratch_bytes += type == FTW_NS ? 0 : (size_t)file->st_blocks * BLOCK_BYTES;
    return type == FTW_DNR || ++scratch_files > MAX_SCRATCH_FILES ||
           scratch_bytes > (size_t)MAX_SCRATCH_MB << 20;
}

NoteKind family_excess(const char *folder, size_t max_resident_bytes)
{
    Pool pool = {0};
    Members family = descendants(&pool);
    Inodes seen = {0};
    size_t threads = 0, bytes = 0;
    for (const Member *member = family.at; member < family.at + family.count; member++) {
        threads += member->threads;
        bytes += member->pages * (size_t)getpagesize() + nameless_bytes(&pool, member->pid, &seen);
    }
    pool_free(&pool);
    if (family.count > MAX_PROCESSES || threads > MAX_THREADS)
        return NOTE_OVER_PROCESSES;
    if (bytes > max_resident_bytes)
        return NOTE_OVER_MEMORY;
    scratch_bytes = scratch_files = 0;
    return nftw(folder, add_to_scratch, 16, FTW_PHYS) > 0 ? NOTE_OVER_SCRATCH : NOTE_NONE;
}
