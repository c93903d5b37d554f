// Trials of one symptom: playing scripts again to see whether it shows. Private to triage.
#ifndef CAMPAIGN_INQUIRY_H
#define CAMPAIGN_INQUIRY_H

#include "campaign/worker.h"

typedef struct {
    worker *worker;
    arena *memory;
    symptom seen; // as it last showed
    double patience, linger, deadline;
    // Trials share a process for as long as it lives. That saves a start for each, but what one
    // leaves behind can mislead the next.
    bool warm;

    size_t attempts;
    double took;  // by the last trial, without the start
    bool exact;   // another crash does not count
    bool several; // more than one move may be needed
} inquiry;

// Whether the server takes long enough to start that every start counts.
bool starts_are_dear(const worker *self);
inquiry inquiry_new(worker *self, arena *memory, const symptom *seen, bool warm);
// Finds moves that show it again: the culprit, its round, or the rounds before too.
bool inquiry_reproduce(inquiry *q, script *moves);
// Whether it may be a race, on a server where the many trials that one needs cost too much.
bool inquiry_is_hopeless(const inquiry *q, const script *moves);
void inquiry_shrink(inquiry *q, script *moves);
// On a fresh process, and for a wait with the whole time-out.
bool inquiry_confirm(inquiry *q, const script *moves);
// If the move calls a tool that has never succeeded, gives that tool one chance to.
void inquiry_try_plain_call(const inquiry *q, const move *one);
// Whether the last trial took as long as one that showed a wait while shrinking.
bool inquiry_was_slow(const inquiry *q);

#endif
