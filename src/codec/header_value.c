#include "codec/header_value.h"

#include "codec/base64.h"
#include "codec/utf8.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static const char prefix[] = "=?base64?";
static const char suffix[] = "?=";

bool header_is_token(slice text) {
    for (size_t i = 0; i < text.len; i++) {
        unsigned char c = (unsigned char)text.data[i];
        if (!isalnum(c) && !(c && strchr("!#$%&'*+-.^_`|~", c))) {
            return false;
        }
    }
    return text.len > 0;
}

bool header_is_safe(slice value) {
    for (size_t i = 0; i < value.len; i++) {
        unsigned char c = (unsigned char)value.data[i];
        if ((c < 0x20 && c != '\t') || c > 0x7E) {
            return false;
        }
    }
    return true;
}

slice header_trim(slice value) {
    while (slice_starts(value, " ") || slice_starts(value, "\t")) {
        value = slice_from(value, 1);
    }
    while (slice_ends(value, " ") || slice_ends(value, "\t")) {
        value.len--;
    }
    return value;
}

static bool has_markers(slice value) {
    return slice_starts(value, prefix) && slice_ends(value, suffix);
}

void header_value_wrap(buffer *out, slice value) {
    buffer_text(out, prefix);
    base64_encode(out, value);
    buffer_text(out, suffix);
}

void header_value_encode(buffer *out, slice value) {
    if (header_is_safe(value) && header_trim(value).len == value.len && !has_markers(value)) {
        buffer_add(out, value);
    } else {
        header_value_wrap(out, value);
    }
}

header_agreement header_value_decode(buffer *out, slice header) {
    header = header_trim(header);
    if (!header_is_safe(header)) {
        return HEADER_DIFFERS;
    }
    if (!has_markers(header)) {
        buffer_add(out, header);
        return HEADER_AGREES;
    }
    size_t markers = strlen(prefix) + strlen(suffix);
    if (header.len < markers) {
        return HEADER_OPEN; // the markers overlap
    }
    base64_form form = base64_decode(out, slice_part(header, strlen(prefix), header.len - markers));
    return form == BASE64_CANONICAL ? HEADER_AGREES
           : form == BASE64_LOOSE   ? HEADER_OPEN
                                    : HEADER_DIFFERS;
}

static bool is_safe_integer(const cJSON *value) {
    return json_is_integer(value) && fabs(value->valuedouble) <= JSON_MAX_SAFE_INTEGER;
}

static slice plain_text(arena *memory, const cJSON *value) {
    if (cJSON_IsString(value)) {
        return json_text_bytes(memory, value->valuestring);
    }
    if (is_safe_integer(value)) {
        return slice_of(arena_format(memory, "%lld", (long long)value->valuedouble));
    }
    return slice_of(cJSON_IsNumber(value) || cJSON_IsBool(value) ? json_print(memory, value)
                                                                 : NULL);
}

const char *header_value_of(arena *memory, const cJSON *value) {
    slice text = plain_text(memory, value);
    if (!text.data) {
        return NULL;
    }
    buffer out = {0};
    header_value_encode(&out, text);
    return buffer_finish(&out, memory).data;
}

// Numeric comparison is only a SHOULD, and languages read numbers differently, so only a plain
// integer of another value is a sure mismatch.
static header_agreement number_agrees(arena *memory, slice text, const cJSON *value) {
    const cJSON *number = json_read(memory, text);
    if (cJSON_IsNumber(number)) {
        return number->valuedouble == value->valuedouble ? HEADER_OPEN : HEADER_DIFFERS;
    }
    for (size_t i = 0; i < text.len; i++) {
        if (isdigit((unsigned char)text.data[i])) {
            return HEADER_OPEN;
        }
    }
    return slice_trim(text).len ? HEADER_DIFFERS : HEADER_OPEN;
}

static header_agreement text_agrees(arena *memory, slice text, const cJSON *value) {
    slice expected = plain_text(memory, value);
    if (!expected.data || !utf8_valid(expected)) {
        return HEADER_OPEN;
    }
    if (!cJSON_IsNumber(value)) {
        return slice_equal(text, expected) ? HEADER_AGREES
               : utf8_valid(text)          ? HEADER_DIFFERS
                                           : HEADER_OPEN;
    }
    bool plain = is_safe_integer(value) && slice_is(expected, value->valuestring);
    return plain && slice_equal(text, expected) ? HEADER_AGREES
                                                : number_agrees(memory, text, value);
}

header_agreement header_value_agrees(slice header, const cJSON *value) {
    if (!value || cJSON_IsNull(value)) {
        return header.data ? HEADER_OPEN : HEADER_AGREES;
    }
    if (!header.data) {
        // Some HTTP stacks drop an empty header, so none is not told from an empty one.
        bool due =
            !cJSON_IsObject(value) && !cJSON_IsArray(value) && !text_is(json_text(value), "");
        return due ? HEADER_DIFFERS : HEADER_OPEN;
    }
    buffer decoded = {0};
    header_agreement agreement = header_value_decode(&decoded, header);
    if (agreement == HEADER_AGREES) {
        arena *memory = arena_new();
        agreement = text_agrees(memory, buffer_slice(&decoded), value);
        arena_free(memory);
    }
    buffer_free(&decoded);
    return agreement;
}
