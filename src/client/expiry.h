// A legacy server may end an HTTP session at any time, and its streams with it.
#ifndef CLIENT_EXPIRY_H
#define CLIENT_EXPIRY_H

#include "client/session.h"

// Whether that is why `x` got 404 or no response. May ask the server, and sets `expired`.
bool expiry_explains(const exchange *x);

#endif
