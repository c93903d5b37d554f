// The repeats that HTTP asks of a client: stale connections, redirects, Retry-After and resumption.
// For src/client alone.
#ifndef CLIENT_REPEATS_H
#define CLIENT_REPEATS_H

#include "client/session.h"

// True when the request goes out again, so that this end is not the exchange's.
bool repeats_send_again(exchange *x, http_end how);
// Whether its stream has ended early where a legacy client would go on with Last-Event-ID.
bool repeats_may_resume(const exchange *x);
void repeats_resume(exchange *x);

#endif
