// Values of Mcp-Name and Mcp-Param-* headers, with their =?base64?...?= form.
#ifndef CODEC_HEADER_VALUE_H
#define CODEC_HEADER_VALUE_H

#include "codec/json.h"

typedef enum {
    HEADER_AGREES,
    HEADER_OPEN, // the specification does not settle it
    HEADER_DIFFERS,
} header_agreement;

// An RFC 9110 token, as a header name is.
bool header_is_token(slice text);
// Only visible ASCII, spaces and tabs.
bool header_is_safe(slice value);
// Without the spaces and tabs around it.
slice header_trim(slice value);
// The value as it is where that is safe and unambiguous; otherwise wrapped.
void header_value_encode(buffer *out, slice value);
// Always the =?base64?...?= form.
void header_value_wrap(buffer *out, slice value);
// HEADER_AGREES for a sound value, HEADER_OPEN for loose Base64, HEADER_DIFFERS for an unsafe
// character or broken Base64.
header_agreement header_value_decode(buffer *out, slice header);
// The header value that mirrors a string, number or boolean; NULL for any other value.
const char *header_value_of(arena *memory, const cJSON *value);
// Whether a header (NULL `data`: absent) mirrors `value` (NULL: absent).
header_agreement header_value_agrees(slice header, const cJSON *value);

#endif
