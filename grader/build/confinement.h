// Finds the confinement that this machine can give, by trying each kind.
#ifndef WARPLAB_CONFINEMENT_H
#define WARPLAB_CONFINEMENT_H

#include "build/machine.h"

enum { DEFAULT_MAX_MEMORY_MB = 4096 };

typedef struct {
    Strings hidden;       // besides the course's own secrets
    Strings destinations; // of reports, which need not exist yet
    size_t max_resident_bytes;
} ConfinementSpec;

// Sets machine->confinement, or says why there is none to be had.
Error machine_confine(Pool *pool, Machine *machine, const ConfinementSpec *spec);

#endif
