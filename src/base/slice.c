#include "base/slice.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

slice slice_of(const char *text) {
    return (slice){text, text ? strlen(text) : 0};
}

slice slice_part(slice s, size_t start, size_t len) {
    if (s.len == 0) {
        return s;
    }
    start = start < s.len ? start : s.len;
    return (slice){s.data + start, len < s.len - start ? len : s.len - start};
}

slice slice_from(slice s, size_t start) {
    return slice_part(s, start, SIZE_MAX);
}

slice slice_trim(slice s) {
    while (s.len && is_blank(s.data[0])) {
        s.data++;
        s.len--;
    }
    while (s.len && is_blank(s.data[s.len - 1])) {
        s.len--;
    }
    return s;
}

slice slice_without_bom(slice s) {
    return slice_starts(s, "\xEF\xBB\xBF") ? slice_from(s, 3) : s;
}

bool slice_equal(slice a, slice b) {
    return a.len == b.len && (a.len == 0 || memcmp(a.data, b.data, a.len) == 0);
}

bool slice_is(slice s, const char *text) {
    return slice_equal(s, slice_of(text));
}

bool slice_is_nocase(slice s, const char *text) {
    return s.len == strlen(text) && (s.len == 0 || strncasecmp(s.data, text, s.len) == 0);
}

bool slice_among_nocase(slice word, const char *words) {
    for (slice rest = slice_of(words); word.len && rest.len;) {
        slice candidate = slice_next(&rest, ' ');
        if (candidate.len == word.len && strncasecmp(candidate.data, word.data, word.len) == 0) {
            return true;
        }
    }
    return false;
}

bool slice_starts(slice s, const char *prefix) {
    return slice_is(slice_part(s, 0, strlen(prefix)), prefix);
}

bool slice_ends(slice s, const char *suffix) {
    size_t len = strlen(suffix);
    return s.len >= len && slice_is(slice_from(s, s.len - len), suffix);
}

size_t slice_find(slice s, slice needle) {
    if (needle.len == 0) {
        return 0;
    }
    const char *found = s.len ? memmem(s.data, s.len, needle.data, needle.len) : NULL;
    return found ? (size_t)(found - s.data) : SIZE_MAX;
}

bool slice_contains(slice s, const char *needle) {
    return slice_find(s, slice_of(needle)) != SIZE_MAX;
}

slice slice_next(slice *rest, char separator) {
    const char *found = rest->len ? memchr(rest->data, separator, rest->len) : NULL;
    slice head = {rest->data, found ? (size_t)(found - rest->data) : rest->len};
    *rest = slice_from(*rest, head.len + 1);
    return head;
}

slice slice_word(slice *rest) {
    slice word = slice_trim(*rest);
    size_t len = 0;
    while (len < word.len && !is_blank(word.data[len])) {
        len++;
    }
    *rest = slice_trim(slice_from(word, len));
    return slice_part(word, 0, len);
}

long slice_hex(slice s, size_t digits) {
    long value = 0;
    for (size_t i = 0; i < digits; i++) {
        int c = i < s.len ? tolower((unsigned char)s.data[i]) : 0;
        if (!isxdigit(c)) {
            return -1;
        }
        value = value * 16 + (c <= '9' ? c - '0' : c - 'a' + 10);
    }
    return value;
}

uint64_t slice_hash(slice s) {
    uint64_t hash = s.len;
    for (size_t at = 0; at < s.len; at += sizeof hash) {
        uint64_t word = 0;
        if (s.len - at >= sizeof word) {
            memcpy(&word, s.data + at, sizeof word);
        } else {
            memcpy(&word, s.data + at, s.len - at);
        }
        hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
        hash ^= hash >> 32U;
    }
    hash *= 0xD6E8FEB86659FD93U;
    return hash ^ (hash >> 32U);
}

bool text_is(const char *a, const char *b) {
    return a && b && strcmp(a, b) == 0;
}

bool text_starts(const char *text, const char *prefix) {
    return text && strncmp(text, prefix, strlen(prefix)) == 0;
}

size_t text_rank(const char *word, const char *words) {
    slice wanted = slice_of(word);
    slice rest = slice_of(words);
    for (size_t rank = 1; word && rest.len; rank++) {
        if (slice_equal(slice_next(&rest, ' '), wanted)) {
            return rank;
        }
    }
    return 0;
}

bool text_among(const char *word, const char *words) {
    return text_rank(word, words) > 0;
}
