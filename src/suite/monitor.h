// The monitors judge all traffic as it arrives, whoever provoked it. Requests that get no answer
// at all are for the one who waited to judge.
#ifndef SUITE_MONITOR_H
#define SUITE_MONITOR_H

#include "suite/finding.h"

// `to` must outlive the observer, and is its context.
observer monitor_observer(reporter *to);

#endif
