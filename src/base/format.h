// The printf behind arena_format and buffer_format.
//
// A text that fills a precision of 40 or more, as in %.80s, is a quotation that is too long. It
// then ends in "...", and never within a run of letters and digits, so that of a secret only such
// a start can be left as redaction knows. %.*s is exact.
#ifndef BASE_FORMAT_H
#define BASE_FORMAT_H

#include "base/slice.h"

#include <stdarg.h>

typedef struct {
    char *data; // `room`, or on the heap
    size_t len;
    char room[512];
} formatted;

PRINTF_LIKE(2, 0) void format_write(formatted *out, const char *format, va_list args);
void format_free(formatted *text);

#endif
