// See check.h.
#include "judge/check.h"

#include "base/random.h"
#include "base/text.h"
#include "judge/verdict.h"
#include "ptx/techniques.h"
#include "report/progress.h"

#include <limits.h>

// How many more cases of a group are tried in search of a failure that has a diagnosis.
enum { EXTRA_TRIES = 12, LEAST_USAGE_N = 32 };

Outcome run_call(Pool *pool, Session *session, Call *call, const char *library, int timed_repeats)
{
    Request request = call_request(call, library, timed_repeats);
    Outcome outcome = session_ask(pool, session, &request);
    Finding wrong;
    if (outcome.status == REPLY_DONE &&
        !verdict_is_right(pool, call, session->outputs, !timed_repeats, &wrong) &&
        !outcome.has_finding) {
        outcome.has_finding = true;
        outcome.finding = wrong;
    } else if (outcome.has_finding && outcome.status <= REPLY_FAILED) {
        outcome.finding.message =
            pool_format(pool, "n = %d: %s", call->call.n, outcome.finding.message);
    }
    if (outcome.status <= REPLY_FAILED)
        outcome.finding.case_name = call->case_name;
    return outcome;
}

Outcome outcome_of_bad_case(Pool *pool, const Case *c, Error error)
{
    const char *message = pool_format(pool, "the lab's case '%s' is not valid: %s", c->name, error);
    return (Outcome){REPLY_NO_DEVICE,
                     true,
                     {FINDING_UNSUPPORTED, "bad_case", message, "Mend the lab's grader.c."}};
}

static unsigned reachable_features(Pool *pool, const PtxModule *ptx, const Reply *reply)
{
    unsigned features = 0;
    for (size_t i = 0; i < ptx->functions.count; i++) {
        uint64_t hash = hash_text(0, ptx->functions.at[i]->name);
        for (int k = 0; k < MAX_KERNELS; k++)
            if (reply->kernels[k] == hash)
                features |= ptx_reachable_features(pool, ptx, ptx->functions.at[i]);
    }
    return features;
}

// Keeps the usage of the case that rules are checked on or, until that has run, of the largest.
static void note_usage(Pool *pool, const Checker *checker, const Case *c, const Call *call,
                       const Reply *reply, CheckRecord *record)
{
    uint64_t n = (uint64_t)call->call.n;
    if (!c->shows_technique &&
        (record->usage_is_typical || n < LEAST_USAGE_N || n <= record->usage.n || c->from_user))
        return;
    Usage *usage = &record->usage;
    *usage = reply->usage;
    for (uint64_t *member = (uint64_t *)usage; member < (uint64_t *)(usage + 1); member++)
        *member &= LLONG_MAX;
    usage->n = n;
    usage->input_bytes = call_input_bytes(call);
    if (!usage->executed)
        usage->features = reachable_features(pool, checker->ptx, reply);
    record->usage_is_typical = c->shows_technique;
}

static Outcome run_case(Pool *pool, const Checker *checker, const LabTask *task, const Case *c,
                        CheckRecord *record)
{
    progress_show("%s: %s", task->name, c->name);
    Call call;
    Error error =
        call_make(&call, task, c, case_seed(checker->seed, task, c), checker->session->inputs);
    Outcome outcome = error ? outcome_of_bad_case(pool, c, error)
                            : run_call(pool, checker->session, &call, checker->library, 0);
    if (outcome.status == REPLY_DONE)
        note_usage(pool, checker, c, &call, &outcome.reply, record);
    if (c->from_user && outcome.status <= REPLY_FAILED) {
        record->listing = call_listing(pool, &call, true);
        outcome.finding.listing = NULL;
    }
    call_free(&call);
    return outcome;
}

static bool lacks_diagnosis(const Finding *finding)
{
    return text_equal(finding->concept, UNDIAGNOSED);
}

// Each further case would cost as long again.
static bool never_ends(const Finding *finding)
{
    return finding->kind == FINDING_TIMEOUT || text_equal(finding->concept, "deadlock");
}

static void note_outcome(const Outcome *outcome, int group, CheckRecord *record)
{
    if (outcome->status == REPLY_NOT_ATTEMPTED || outcome->status == REPLY_NO_DEVICE) {
        record->state = outcome->status == REPLY_NO_DEVICE ? CHECK_STOPPED : CHECK_NOT_ATTEMPTED;
        record->reason = outcome->finding;
    } else if (!outcome->has_finding) {
        record->cases_passed++;
    } else if (record->groups[group] != GROUP_FAILED ||
               (lacks_diagnosis(&record->findings[group]) && !lacks_diagnosis(&outcome->finding))) {
        record->groups[group] = GROUP_FAILED;
        record->findings[group] = outcome->finding;
    }
}

// Returns false if the task can go no further.
static bool check_group(Pool *pool, const Checker *checker, const LabTask *task, Cases cases,
                        int group, CheckRecord *record)
{
    int tries_left = EXTRA_TRIES;
    for (const Case *c = cases.at; c < cases.at + cases.count; c++) {
        if (c->group != group)
            continue;
        bool settled = record->groups[group] == GROUP_FAILED &&
                       (!lacks_diagnosis(&record->findings[group]) || tries_left-- <= 0);
        if (settled && !c->shows_technique)
            continue;
        Outcome outcome = run_case(pool, checker, task, c, record);
        note_outcome(&outcome, group, record);
        if (record->state != CHECK_RAN ||
            (outcome.has_finding &&
             (checker->stops_at_first_failure || never_ends(&outcome.finding))))
            return false;
    }
    if (record->groups[group] == GROUP_UNTRIED)
        record->groups[group] = GROUP_PASSED;
    return true;
}

CheckRecord check_task(Pool *pool, const Checker *checker, const LabTask *task, Cases cases)
{
    CheckRecord record = {.state = CHECK_RAN};
    session_begin_task(checker->session, checker->time_limit_s);
    for (int group = 0; group < CASE_GROUPS; group++)
        if (!check_group(pool, checker, task, cases, group, &record))
            break;
    const ProcessOutput *printed = &checker->session->printed;
    record.printed = printed->length ? text_clean(pool, printed->kept, printed->length) : NULL;
    record.printed_bytes = printed->total;
    return record;
}
