// On a shared channel some tasks take turns, and each turn costs a round trip. So a distant server
// gets more sessions, which take such tasks beside the two usual lanes.
#ifndef SUITE_EXTRA_LANES_H
#define SUITE_EXTRA_LANES_H

#include "suite/plan.h"

// Starts to open them, where they save time.
void extra_lanes_open(plan *of);
// Sets them to work on PLACE_ALONE, or on PLACE_INVALID, which ends them. False if there are none.
bool extra_lanes_start(plan *of, place at);
void extra_lanes_join(plan *of);

#endif
