#include "codec/base64.h"

void base64_encode(buffer *out, slice bytes) {
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < bytes.len; at += 3) {
        slice group = slice_part(bytes, at, 3);
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++) {
            bits = bits << 8U | (i < group.len ? (unsigned char)group.data[i] : 0U);
        }
        for (size_t i = 0; i < 4; i++) {
            buffer_byte(out, (char)(i <= group.len ? alphabet[bits >> (18 - 6 * i) & 63U] : '='));
        }
    }
}

static int digit_value(char c) {
    return c >= 'A' && c <= 'Z'   ? c - 'A'
           : c >= 'a' && c <= 'z' ? c - 'a' + 26
           : c >= '0' && c <= '9' ? c - '0' + 52
           : c == '+' || c == '-' ? 62
           : c == '/' || c == '_' ? 63
                                  : -1;
}

base64_form base64_decode(buffer *out, slice text) {
    bool loose = false;
    size_t digits = 0;
    size_t padding = 0;
    uint32_t bits = 0;
    unsigned held = 0;
    for (size_t i = 0; i < text.len; i++) {
        char c = text.data[i];
        int value = digit_value(c);
        if (value >= 0 && !padding) {
            loose |= c == '-' || c == '_';
            digits++;
            bits = bits << 6U | (uint32_t)value;
            held += 6;
            if (held >= 8) {
                held -= 8;
                if (out) {
                    buffer_byte(out, (char)(bits >> held));
                }
            }
        } else if (c == '=') {
            padding++;
        } else if (c == '\r' || c == '\n') {
            loose = true;
        } else {
            return BASE64_INVALID;
        }
    }
    size_t due = (4 - digits % 4) % 4;
    if (due == 3 || padding > due) {
        return BASE64_INVALID;
    }
    return loose || padding < due || (bits & ((1U << held) - 1)) ? BASE64_LOOSE : BASE64_CANONICAL;
}
