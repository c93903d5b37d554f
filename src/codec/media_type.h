// Media types, such as `text/html; charset=utf-8` (RFC 9110, section 8.3.1).
#ifndef CODEC_MEDIA_TYPE_H
#define CODEC_MEDIA_TYPE_H

#include "base/slice.h"

// A range such as `image/*` is not a type.
bool media_type_valid(slice text);
// These two ignore letter case and parameters.
bool media_type_is(slice text, const char *essence);
bool media_type_same(slice a, slice b);

#endif
