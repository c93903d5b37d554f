// Spellings of one mirrored header, sent side by side and then judged.
#ifndef SUITE_PROBES_HEADER_TRIALS_H
#define SUITE_PROBES_HEADER_TRIALS_H

#include "suite/probes/probes.h"

typedef enum {
    MUST_ACCEPT,         // anything but -32020
    MUST_MISMATCH,       // status 400 and error -32020
    MUST_BE_TURNED_AWAY, // the same, or a bare 400 from the HTTP layer
    MUST_NOT_RUN,        // any refusal
} trial_kind;

typedef struct {
    const char *rule;
    trial_kind kind;
    const char *doing;
    exchange *sent;
} header_trial;

typedef struct {
    probe *probe;
    const char *method;
    const cJSON *params; // of the valid request
    const char *header;
    // Whether an ordinary refusal of the request could have come before the header check.
    bool may_fail_anyway;
    LIST(header_trial) open;
} header_trials;

// Sends the request with `value` in the header (NULL: without it). `what` follows the header's
// name in messages.
void trial_send(header_trials *trials, const char *rule, trial_kind kind, const char *value,
                const char *what);
// Judges those that were sent. True if all passed.
bool trials_judge(header_trials *trials);
// The spellings that every Base64-capable header must refuse or accept, for its right `value`.
void trial_send_spellings(header_trials *trials, const char *base64_rule, const char *mismatch_rule,
                          slice value);
const char *header_wrapped(arena *memory, slice value);

#endif
