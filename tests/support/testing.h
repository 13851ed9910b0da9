// What every test program includes: CMocka, a pool, and assertions about text and numbers.
#ifndef WARPLAB_TESTING_H
#define WARPLAB_TESTING_H

#include "base/text.h"

#include <math.h>
#include <setjmp.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

// CMocka hands every test a `state`, which these have no use for.
#pragma GCC diagnostic ignored "-Wunused-parameter"

// Lasts as long as the program.
extern Pool *const pool;

// A group's set-up: the locale that `grade` runs in.
int use_utf8(void **state);

#define assert_contains(text, part) check_text(text, part, true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_text(text, part, false, __FILE__, __LINE__)
#define assert_near(got, wanted) check_number(got, wanted, __FILE__, __LINE__)

void check_text(const char *text, const char *part, bool wanted, const char *file, int line);
void check_number(double got, double wanted, const char *file, int line);

#endif
