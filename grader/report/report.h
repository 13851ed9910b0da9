// The writers of reports. Each is one function over the result structure, and one row of FORMATS.
#ifndef WARPLAB_REPORT_H
#define WARPLAB_REPORT_H

#include "judge/score.h"

typedef struct {
    LIST(Result) results;
    bool whole_course; // `grade all`, which has a total even over one lab
    bool colour;
} Report;

typedef struct {
    const char *name;
    void (*write)(Pool *pool, FILE *out, const Report *report);
    bool for_ci; // asking for it implies --confine
} Format;

extern const Format FORMATS[];
extern const size_t FORMAT_COUNT;

void report_text(Pool *pool, FILE *out, const Report *report);
void report_json(Pool *pool, FILE *out, const Report *report);

// The parts of report_text, for showing each lab as soon as it is graded.
void report_text_lab(Pool *pool, FILE *out, const Result *result, bool colour);
void report_text_total(FILE *out, const Report *report);
// A finding by itself, set out as it would be under a task.
void report_text_finding(Pool *pool, FILE *out, const Lab *lab, const Finding *finding);

// The three scores of all the labs together.
Result report_total(const Report *report);

// The command that grades one task of a result again, with the same seed.
char *replay_command(Pool *pool, const Result *result, const TaskResult *task);

extern const char *const STATUS_NAMES[];

#endif
