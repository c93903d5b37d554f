// On a shared channel some tasks take turns, and each turn costs a round trip. So a distant server
// gets more sessions, which take such tasks beside the two usual lanes.
#ifndef SUITE_EXTRA_LANES_H
#define SUITE_EXTRA_LANES_H

#include "suite/plan.h"

// Whether they would save time on the server of this opened session.
bool extra_lanes_pay(const run *of, const session *first);

// Neither of these waits; the plan's `on_extras` counts their jobs.

// Opens them where they save time. They take tasks of PLACE_ALONE once the plan has `tools_known`.
void extra_lanes_open(plan *of);
// They take tasks of PLACE_INVALID, and close.
void extra_lanes_end(plan *of);

#endif
