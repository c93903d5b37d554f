// Turns a finding into what a report shows: the bytes, and commands that repeat it.
#ifndef SUITE_EVIDENCE_H
#define SUITE_EVIDENCE_H

#include "suite/finding.h"

// Redacted, and cut to the offending part. `rerun` is left to the caller.
evidence *evidence_collect(arena *memory, const secrets *known, const finding *what);
// A curl command or a printf pipe for the finding's exchanges; NULL where none could do it.
const char *evidence_command(arena *memory, const secrets *known, const finding *what);

#endif
