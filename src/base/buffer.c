#include "base/buffer.h"

#include "base/format.h"

#include <stdlib.h>
#include <string.h>

constexpr int LARGEST_KEPT = 256 * 1024;

static void reserve(buffer *out, size_t extra) {
    if (extra >= out->capacity - out->len) {
        out->capacity = (out->len + extra) * 3 / 2 + 128;
        out->data = memory_resize(out->data, out->capacity);
    }
}

void buffer_add(buffer *out, slice bytes) {
    reserve(out, bytes.len);
    if (bytes.len) {
        memcpy(out->data + out->len, bytes.data, bytes.len);
    }
    out->len += bytes.len;
    out->data[out->len] = '\0';
}

void buffer_text(buffer *out, const char *text) {
    buffer_add(out, slice_of(text));
}

void buffer_byte(buffer *out, char byte) {
    reserve(out, 1);
    out->data[out->len++] = byte;
    out->data[out->len] = '\0';
}

void buffer_format(buffer *out, const char *format, ...) {
    va_list args;
    va_start(args, format);
    formatted text;
    format_write(&text, format, args);
    va_end(args);
    buffer_add(out, (slice){text.data, text.len});
    format_free(&text);
}

slice buffer_slice(const buffer *bytes) {
    return (slice){bytes->data ? bytes->data : "", bytes->len};
}

void buffer_drop(buffer *bytes, size_t count) {
    if (count >= bytes->len) {
        buffer_clear(bytes);
        return;
    }
    bytes->len -= count;
    memmove(bytes->data, bytes->data + count, bytes->len + 1);
}

void buffer_clear(buffer *bytes) {
    if (bytes->capacity > LARGEST_KEPT) {
        buffer_free(bytes);
    } else if (bytes->data) {
        bytes->data[bytes->len = 0] = '\0';
    }
}

void buffer_free(buffer *bytes) {
    free(bytes->data);
    *bytes = (buffer){0};
}

slice buffer_finish(buffer *bytes, arena *memory) {
    slice copy = arena_copy(memory, buffer_slice(bytes));
    buffer_free(bytes);
    return copy;
}
