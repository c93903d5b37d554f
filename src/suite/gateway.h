// Signs of a proxy between us and the server.
#ifndef SUITE_GATEWAY_H
#define SUITE_GATEWAY_H

#include "client/exchange.h"

// A format for the method.
#define GATEWAY_DROPS_HEADERS                                                                      \
    "%.80s gets -32020 although its headers agree with its body: a gateway drops or changes "      \
    "them, or the server misreads them"

// Whether the response's Via or Server header names one. `x` may be NULL.
bool gateway_shows(const exchange *x);

#endif
