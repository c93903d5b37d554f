// A text file of known failures, one a line: `RULE [REVISION] [warn|untested] [# comment]`.
#ifndef REPORT_BASELINE_H
#define REPORT_BASELINE_H

#include "results/results.h"

typedef struct baseline baseline;

// Returns NULL and sets `error` for a bad file. A missing file is empty if `may_be_missing`.
baseline *baseline_load(arena *memory, const catalogue *rules, const char *path,
                        bool may_be_missing, const char **error);
// Marks the results that it lists as known, and fills the report's `stale`.
void baseline_apply(const baseline *known, arena *memory, run_report *report);
// Brings the baseline and its file in line with `report`. An entry goes only when its rule passed
// in a run that reached its end. Call baseline_apply afterwards. Returns NULL, or why it could not.
const char *baseline_update(baseline *known, arena *memory, const run_report *report,
                            verdict fail_on);

#endif
