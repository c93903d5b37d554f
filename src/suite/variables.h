// What a case can ask for on any server: the values of its variables, and arguments that fit.
#ifndef SUITE_VARIABLES_H
#define SUITE_VARIABLES_H

#include "client/survey.h"

#define CASE_VARIABLES                                                                             \
    "ping list other catalogue revision id meta tool tool.arguments prompt prompt.arguments "      \
    "resource template"

// One of CASE_VARIABLES; NULL when the server offers nothing for it.
const cJSON *case_variable(session *on, arena *memory, const cJSON *config, const char *name);

// Arguments for a listed tool or prompt: the configured ones, or generated. NULL if none fit.
const cJSON *arguments_for_tool(survey *offer, arena *memory, const cJSON *config, listed *tool);
const cJSON *arguments_for_prompt(survey *offer, arena *memory, const cJSON *config,
                                  listed *prompt);

#endif
