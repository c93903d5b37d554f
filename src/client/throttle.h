// Rate limits that come as JSON-RPC errors, for which the specification has no code. For src/client
// alone.
#ifndef CLIENT_THROTTLE_H
#define CLIENT_THROTTLE_H

#include "client/session.h"

// Sets `throttled` on an exchange that has just been answered, and slows later requests down.
void throttle_learn(exchange *x);
void throttle_await_turn(client *owner);

#endif
