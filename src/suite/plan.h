// The state of a run: a plan for each revision under test, each with its sessions and tasks.
#ifndef SUITE_PLAN_H
#define SUITE_PLAN_H

#include "client/detect.h"
#include "client/survey.h"
#include "suite/check.h"
#include "suite/trace.h"

typedef struct run run;
typedef struct plan plan;
typedef struct probe probe;

// A test written in C. A file of them exports an array that ends with a NULL name.
typedef struct {
    const char *name;  // what it sends
    const char *rules; // those that it judges itself: globs, separated by spaces
    const char *when;  // facts
    place place;
    void (*run)(probe *p);
    size_t (*count)(plan *of); // runs it once per item, if set
} probe_kind;

typedef enum { TASK_WAITING, TASK_TAKEN, TASK_STARTED, TASK_DONE, TASK_LOST } task_state;

typedef struct {
    const probe_kind *kind;
    const test_case *source; // for a case
    size_t item;
    task_state state;
} task;

constexpr int EXTRA_LANES = 3;

// A session that tasks share, replaced when it breaks.
typedef struct {
    plan *plan;
    session *session;
    bool capable; // its session declares every client capability
    bool extra;   // nothing depends on it: other lanes run what it leaves
    bool opened, given_up;
    bool one_by_one; // concurrent requests went wrong here
    bool unchecked;  // invalid input has gone out since the server was last seen to serve
    size_t restarts;
    size_t active, running; // tasks that are not parked; all tasks
    size_t quiet_windows;   // so far; parked tasks wait for the next
} lane;

// What the calls of a tool have shown.
typedef struct {
    listed *tool;
    const cJSON *trigger;   // its entry under triggers.input, if any
    const cJSON *arguments; // the best known; NULL when none could be made
    bool asks_undeclared;   // a call that declared no capability got input requests
    bool needs_nothing;     // a call with empty arguments has succeeded
    bool retry_refused, needs_capability, elicits;
    bool succeeded, large, unanswered, logs, progresses, asks_input;
    double seconds;
} tool_record;

struct plan {
    run *run;
    revision revision;
    const session *first; // the opened session that the survey came from
    survey *survey;
    lane main, second;
    lane extras[EXTRA_LANES]; // for a distant server; see extra_lanes.h
    LIST(task) tasks;
    LIST(tool_record) tools; // those that are called
    const char *facts;
    const char *blocked;   // why none of its tasks can run
    bool tools_known;      // their first calls are over
    bool has_slow_call;    // one that is long enough to interrupt
    bool listens;          // a subscription was acknowledged, and blocks nothing
    exchange *stream;      // see legacy_stream
    size_t opening_second; // the job that brings the second lane up
    size_t on_extras;      // jobs that run the extra lanes
    size_t apart;          // jobs that run beside the lanes
};

struct run {
    arena *memory;
    const check_options *options;
    run_report *report;
    client *client;
    detection found; // `made` holds every session of the run
    ledger *ledger;
    reporter reporter;
    trace *trace;
    LIST(plan *) plans;
    bool guarded;                    // a request without credentials gets 401 or 403
    session *spare;                  // showed that two legacy sessions can be open at once
    const char *gap;                 // why a run that reached its end has not tested the server
    size_t server_requests, unasked; // so far; the second counts all that answers nothing
    size_t gateway_errors;
    unsigned refused; // demanded revisions that the server lacks
    watch ticker;

    // Valid requests that went unanswered (see losses.h).
    struct {
        const exchange *first;
        const exchange *notice; // a notification that its task sent just before it
        bool confirmed, explained, slow_handler;
        size_t handlers_retried;
    } losses;
    verdict case_verdict; // replay: the weightiest since the case began
};

static inline loop *plan_events(const plan *of) {
    return of->run->client->events;
}
// A new session in the plan's revision, connected but not opened. `url` may be NULL.
session *plan_connect(plan *of, const char *url);
// A plan without sessions or tasks, for what is found about a server that could not be opened. Its
// revision is the newest demanded one, or else `assumed`.
plan *run_add_unopened_plan(run *of, revision assumed);
// Surveys the server, and lists the tasks that apply.
void plan_prepare(plan *of);
// Adds a line to the report, once.
PRINTF_LIKE(2, 3) void run_remark(run *of, const char *format, ...);
// Runs all tasks of the plans, and closes their sessions.
void schedule_run(run *of, plan *const *plans, size_t count);
// Tells a replay that a task has run.
void run_case_done(run *of, const task *finished);
// Writes the results into the report.
void run_conclude(run *of);

#endif
