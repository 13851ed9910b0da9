// See submission.h.
#include "course/submission.h"

#include "base/text.h"
#include "course/tasks.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { MOST_NAMED = 10, MOST_SEARCHED_BYTES = 1 << 20 };

// Only the files of the best rank count.
typedef enum { IN_ITS_PLACE, HAS_ITS_NAME, NAMES_A_TASK, OTHER, RANKS } Rank;

typedef struct {
    Pool *pool;
    const Course *course;
    const char *folder, *top;
    const Lab *lab;
    Strings found[RANKS]; // paths from `top`
} Search;

static bool is_name_part(char c)
{
    return isalnum((unsigned char)c) || c == '_';
}

static bool has_word(const char *text, const char *word)
{
    for (const char *at = text; (at = strstr(at, word)); at++)
        if ((at == text || !is_name_part(at[-1])) && !is_name_part(at[strlen(word)]))
            return true;
    return false;
}

static bool names_a_task(const Lab *lab, const char *path)
{
    Pool contents = {0};
    Bytes bytes;
    bool named = false;
    if (!file_read(&contents, path, MOST_SEARCHED_BYTES, &bytes))
        for (size_t i = 0; i < lab_task_count(lab); i++)
            named |= has_word(bytes.data, lab->tasks[i].name);
    pool_free(&contents);
    return named;
}

static Rank rank(const Search *search, const char *path, const char *relative)
{
    const char *source = search->lab->source;
    if (text_equal(relative, pool_format(search->pool, "labs/%s/%s", search->folder, source)))
        return IN_ITS_PLACE;
    if (strcasecmp(file_base_name(path), source) == 0)
        return HAS_ITS_NAME;
    return strcasestr(file_base_name(path), ".cu") && names_a_task(search->lab, path) ? NAMES_A_TASK
                                                                                      : OTHER;
}

static bool is_passed_over(const Search *search, const char *name)
{
    for (size_t i = 0; i < search->course->labs.count; i++)
        if (text_equal(name, search->course->labs.at[i]))
            return !text_equal(name, search->folder);
    return text_equal(name, "__MACOSX") || text_ends(name, ".pristine") || text_ends(name, "~");
}

static void walk(Search *search, const char *folder)
{
    Pool *pool = search->pool;
    Strings names = folder_list(pool, folder);
    for (size_t i = 0; i < names.count; i++) {
        const char *path = pool_format(pool, "%s/%s", folder, names.at[i]);
        const char *relative = path + strlen(search->top) + 1;
        struct stat file;
        if (is_passed_over(search, names.at[i]) || lstat(path, &file) != 0)
            continue;
        if (S_ISDIR(file.st_mode)) {
            walk(search, path);
            continue;
        }
        Strings *peers =
            &search->found[S_ISREG(file.st_mode) ? rank(search, path, relative) : OTHER];
        LIST_PUSH(pool, peers,
                  S_ISLNK(file.st_mode) ? pool_format(pool, "%s (a link)", relative) : relative);
    }
}

static const char *listed(Pool *pool, Strings paths)
{
    bool cut = paths.count > MOST_NAMED;
    const char *all = text_join(pool, (Strings){paths.at, cut ? MOST_NAMED : paths.count}, ", ");
    return pool_format(pool, "%s%s", text_clean(pool, all, strlen(all)), cut ? " and more" : "");
}

Error submission_find(Pool *pool, const Course *course, const char *folder, const Lab *lab,
                      const char *top, const char **path)
{
    Search search = {pool, course, folder, top, lab};
    walk(&search, top);
    for (const Strings *found = search.found; found < search.found + OTHER; found++) {
        if (found->count > 1)
            return pool_format(pool, "Several files could be %s: %s. Hand in only one.",
                               lab->source, listed(pool, *found));
        if (found->count == 1) {
            *path =
                text_equal(top, ".") ? found->at[0] : pool_format(pool, "%s/%s", top, found->at[0]);
            return NULL;
        }
    }
    Strings others = search.found[OTHER];
    return pool_format(pool, "%s is missing. What was handed in: %s.", lab->source,
                       others.count ? listed(pool, others) : "nothing");
}
