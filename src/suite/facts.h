// What is true of a server in one revision: the words of `when`.
#ifndef SUITE_FACTS_H
#define SUITE_FACTS_H

#include "client/survey.h"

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

#endif
