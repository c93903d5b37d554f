// Makes a script smaller, in steps and then in bytes, while it still shows its symptom.
#ifndef CAMPAIGN_SHRINK_H
#define CAMPAIGN_SHRINK_H

#include "campaign/script.h"

typedef struct {
    arena *memory;
    session *era;
    // Whether the judged candidate still shows it.
    bool (*shows)(void *context, const script *candidate);
    // Whether there is time for another candidate.
    bool (*may_go_on)(void *context);
    void *context;
} shrinker;

// These change the script in place. The first leaves out moves.
void shrink_steps(const shrinker *by, script *moves);
// Simplifies each move of a short script. A valid one stays valid, and no string gets a new
// address.
void shrink_moves(const shrinker *by, script *moves);

#endif
