#include "codec/json.h"
#include "codec/json_plain.h"
#include "codec/utf8.h"

#include <string.h>

// Writes the character at the front of `rest` as an escape and returns its length.
static size_t write_escaped(buffer *out, slice rest) {
    static const char meanings[] = "\"\\\b\f\n\r\t";
    static const char letters[] = "\"\\bfnrt";
    const unsigned char *bytes = (const unsigned char *)rest.data;
    const char *known = bytes[0] ? strchr(meanings, bytes[0]) : NULL;
    if (known) {
        buffer_add(out, (slice){(char[]){'\\', letters[known - meanings]}, 2});
        return 1;
    }
    if (slice_starts(rest, "\xC0\x80")) {
        buffer_text(out, "\\u0000");
        return 2;
    }
    if (rest.len >= 3 && bytes[0] == 0xED && bytes[1] >> 5U == 5 && bytes[2] >> 6U == 2) {
        buffer_format(out, "\\u%04x", 0xD000U | (bytes[1] & 0x3FU) << 6U | (bytes[2] & 0x3FU));
        return 3;
    }
    buffer_format(out, "\\u%04x", bytes[0] < 0x80 ? bytes[0] : 0xFFFDU);
    return 1;
}

void json_write_string(buffer *out, slice text) {
    buffer_byte(out, '"');
    size_t written = 0;
    for (size_t at = 0; (at = json_plain_end(text, at)) < text.len;) {
        bool wide = (unsigned char)text.data[at] >= 0x80;
        size_t size = wide ? utf8_decode(slice_from(text, at), NULL) : 0;
        if (size) {
            at += size;
        } else {
            buffer_add(out, slice_part(text, written, at - written));
            written = at += write_escaped(out, slice_from(text, at));
        }
    }
    buffer_add(out, slice_from(text, written));
    buffer_byte(out, '"');
}

// `indent` is negative for compact text.
static void break_line(buffer *out, int indent) {
    for (int i = 0; i <= indent; i++) {
        buffer_byte(out, i ? ' ' : '\n');
    }
}

static void write_value(buffer *out, const cJSON *value, int indent) {
    bool object = cJSON_IsObject(value);
    if (cJSON_IsString(value)) {
        json_write_string(out, slice_of(value->valuestring));
    } else if (cJSON_IsNumber(value) || cJSON_IsRaw(value)) {
        buffer_text(out, value->valuestring);
    } else if (object || cJSON_IsArray(value)) {
        int inner = indent < 0 ? indent : indent + 2;
        buffer_byte(out, object ? '{' : '[');
        JSON_EACH (child, value) {
            break_line(out, inner);
            if (object) {
                json_write_string(out, slice_of(child->string));
                buffer_text(out, indent < 0 ? ":" : ": ");
            }
            write_value(out, child, inner);
            if (child->next) {
                buffer_byte(out, ',');
            } else {
                break_line(out, indent);
            }
        }
        buffer_byte(out, object ? '}' : ']');
    } else {
        buffer_text(out, cJSON_IsTrue(value) ? "true" : cJSON_IsFalse(value) ? "false" : "null");
    }
}

void json_write(buffer *out, const cJSON *value) {
    write_value(out, value, -1);
}

void json_write_indented(buffer *out, const cJSON *value) {
    write_value(out, value, 0);
}

char *json_print(arena *memory, const cJSON *value) {
    buffer out = {0};
    json_write(&out, value);
    return (char *)buffer_finish(&out, memory).data;
}
