#ifndef CODEC_BASE64_H
#define CODEC_BASE64_H

#include "base/buffer.h"

typedef enum {
    BASE64_CANONICAL, // RFC 4648 section 4, padded
    BASE64_LOOSE,     // readable, but unpadded, wrapped, URL-safe or with stray low bits
    BASE64_INVALID,
} base64_form;

void base64_encode(buffer *out, slice bytes);
// `out` may be NULL, to learn the form alone.
base64_form base64_decode(buffer *out, slice text);

#endif
