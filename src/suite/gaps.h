// Notices what keeps a run from testing a server although no rule is broken, so that it cannot
// pass.
#ifndef SUITE_GAPS_H
#define SUITE_GAPS_H

#include "suite/plan.h"

// Halts the run at a message that was too deep or too wide to be read whole, and in a flood.
void gaps_see_message(run *of, const message *received);
// Sets `gap` when HTTP turns away a request that the suite depends on.
void gaps_see_response(run *of, const exchange *x);

#endif
