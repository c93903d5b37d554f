// When an HTTP request may start, so that our own haste never loses one. For src/client alone.
#ifndef CLIENT_PACING_H
#define CLIENT_PACING_H

#include "client/session.h"

// Waits out Retry-After, the limit on connections, and a burst of them.
void pacing_await_turn(client *owner);
// Fires as the client's `burst_timer`.
void pacing_end_burst(void *owner, short revents);
// `x` holds a connection from the start of its transfer until its head or its end.
void pacing_started(exchange *x);
void pacing_release(exchange *x);
// Learns from a response head whether the server serves one connection at a time.
void pacing_learn(const exchange *x, slice head);

#endif
