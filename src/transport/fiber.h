// A function with a stack of its own that can pause. Only the loop uses this.
#ifndef TRANSPORT_FIBER_H
#define TRANSPORT_FIBER_H

typedef struct fiber fiber;

fiber *fiber_new(void);
// Gives a new or finished fiber its next job.
void fiber_assign(fiber *worker, void (*job)(void *), void *argument);
// Runs it until it pauses (true) or its job returns (false).
bool fiber_resume(fiber *worker);
void fiber_pause(fiber *self);
void fiber_free(fiber *worker);

#endif
