#include "base/format.h"

#include "base/arena.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr int SHORTEST_QUOTATION = 40;

static const char ellipsis[] = "...";

PRINTF_LIKE(3, 0) static size_t print(char *out, size_t size, const char *format, va_list args) {
    va_list copy;
    va_copy(copy, args);
    int len = vsnprintf(out, size, format, copy);
    va_end(copy);
    return len > 0 ? (size_t)len : 0;
}

// How much the format writes up to `end`.
PRINTF_LIKE(1, 0) static size_t length_until(const char *format, const char *end, va_list args) {
    size_t size = (size_t)(end - format);
    char *start = memcpy(memory_new(size + 1), format, size);
    size_t len = print(NULL, 0, start, args);
    free(start);
    return len;
}

// An escape may stand for a letter, so it counts as one.
static bool may_cut_before(const char *at) {
    unsigned char c = (unsigned char)*at;
    return !isalnum(c) && c != '%' && c != '\\' && at[-1] != '\\' && (c & 0xC0U) != 0x80;
}

static void abridge(formatted *text, size_t start, size_t end) {
    size_t cut = end - strlen(ellipsis);
    while (cut > start && !may_cut_before(text->data + cut)) {
        cut--;
    }
    char *rest = mempcpy(text->data + cut, ellipsis, strlen(ellipsis));
    memmove(rest, text->data + end, text->len - end);
    text->len -= (size_t)(text->data + end - rest);
}

void format_write(formatted *out, const char *format, va_list args) {
    out->data = out->room;
    const size_t whole = out->len = print(out->room, sizeof out->room, format, args);
    if (whole >= sizeof out->room) {
        out->data = memory_resize(NULL, whole + 1);
        print(out->data, whole + 1, format, args);
    }
    for (const char *at = format; whole >= SHORTEST_QUOTATION && (at = strchr(at, '%')); at += 2) {
        char *letter = NULL;
        size_t most = at[1] == '.' ? strtoul(at + 2, &letter, 10) : 0;
        if (most >= SHORTEST_QUOTATION && most <= whole && *letter == 's') {
            size_t start = length_until(format, at, args);
            if (length_until(format, letter + 1, args) == start + most) {
                start -= whole - out->len;
                abridge(out, start, start + most);
            }
        }
    }
}

void format_free(formatted *text) {
    if (text->data != text->room) {
        free(text->data);
    }
}
