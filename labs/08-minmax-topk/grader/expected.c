// Lab 08: the right answer to each task.
#include "hooks.h"

// ---- min_max

void expect_extremes(LabCall *call)
{
    const int *in = lab_input(call, "d_in");
    int low = in[0], high = in[0];
    for (int i = 1, n = call->n; i < n; i++) {
        low = in[i] < low ? in[i] : low;
        high = in[i] > high ? in[i] : high;
    }
    *(int *)lab_expected(call, "d_min") = low;
    *(int *)lab_expected(call, "d_max") = high;
}

// ---- arg_max

int first_largest(const int *in, int from, int to)
{
    int best = from, largest = in[from];
    for (int i = from + 1; i < to; i++)
        if (in[i] > largest)
            largest = in[best = i];
    return best;
}

void expect_index(LabCall *call)
{
    *(int *)lab_expected(call, "d_index") = first_largest(lab_input(call, "d_in"), 0, call->n);
}

// ---- top_k

int count_of(const int *values, int count, int wanted)
{
    int found = 0;
    for (int i = 0; i < count; i++)
        found += values[i] == wanted;
    return found;
}

int largest_of(const int *values, int count, int k, bool distinct, int *top)
{
    // Starting at the larger end spares sorted input an insertion for every element.
    int step = values[0] < values[count - 1] ? -1 : 1, kept = 0;
    for (int i = step > 0 ? 0 : count - 1; i >= 0 && i < count; i += step) {
        int value = values[i];
        if ((kept == k && value <= top[k - 1]) || (distinct && count_of(top, kept, value)))
            continue;
        int slot = kept < k ? kept++ : k - 1;
        for (; slot > 0 && top[slot - 1] < value; slot--)
            top[slot] = top[slot - 1];
        top[slot] = value;
    }
    return kept;
}

void expect_top(LabCall *call)
{
    largest_of(lab_input(call, "d_in"), call->n, lab_int(call, "k"), false,
               lab_expected(call, "d_top"));
}
