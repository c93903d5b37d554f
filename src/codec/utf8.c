#include "codec/utf8.h"

static bool is_continuation(char byte) {
    return ((unsigned char)byte & 0xC0U) == 0x80;
}

size_t utf8_decode(slice bytes, uint32_t *code) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    uint32_t value = bytes.len ? (unsigned char)bytes.data[0] : 0x80;
    size_t len = value < 0x80 ? 1 : value < 0xC0 ? 0 : value < 0xE0 ? 2 : value < 0xF0 ? 3 : 4;
    if (len == 0 || len > bytes.len || value > 0xF4) {
        return 0;
    }
    value &= len == 1 ? 0x7FU : 0x7FU >> len;
    for (size_t i = 1; i < len; i++) {
        if (!is_continuation(bytes.data[i])) {
            return 0;
        }
        value = value << 6U | ((unsigned char)bytes.data[i] & 0x3FU);
    }
    if (value < least[len] || value > 0x10FFFF || (value >= 0xD800 && value <= 0xDFFF)) {
        return 0;
    }
    if (code) {
        *code = value;
    }
    return len;
}

size_t utf8_encode(uint32_t code, char *out) {
    static const uint32_t lead[] = {0, 0, 0xC0, 0xE0, 0xF0};
    size_t len = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = len - 1; i > 0; i--, code >>= 6U) {
        out[i] = (char)(0x80U | (code & 0x3FU));
    }
    out[0] = (char)(lead[len] | code);
    return len;
}

bool utf8_valid(slice bytes) {
    for (size_t len; (len = utf8_decode(bytes, NULL));) {
        bytes = slice_from(bytes, len);
    }
    return bytes.len == 0;
}

size_t utf8_length(const char *text) {
    size_t count = 0;
    for (; *text; text++) {
        count += !is_continuation(*text);
    }
    return count;
}
