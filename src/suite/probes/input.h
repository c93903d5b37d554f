// Steps of the input rounds, for the probes that alter them.
#ifndef SUITE_PROBES_INPUT_H
#define SUITE_PROBES_INPUT_H

#include "client/answers.h"
#include "suite/probes/probes.h"

// A new first round; NULL unless the tool asks for input. Each test starts its own, as a state
// may be good for one use only.
exchange *input_start(probe *p, const tool_record *record);
// The retry of `asked`, which becomes the probe's control; `what` says how it will be altered.
request input_retry(probe *p, exchange *asked, answer_style style, const char *what);

#endif
