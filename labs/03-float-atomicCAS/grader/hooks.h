// Lab 03: the hooks and cases that the table in grader.c names, and what their files share.
#ifndef LAB03_HOOKS_H
#define LAB03_HOOKS_H

#include "../float_atomics.h"
#include "lab.h"

#include <math.h>
#include <string.h>

enum { INTO_MAX_N = 4096, QUIET_NAN = 0x7FC00000 };

static inline uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float float_of(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// Floats that count as equal have the same key.
static inline uint32_t key_of(float value)
{
    return isnan(value) ? QUIET_NAN : value == 0 ? 0 : bits_of(value);
}

static inline bool same(float a, float b)
{
    return key_of(a) == key_of(b);
}

typedef enum { MAX, MIN, ADD } Operation;

// What an update does to the cell, rightly or by a known mistake.
typedef float Update(Operation operation, float cell, float value);

typedef struct {
    uint32_t key;      // first, so that compare_keys takes a node for a key
    int reached, left; // by edges that change the value; the first value is reached once more
    int parent;        // towards the node that stands for all those connected to this one
} Node;

typedef enum { FITS, NEVER_HELD, REPLACED_TWICE, APART, WRONG_END } FlawKind;

typedef struct {
    FlawKind kind;
    int index; // of the old value that shows it
    Node node; // that value's; for WRONG_END, that of the value where the trail ends
} Flaw;

// ---- inputs.c

extern const LabPattern OUTLIERS, ODD_NANS, FROM_NAN, FROM_FRACTION;
extern const LabCase INTO_CASES[], RANGE_CASES[];

void prepare_max(LabCall *call);
void prepare_min(LabCall *call);
void prepare_add(LabCall *call);
const char *refuse_only_nans(const LabCall *call);

// ---- order.c

// Why the old values fit no serial order of this update, or FITS.
Flaw find_flaw(const LabCall *call, Operation operation, Update *update);

// ---- checks.c

float as_specified(Operation operation, float cell, float value);
void check_max(LabCall *call);
void check_min(LabCall *call);
void check_add(LabCall *call);
void expect_range(LabCall *call);

// ---- diagnoses.c

void diagnose_unwritten(LabCall *call, Flaw flaw);
void diagnose_other_update(LabCall *call, Operation operation);
void diagnose_new_values(LabCall *call, Operation operation);
void diagnose_range(LabCall *call);

#endif
