// Where things are: the course, which may be read-only, its labs, and the folder for builds.
#ifndef WARPLAB_COURSE_H
#define WARPLAB_COURSE_H

#include "base/files.h"

#define WARPLAB_VERSION "0.2.0"

enum { MAX_SOURCE_BYTES = 1 << 20 };

// The largest seed that JSON carries exactly. A fresh one is short enough to type.
#define MAX_SEED ((1LL << 53) - 1)
enum { FRESH_SEEDS = 1000000 };

// `grade start` leaves this file in the work folder of an installed copy.
#define WORK_MARK ".warplab-work"

typedef struct {
    const char *root;
    bool installed; // by `make install`: students work elsewhere
    // The folder whose labs/NN-name/ holds the student's own files. It is the root, except in an
    // installed copy: there, the nearest folder from here up with WORK_MARK, else this one.
    const char *work;
    const char *cache; // $WARPLAB_CACHE, else build/cache, else the user's cache folder
    Strings labs;      // folder names, in order: "04-reduce"
} Course;

// `root` NULL means the folder of the running program.
Error course_open(Pool *pool, const char *root, Course *course);

// A path below the root.
char *course_path(Pool *pool, const Course *course, const char *format, ...) PRINTF_LIKE(3);

// `path` from the work folder or the root, if it lies below either.
const char *course_relative(const Course *course, const char *path);
// The same if that names the same file from here, as it usually does; else `path`.
const char *course_shortest(const Course *course, const char *path);

// What the user types to run the grader: "./grade", or "grade" for an installed copy.
const char *course_command(void);

// The folder that `name` stands for: lab04, 4, 04-reduce, reduce or labs/04-reduce/.
Error course_find_lab(Pool *pool, const Course *course, const char *name, const char **folder);

// "lab04" for "04-reduce".
char *lab_short_name(Pool *pool, const char *folder);
// "reduce" for "04-reduce".
const char *lab_topic(const char *folder);

#endif
