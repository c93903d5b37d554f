// What the probes of the HTTP layer share.
#ifndef SUITE_PROBES_WEB_H
#define SUITE_PROBES_WEB_H

#include "suite/probes/probes.h"

#define FOREIGN_ORIGIN "https://mcpassay.example.invalid"

// Status 200 and an event stream.
bool web_is_stream(const exchange *x);
// Waits for the answer, or for the head of a GET stream. A loss is not held against the server.
exchange *web_wait(exchange *x);
// Whether the status is the server's own decision, which here 401 and 403 are too.
bool web_decided(const exchange *x);
// As probe_expect_or, by web_decided.
bool web_expect(probe *p, const exchange *x, const char *rule, bool held, grade otherwise,
                const char *expected);
// The first list that the server has, or else its ping.
const char *web_plain_method(const probe *p);

#endif
