// What a task uses to send, wait and judge. Its exchanges are released when it returns.
#ifndef SUITE_PROBE_H
#define SUITE_PROBE_H

#include "suite/plan.h"

struct probe {
    run *run;
    plan *plan;
    lane *lane; // NULL on a session of its own
    task *task;
    session *session;
    session *other; // see probe_other
    arena *memory;
    size_t item;
    const char *doing;       // what is being sent, for messages; starts as the task's name
    const char *detail;      // follows the description of an answer in messages; may be NULL
    const exchange *control; // the step that the next verdicts depend on, shown with them
    bool confirming;         // this is the second try, alone on a fresh session
    bool lost;               // a valid request went unanswered, so there will be a second try
    bool throttled;          // a request was refused for haste
    bool expired;            // a request met a session that the server had ended
    bool needs_health_check;
    bool sent_invalid;     // over HTTP, where no ping follows it at once
    LIST(exchange *) sent; // an item is NULL once someone else owns it
};

// A probe outside the schedule, on the plan's first session, to judge what has already happened.
probe probe_outside(plan *of, const char *name);

// For a task of the main lane: the plan's second session once it is open, unless `other` has been
// set; or NULL.
session *probe_other(probe *p);

// A valid request; `params` is a json_build template, or NULL.
request probe_request(probe *p, const char *method, const char *params, ...);
exchange *probe_send_on(probe *p, session *on, const request *r);
exchange *probe_send(probe *p, const request *r);
// One of several that are judged later. Where they may not overlap, this waits for its outcome.
exchange *probe_send_in_series(probe *p, const request *r);
// Waits for the outcome. On a shared channel, invalid input need not be answered, so the wait
// for it ends with the lane's quiet window.
exchange *probe_wait(probe *p, exchange *x);
// probe_send and probe_wait.
exchange *probe_ask(probe *p, const request *r);
// probe_request and probe_ask.
exchange *probe_call(probe *p, const char *method, const char *params, ...);
// Releases an exchange early, to free a large answer.
void probe_drop(probe *p, exchange *x);
// Whether a ping is still answered, which also shows that all earlier input was read.
bool probe_fence(probe *p, session *on);
// Whether it may have several requests open at once.
bool probe_may_overlap(const probe *p);
// Waits for what should not come: a moment, longer on a slow link.
void probe_quiet(probe *p);
// How long to wait for a notification that has no deadline.
double probe_patience(const probe *p);

// The tools/call of a configured trigger. False when it is not configured, listed or allowed.
bool probe_trigger_request(probe *p, const char *name, request *call);
// Calls it and waits; NULL when it is not available.
exchange *probe_trigger(probe *p, const char *name);

// Whether `x` shows the server's own decision: not a lost request, a gateway's error, or a
// refusal of our credentials.
bool probe_conclusive(const exchange *x);
// Passes or breaks `rule` by `held`; an inconclusive `x` leaves it untested. True on a pass.
bool probe_expect(probe *p, const exchange *x, const char *rule, bool held, const char *expected);
// The same, with the grade for when it does not hold.
bool probe_expect_or(probe *p, const exchange *x, const char *rule, bool held, grade otherwise,
                     const char *expected);
// A grade that the caller has decided, with the usual "DOING gets ANSWER".
void probe_grade(probe *p, const exchange *x, const char *rule, grade how, const char *expected);
void probe_pass(probe *p, const char *rule);
// Any grade, with a message of one's own. `x` may be NULL.
PRINTF_LIKE(5, 6)
void probe_report(probe *p, const exchange *x, const char *rule, grade how, const char *format,
                  ...);
void probe_skip(probe *p, const char *rule, const char *why);
// A judge whose observations go to the ledger.
judge probe_judge(probe *p);
bool probe_has(const probe *p, const char *facts);
// What is known of the rule in this revision so far.
verdict probe_verdict(const probe *p, const char *id);

// Runs the task's case.
void probe_run_case(probe *p);

#endif
