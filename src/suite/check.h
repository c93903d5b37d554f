// The conformance suite.
#ifndef SUITE_CHECK_H
#define SUITE_CHECK_H

#include "suite/case.h"
#include "suite/ledger.h"

typedef struct {
    const char *activity; // such as "waiting for the server to start"; NULL while tasks run
    size_t done, total, failures;
    double seconds;
} check_progress;

typedef struct {
    target target;
    const catalogue *rules;
    secrets *secrets;
    const cJSON *config;
    case_list cases;
    bool replaying;     // run only `cases`, each on a fresh session unless it says otherwise
    unsigned demanded;  // revisions that the server must speak
    bool all_revisions; // try each
    rule_selection selection;
    double max_time; // 0: none
    const char *trace;
    const char *origin; // a browser origin that should be served
    text_list replicas;
    double soak;
    const char *arguments; // the user's, quoted, for commands that rerun a rule

    // Called a few times a second, and with NULL at the end.
    void (*progress)(void *context, const check_progress *now);
    // Replay: told of each case once it has run, with the weightiest verdict that it drew.
    void (*case_done)(void *context, const test_case *which, verdict worst);
    void *context;
} check_options;

// Fills in `report`, all but its status. Returns NULL, or what is wrong with the user's options.
const char *check_run(arena *memory, const check_options *options, run_report *report);

#endif
