// The keeper's descendants, as /proc shows them: ending them, and measuring what they use.
#ifndef WARPLAB_FAMILY_H
#define WARPLAB_FAMILY_H

#include "keeper/notes.h"

void family_kill_children(void);

// The cap that they are over, all together, or NOTE_NONE. `folder` is their scratch space.
NoteKind family_excess(const char *folder, size_t max_resident_bytes);

#endif
