// Valid requests that get no answer, and so break jsonrpc.response.sent. Many tasks share a
// process, and the first to notice is seldom the cause: a lost task is run again alone, and only
// then can its own rule be blamed.
#ifndef SUITE_LOSSES_H
#define SUITE_LOSSES_H

#include "suite/probe.h"

bool is_lost(const exchange *x);
// An error whose code blames nothing in the request.
bool is_own_failure(const exchange *x);
// Called for each valid exchange that is lost.
void losses_note(probe *p, exchange *x);
// For one whose answer may have been among things that fitted no request.
void losses_note_garbled(probe *p, const exchange *x);
// A legacy server may end a session at any time. If that is why `x` got 404 or no response, the
// task is lost and the session replaced; true then.
bool losses_note_expiry(probe *p, const exchange *x);
// A task that was refused for haste is run again too, once requests have been slowed down.
void losses_note_throttling(probe *p, const exchange *x);
// After a task that lost a request or sent invalid input: finds out whether the server still
// serves. Closes a broken session, and halts the run for a broken HTTP server; false then.
bool losses_check_health(probe *p);
bool losses_check_health_by(probe *p, const char *method);
void losses_conclude(run *of);

#endif
