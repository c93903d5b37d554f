// The tool gate: decides from the final bytes whether sending them could run a tool without leave.
#ifndef CLIENT_GATE_H
#define CLIENT_GATE_H

#include "client/survey.h"

bool tool_is_read_only(const cJSON *tool);
// Whether the policy lets a listed tool run.
bool gate_lets_run(const tool_policy *policy, const cJSON *tool);
// A sentence for each glob of the policy that matches no listed tool, as it may be misspelt.
text_list gate_idle_globs(arena *memory, const tool_policy *policy, const survey *offer);
// `document` is the parsed `bytes` of `x`. It assumes the worst of the server: one that trusts
// either the header or the body, takes either of two repeated members, ignores letter case,
// matches by prefix, or reads broken JSON.
bool gate_admits(survey *offer, const exchange *x, const json_document *document);

#endif
