// SHA-256, to name cached builds and graded files. A class shares one cache, so a student must not
// be able to write a file whose name collides with another's.
#ifndef WARPLAB_DIGEST_H
#define WARPLAB_DIGEST_H

#include "base/pool.h"

// 64 hexadecimal digits.
char *digest_of(Pool *pool, const void *data, size_t length);

#endif
