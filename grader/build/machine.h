// This machine: the course on it, its toolchain and its card.
#ifndef WARPLAB_MACHINE_H
#define WARPLAB_MACHINE_H

#include "build/toolchain.h"
#include "finding.h"
#include "run/confine.h"

typedef struct {
    Course course;
    Toolchain toolchain;
    const Confinement *confinement; // NULL until machine_confine has found one

    bool has_card;
    const char *card_name;
    int resident_threads;
    Finding no_card; // why not, with the cure
    int arch;        // what to build for
} Machine;

// `root` as for course_open. The machine has no card until machine_find_card has looked.
Error machine_open(Pool *pool, const char *root, Machine *machine);
void machine_find_card(Pool *pool, Machine *machine);

#endif
