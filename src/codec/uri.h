// The syntax of RFC 3986.
#ifndef CODEC_URI_H
#define CODEC_URI_H

#include "base/slice.h"

// A URI with a scheme; a relative reference is not one.
bool uri_valid(slice text);
// The scheme without its colon; empty when the text does not start with one.
slice uri_scheme(slice text);
// The host of a URI with an authority, an IP literal in its brackets; otherwise empty.
slice uri_host(slice text);
// localhost, a name below it, or a loopback address, as uri_host gives them.
bool uri_host_is_loopback(slice host);

// How many bytes at the front are letters, digits, percent-escapes or among `marks`.
size_t uri_span(slice text, const char *marks);
#define URI_UNRESERVED "-._~"
#define URI_SUB_DELIMS "!$&'()*+,;="
#define URI_RESERVED ":/?#[]@" URI_SUB_DELIMS

#endif
