// See landlock.h.
#include "keeper/landlock.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <sys/stat.h>

enum { EXECUTE = 1, WRITE_FILE = 2, READ_FILE = 4, READ_FOLDER = 8 };
enum { FIRST_RIGHTS = (1 << 13) - 1, MOVE = 1 << 13, TRUNCATE = 1 << 14 };
enum { TCP_BIND_AND_CONNECT = 3, ABSTRACT_SOCKETS_AND_SIGNALS = 3, RULE_PATH_BENEATH = 1 };

static uint64_t file_rights(void)
{
    long version = landlock_version();
    return FIRST_RIGHTS | (version >= 2 ? MOVE : 0) | (version >= 3 ? TRUNCATE : 0);
}

int landlock_begin(void)
{
    long version = landlock_version();
    const uint64_t denied[] = {file_rights(), version >= 4 ? TCP_BIND_AND_CONNECT : 0,
                               version >= 6 ? ABSTRACT_SOCKETS_AND_SIGNALS : 0};
    return (int)syscall(CALL_CREATE_RULESET, denied, sizeof denied, 0);
}

bool landlock_allow(int rules, const char *path, Access access)
{
    static const uint64_t RIGHTS[] = {
        [MAY_READ] = EXECUTE | READ_FILE | READ_FOLDER,
        [MAY_READ_AND_WRITE] = READ_FILE | READ_FOLDER | WRITE_FILE | TRUNCATE,
        [MAY_DO_ALL] = UINT64_MAX,
    };
    struct __attribute__((packed)) {
        uint64_t rights;
        int32_t fd;
    } rule = {RIGHTS[access] & file_rights(), open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC)};
    if (rule.fd < 0)
        return errno == ENOENT;
    struct stat file;
    bool allowed = fstat(rule.fd, &file) == 0;
    if (allowed && !S_ISDIR(file.st_mode))
        rule.rights &= EXECUTE | READ_FILE | WRITE_FILE | TRUNCATE;
    if (allowed && !S_ISLNK(file.st_mode))
        allowed = syscall(CALL_ADD_RULE, rules, RULE_PATH_BENEATH, &rule, 0) == 0;
    close(rule.fd);
    return allowed;
}

bool landlock_enforce(int rules)
{
    return syscall(CALL_RESTRICT_SELF, rules, 0) == 0;
}
