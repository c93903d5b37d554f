// Growing bytes on the heap. Zero is empty; once written to, `data` ends in a NUL past `len`.
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include "base/arena.h"

typedef struct {
    char *data;
    size_t len;
    size_t capacity;
} buffer;

void buffer_add(buffer *out, slice bytes);
void buffer_text(buffer *out, const char *text);
void buffer_byte(buffer *out, char byte);
// As arena_format.
PRINTF_LIKE(2, 3) void buffer_format(buffer *out, const char *format, ...);
slice buffer_slice(const buffer *bytes);
// Removes the first `count` bytes.
void buffer_drop(buffer *bytes, size_t count);
// Empties it, and gives a large allocation back.
void buffer_clear(buffer *bytes);
void buffer_free(buffer *bytes);
// Moves the bytes into `memory`, NUL-terminated, and frees the buffer.
slice buffer_finish(buffer *bytes, arena *memory);

#endif
