// Valid requests that get no answer. Many tasks share a process, so the first to notice is seldom
// the cause: a lost task is run again alone, and only then blamed. A loss that no second try
// explains is still a failure, of jsonrpc.response.sent.
#ifndef SUITE_LOSSES_H
#define SUITE_LOSSES_H

#include "suite/probe.h"

bool is_lost(const exchange *x);
// Called for each valid exchange that is lost.
void losses_note(probe *p, exchange *x);
// After a task that lost a request or sent invalid input: finds out whether the server still
// serves. Closes a broken session, and halts the run for a broken HTTP server.
void losses_check_health(probe *p);
void losses_conclude(run *of);

#endif
