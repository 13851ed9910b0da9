// What a confined process sees of the file system: some folders are shown, and some within those
// are masked. The innermost rule decides, and what no rule covers is not there.
#ifndef WARPLAB_VIEW_H
#define WARPLAB_VIEW_H

#include "base/files.h"

typedef enum { VIEW_SHOWN, VIEW_MASKED, VIEW_LINK } ViewKind;

typedef struct {
    ViewKind kind;
    const char *path;   // free of symbolic links, but for a VIEW_LINK
    const char *target; // of a VIEW_LINK: another name for what is shown
} ViewRule;

// Outer paths come first.
typedef LIST(ViewRule) View;

// Both pass over a path that does not exist. A path that is given to both is masked.
void view_show(Pool *pool, View *view, const char *path);
void view_mask(Pool *pool, View *view, const char *path);

bool view_shows(const View *view, const char *real_path);
// The masks that cut something out of what is shown.
Strings view_holes(Pool *pool, const View *view);

// Adds bubblewrap's options for it.
void view_as_mounts(Pool *pool, const View *view, Strings *options);
// Paths that together hold all that is shown and nothing that is masked, as Landlock needs them.
Strings view_as_pieces(Pool *pool, const View *view);

#endif
