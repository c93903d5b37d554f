// That a server uses only what was declared.
#ifndef JUDGE_CAPABILITIES_H
#define JUDGE_CAPABILITIES_H

#include "judge/hearing.h"

// Whether `name`, and its `feature` unless that is NULL, is declared. A misshapen declaration
// counts, as it is a fault of its own.
bool capability_declared(const cJSON *capabilities, const char *name, const char *feature);
// A request of a legacy server, or a value of inputRequests.
void capabilities_judge_request(hearing *on, const cJSON *request);
void capabilities_judge_notification(hearing *on, const cJSON *message);

#endif
