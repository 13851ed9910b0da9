// Picks the largest waste for --explain: the count that most exceeds the reference's. Counts of
// different things are ranked by rough weights, which are never shown, since they are no times.
#include "report/explain.h"

#include "sim/core.h"

// In warp instructions. A launch costs the same at any size, so its weight shrinks with the case.
#define LAUNCH_WEIGHT 1e6
// A count must be this many times the reference's, and its excess weigh this share of the
// submission's instructions, to be worth a student's attention.
#define LEAST_RATIO 1.25
#define LEAST_SHARE 0.05

// The amount is `times` one count, less another.
typedef struct {
    double weight;
    int times, count, less;
    bool always_waste; // even with no reference to compare with
    const char *what, *cure;
} Waste;

enum { NOTHING = -1 };

static const Waste WASTES[] = {
    {8, 1, COUNT_SECTORS, COUNT_LEAST_SECTORS, true, "sectors moved beyond the least",
     "let neighbouring lanes access neighbouring addresses"},
    {8, 1, COUNT_LEAST_SECTORS, NOTHING, false, "sectors' worth of global reads and writes",
     "pass over the data fewer times, and keep partial results in registers or shared memory"},
    {32, 1, COUNT_COLLISIONS, NOTHING, true, "atomics that collide within a warp",
     "combine the lanes' values first, and let one lane do the update"},
    {16, 1, COUNT_GLOBAL_ATOMICS, NOTHING, false, "global atomics",
     "combine more in each thread or block before updating global memory"},
    {4, 1, COUNT_BANK_CONFLICTS, NOTHING, true, "extra passes over shared memory",
     "pad the array or change the index, so that the lanes use different banks"},
    {8, 1, COUNT_BARRIERS, NOTHING, false, "arrivals of a warp at a barrier",
     "give each thread more elements between barriers, and use shuffles within a warp"},
    {1.0 / PROFILE_LANES, 1, COUNT_IDLE_LANES, NOTHING, true, "lanes idle in an instruction",
     "give the work to neighbouring threads, so that whole warps take a branch or skip it"},
    // Every other waste brings instructions with it, and is the more useful one to name.
    {0.25 / PROFILE_LANES, PROFILE_LANES, COUNT_INSTRUCTIONS, COUNT_IDLE_LANES, false,
     "thread instructions", "do less for each element, or take several elements with each load"},
};

LineCounts explain_totals(const Reply *reply)
{
    LineCounts totals = {0};
    for (int row = 0; reply && row < PROFILE_LINES; row++)
        for (int kind = 0; kind < COUNT_KINDS; kind++)
            totals.counts[kind] += reply->profile.lines[row].counts[kind];
    return totals;
}

static double amount(const Waste *waste, const LineCounts *row)
{
    return waste->times * (double)row->counts[waste->count] -
           (waste->less == NOTHING ? 0 : (double)row->counts[waste->less]);
}

static double excess(double yours, double reference)
{
    return yours >= LEAST_RATIO * reference ? yours - reference : 0;
}

static const char *describe(Pool *pool, const Explanation *explanation, const Waste *waste)
{
    const LineCounts *rows = explanation->yours->profile.lines, *worst = rows;
    for (const LineCounts *row = rows; row < rows + PROFILE_LINES; row++)
        if (amount(waste, row) > amount(waste, worst))
            worst = row;
    LineCounts yours = explain_totals(explanation->yours);
    LineCounts reference = explain_totals(explanation->reference);
    return pool_format(
        pool, "The largest waste is %.0f %s%s%s: %s.", amount(waste, &yours), waste->what,
        explanation->reference
            ? pool_format(pool, " (the reference has %.0f)", amount(waste, &reference))
            : "",
        worst->line ? pool_format(pool, ", %.0f of them at line %llu", amount(waste, worst),
                                  (unsigned long long)worst->line)
                    : "",
        waste->cure);
}

const char *explain_waste(Pool *pool, const Explanation *explanation)
{
    const Reply *rival = explanation->reference;
    const Usage *usage = &explanation->yours->usage;
    if (usage->launches == 0)
        return "It launches no kernel, so there is nothing to count.";
    if (rival && usage->most_blocks < SIM_MULTIPROCESSORS &&
        rival->usage.most_blocks >= SIM_MULTIPROCESSORS)
        return "The largest waste is the multiprocessors that get no block: launch more blocks.";

    LineCounts yours = explain_totals(explanation->yours), reference = explain_totals(rival);
    double heaviest = LEAST_SHARE * (double)yours.counts[COUNT_INSTRUCTIONS];
    const Waste *largest = NULL;
    for (const Waste *waste = WASTES; waste < WASTES + COUNT_OF(WASTES); waste++) {
        double weight = waste->weight * excess(amount(waste, &yours), amount(waste, &reference));
        if ((rival || waste->always_waste) && weight > heaviest) {
            heaviest = weight;
            largest = waste;
        }
    }
    if (rival && LAUNCH_WEIGHT * explanation->share *
                         excess((double)usage->launches, (double)rival->usage.launches) >
                     heaviest)
        return pool_format(pool,
                           "The largest waste is %llu launches (the reference has %llu): do more "
                           "in each.",
                           (unsigned long long)usage->launches,
                           (unsigned long long)rival->usage.launches);
    return largest ? describe(pool, explanation, largest)
           : rival ? "No count is much above the reference's."
                   : "No waste stands out.";
}
