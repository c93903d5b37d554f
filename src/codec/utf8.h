#ifndef CODEC_UTF8_H
#define CODEC_UTF8_H

#include "base/buffer.h"

// The length of the well-formed character at the front of `bytes`, or 0. `code` may be NULL.
size_t utf8_decode(slice bytes, uint32_t *code);
// Writes one to four bytes and returns how many.
size_t utf8_encode(uint32_t code, char *out);
bool utf8_valid(slice bytes);
// Characters in a string of a JSON tree.
size_t utf8_length(const char *text);

#endif
