// The pieces that HTTP field values are made of (RFC 9110, section 5.6). Each function takes its
// piece off the front of `rest`.
#ifndef CODEC_FIELD_H
#define CODEC_FIELD_H

#include "base/slice.h"

// Skips spaces and tabs; true if there were any.
bool field_blanks(slice *rest);
// Skips `mark` if it is next.
bool field_mark(slice *rest, char mark);
// Empty when no token is next.
slice field_token(slice *rest);
// A token, or a quoted string with its quotes and backslashes. Empty when neither is next.
slice field_value(slice *rest);

#endif
