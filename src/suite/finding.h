// One observation about one rule, with what is needed to show it. Valid during the call that
// delivers it.
#ifndef SUITE_FINDING_H
#define SUITE_FINDING_H

#include "client/session.h"
#include "judge/judge.h"
#include "results/results.h"

typedef struct {
    observation seen;
    revision revision;
    const session *session; // these may all be NULL
    const exchange *about;
    const exchange *control; // an earlier step that the problem depends on
    slice bytes;             // the offending message, while a monitor is looking at it
    size_t offset;           // of the offence in `bytes`, when `seen.at` does not give it
    const char *case_name;
} finding;

// Where findings go. It hears only of rules that exist in the finding's revision and transport.
typedef struct {
    const catalogue *rules;
    void (*found)(void *context, const rule *which, const finding *what);
    void *context;
    bool problems_only;
} reporter;

void reporter_tell(const reporter *to, const finding *what);
verdict finding_verdict(const rule *which, grade how);
transport_kind transport_of(channel over);
bool rule_binds(const rule *which, revision in, channel over);

#endif
