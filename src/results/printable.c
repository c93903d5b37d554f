#include "results/printable.h"

#include "codec/utf8.h"

size_t printable_character(slice rest) {
    static const uint32_t hidden[][2] = {
        {0x00, 0x1F},     {0x7F, 0x9F},     {0xAD, 0xAD},       {0x61C, 0x61C},
        {0x200B, 0x200F}, {0x2028, 0x202E}, {0x2060, 0x206F},   {0xFEFF, 0xFEFF},
        {0xFFF9, 0xFFFB}, {0xFFFE, 0xFFFF}, {0xE0000, 0xE007F},
    };
    uint32_t code = 0;
    size_t len = utf8_decode(rest, &code);
    for (size_t i = 0; i < COUNT(hidden) && code >= hidden[i][0]; i++) {
        if (code <= hidden[i][1]) {
            return 0;
        }
    }
    // Runners act on these anywhere in a line.
    return code == '#' && (slice_starts(rest, "##[") || slice_starts(rest, "##vso[")) ? 0 : len;
}

size_t printable_prefix(slice rest) {
    size_t at = 0;
    for (size_t len; (len = printable_character(slice_from(rest, at)));) {
        at += len;
    }
    return at;
}
