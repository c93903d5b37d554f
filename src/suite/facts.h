// What is true of a server in one revision: the words of `when`, and the variables of cases.
#ifndef SUITE_FACTS_H
#define SUITE_FACTS_H

#include "client/survey.h"

#define CASE_VARIABLES                                                                             \
    "ping list other catalogue revision id meta tool tool.arguments prompt prompt.arguments "      \
    "resource "                                                                                    \
    "template"

typedef struct {
    const session *opened; // with its survey
    bool dual_era, guarded;
    bool browser, replicas, soak; // those options were given
} circumstances;

// The facts that hold, separated by spaces.
const char *facts_of(arena *memory, const circumstances *known);
// The first word of `when` that does not hold, or NULL. `!fact` is its opposite.
const char *facts_unmet(arena *memory, const char *facts, const char *when);
// The first word of `when` that is no fact, or NULL.
const char *facts_unknown(arena *memory, const char *when);
// Why a rule does not apply when `word` does not hold.
const char *facts_explain(const char *word);
// One of CASE_VARIABLES; NULL when the server offers nothing for it.
const cJSON *facts_variable(session *on, arena *memory, const cJSON *config, const char *name);

// Arguments for a listed tool or prompt: the configured ones, or generated. NULL if none fit.
const cJSON *arguments_for_tool(survey *offer, arena *memory, const cJSON *config, listed *tool);
const cJSON *arguments_for_prompt(survey *offer, arena *memory, const cJSON *config,
                                  listed *prompt);

#endif
