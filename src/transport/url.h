// http and https URLs, read by libcurl so that we judge the address that it would contact.
#ifndef TRANSPORT_URL_H
#define TRANSPORT_URL_H

#include "base/arena.h"

// `reference` resolved against `base`, which may be NULL. NULL unless it gives an http(s) URL.
const char *url_resolve(arena *memory, const char *base, const char *reference);
// With one more query parameter, percent-encoded.
const char *url_with_query(arena *memory, const char *url, const char *name, const char *value);
// scheme://host[:port] in lower case, without a default port; NULL for a bad URL.
const char *url_origin(arena *memory, const char *url);
const char *url_path(arena *memory, const char *url);
unsigned url_port(const char *url);
bool url_same_origin(const char *a, const char *b);
// localhost, a name under it, 127.0.0.0/8 or ::1.
bool url_is_loopback(const char *url);

#endif
