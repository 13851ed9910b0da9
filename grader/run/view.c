// See view.h.
#include "run/view.h"

#include "base/text.h"

#include <string.h>

static bool is_within(const char *path, const char *folder)
{
    return text_starts(path, folder) && strchr("/", path[strlen(folder)]);
}

static void add(Pool *pool, View *view, ViewRule rule)
{
    for (ViewRule *old = view->at; old < view->at + view->count; old++)
        if (text_equal(old->path, rule.path)) {
            old->kind = rule.kind == VIEW_MASKED ? VIEW_MASKED : old->kind;
            return;
        }
    LIST_PUSH(pool, view, rule);
    size_t at = view->count - 1;
    for (; at > 0 && strlen(view->at[at - 1].path) > strlen(rule.path); at--)
        view->at[at] = view->at[at - 1];
    view->at[at] = rule;
}

void view_show(Pool *pool, View *view, const char *path)
{
    const char *real = path[0] == '/' ? file_real_path(pool, path) : NULL;
    if (!real || text_equal(real, "/"))
        return;
    add(pool, view, (ViewRule){VIEW_SHOWN, real});
    const char *name = pool_format(pool, "/%s", text_join(pool, text_split(pool, path, "/"), "/"));
    if (!text_equal(name, real) && !strstr(name, "/.."))
        add(pool, view, (ViewRule){VIEW_LINK, name, real});
}

void view_mask(Pool *pool, View *view, const char *path)
{
    const char *real = file_real_path(pool, path);
    if (real)
        add(pool, view, (ViewRule){VIEW_MASKED, real});
}

// By the first `count` rules.
static bool shows(const View *view, size_t count, const char *path)
{
    while (count-- > 0)
        if (is_within(path, view->at[count].path))
            return view->at[count].kind != VIEW_MASKED;
    return false;
}

bool view_shows(const View *view, const char *real_path)
{
    return shows(view, view->count, real_path);
}

// Whether the rule changes anything that the rules around it have not.
static bool matters(const View *view, size_t index)
{
    return shows(view, index, view->at[index].path) == (view->at[index].kind == VIEW_MASKED);
}

Strings view_holes(Pool *pool, const View *view)
{
    Strings holes = {0};
    for (size_t i = 0; i < view->count; i++)
        if (view->at[i].kind == VIEW_MASKED && matters(view, i))
            LIST_PUSH(pool, &holes, view->at[i].path);
    return holes;
}

void view_as_mounts(Pool *pool, const View *view, Strings *options)
{
    for (size_t i = 0; i < view->count; i++) {
        const ViewRule *rule = &view->at[i];
        if (!matters(view, i))
            continue;
        // The parents that bubblewrap makes unasked are closed to other users.
        STRINGS_ADD(pool, options, "--dir", file_folder(pool, rule->path));
        if (rule->kind == VIEW_LINK)
            STRINGS_ADD(pool, options, "--symlink", rule->target, rule->path);
        else if (rule->kind == VIEW_SHOWN)
            STRINGS_ADD(pool, options, "--ro-bind", rule->path, rule->path);
        else if (file_is_folder(rule->path))
            STRINGS_ADD(pool, options, "--tmpfs", rule->path);
        else
            STRINGS_ADD(pool, options, "--ro-bind", "/dev/null", rule->path);
    }
}

// Landlock can only allow, so a folder with a hole in it is allowed entry by entry.
static void carve(Pool *pool, const char *path, Strings holes, Strings *pieces)
{
    bool whole = true;
    for (size_t i = 0; i < holes.count; i++) {
        if (text_equal(holes.at[i], path))
            return;
        whole &= !is_within(holes.at[i], path);
    }
    if (whole) {
        LIST_PUSH(pool, pieces, path);
        return;
    }
    Strings names = folder_list(pool, path);
    for (size_t i = 0; i < names.count; i++)
        carve(pool, pool_format(pool, "%s/%s", path, names.at[i]), holes, pieces);
}

Strings view_as_pieces(Pool *pool, const View *view)
{
    Strings pieces = {0}, holes = view_holes(pool, view);
    for (size_t i = 0; i < view->count; i++)
        if (view->at[i].kind == VIEW_SHOWN && matters(view, i))
            carve(pool, view->at[i].path, holes, &pieces);
    return pieces;
}
