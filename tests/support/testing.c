// See testing.h.
#include "support/testing.h"

#include <locale.h>

Pool *const pool = &(Pool){0};

int use_utf8(void **state)
{
    return setlocale(LC_CTYPE, "C.UTF-8") ? 0 : -1;
}

void check_text(const char *text, const char *part, bool wanted, const char *file, int line)
{
    if (text && (strstr(text, part) != NULL) == wanted)
        return;
    fprintf(stderr, "%s\n", text ? text : "(no text)");
    fail_msg("%s:%d: the text above %s '%s'", file, line, wanted ? "lacks" : "holds", part);
}

void check_number(double got, double wanted, const char *file, int line)
{
    if (!(fabs(got - wanted) <= 1e-9 * fabs(wanted)))
        fail_msg("%s:%d: %.12g is not %.12g", file, line, got, wanted);
}
