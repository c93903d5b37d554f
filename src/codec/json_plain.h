// Private: the bytes that stand for themselves in a JSON string, which are most of any message.
#ifndef CODEC_JSON_PLAIN_H
#define CODEC_JSON_PLAIN_H

#include "base/slice.h"

#include <string.h>

// The offset of the first control character, quote, backslash or byte past ASCII from `at` on, or
// the length of the text.
static inline size_t json_plain_end(slice text, size_t at) {
    constexpr uint64_t ones = UINT64_MAX / 0xFF;
    for (uint64_t word = 0; text.len - at >= sizeof word; at += sizeof word) {
        memcpy(&word, text.data + at, sizeof word);
        // Each term sets the top bit of the bytes of its kind, and none if there are none.
        uint64_t found = word | (word - ones * ' ') | ((word ^ (ones * '"')) - ones) |
                         ((word ^ (ones * '\\')) - ones);
        if (found & (ones * 0x80)) {
            break;
        }
    }
    for (; at < text.len; at++) {
        unsigned char c = (unsigned char)text.data[at];
        if (c < ' ' || c >= 0x80 || c == '"' || c == '\\') {
            break;
        }
    }
    return at;
}

#endif
