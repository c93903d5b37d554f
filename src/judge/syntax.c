#include "judge/syntax.h"

#include "codec/field.h"
#include "codec/header_value.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"
#define LOWER_HEX DIGITS "abcdef"
#define LOWER_ALNUM LOWER_HEX "ghijklmnopqrstuvwxyz"

static size_t span(slice text, const char *allowed) {
    size_t len = 0;
    while (len < text.len && text.data[len] && strchr(allowed, text.data[len])) {
        len++;
    }
    return len;
}

static bool skip_digits(slice *rest) {
    size_t len = span(*rest, DIGITS);
    *rest = slice_from(*rest, len);
    return len;
}

bool syntax_made_of(slice text, const char *marks) {
    for (size_t i = 0; i < text.len; i++) {
        if (!isalnum((unsigned char)text.data[i]) && !span(slice_from(text, i), marks)) {
            return false;
        }
    }
    return true;
}

bool syntax_icon_size(slice text) {
    return slice_is_nocase(text, "any") ||
           (skip_digits(&text) && (field_mark(&text, 'x') || field_mark(&text, 'X')) &&
            skip_digits(&text) && !text.len);
}

static bool take_number(slice *rest, size_t digits, int least, int most) {
    if (span(slice_part(*rest, 0, digits), DIGITS) < digits) {
        return false;
    }
    int number = 0;
    for (size_t i = 0; i < digits; i++) {
        number = number * 10 + rest->data[i] - '0';
    }
    *rest = slice_from(*rest, digits);
    return least <= number && number <= most;
}

static bool take_date(slice *rest) {
    if (!take_number(rest, 4, 0, 9999)) {
        return false;
    }
    bool extended = field_mark(rest, '-');
    bool week = field_mark(rest, 'W');
    if (!week && span(*rest, DIGITS) == 3) {
        return take_number(rest, 3, 1, 366);
    }
    return take_number(rest, 2, 1, week ? 53 : 12) && field_mark(rest, '-') == extended &&
           (week ? take_number(rest, 1, 1, 7) : take_number(rest, 2, 1, 31));
}

// Hours, then up to `parts` of minutes and seconds.
static bool take_clock(slice *rest, int parts) {
    bool valid = take_number(rest, 2, 0, 24);
    for (int i = 0; valid && i < parts && (field_mark(rest, ':') || span(*rest, DIGITS)); i++) {
        valid = take_number(rest, 2, 0, i ? 60 : 59);
    }
    return valid;
}

bool syntax_timestamp(slice text) {
    if (!take_date(&text)) {
        return false;
    }
    if (!field_mark(&text, 'T') && !field_mark(&text, 't')) {
        return !text.len;
    }
    if (!take_clock(&text, 2) ||
        ((field_mark(&text, '.') || field_mark(&text, ',')) && !skip_digits(&text))) {
        return false;
    }
    if (field_mark(&text, '+') || field_mark(&text, '-')) {
        return take_clock(&text, 1) && !text.len;
    }
    return !text.len || slice_is_nocase(text, "Z");
}

static bool is_word(slice text, int (*starts)(int), const char *marks) {
    return text.len && starts((unsigned char)text.data[0]) &&
           isalnum((unsigned char)text.data[text.len - 1]) && syntax_made_of(text, marks);
}

bool syntax_key_prefix(slice text) {
    bool valid = text.len && !slice_ends(text, ".");
    while (valid && text.len) {
        valid = is_word(slice_next(&text, '.'), isalpha, "-");
    }
    return valid;
}

bool syntax_key_name(slice text) {
    return !text.len || is_word(text, isalnum, "-_.");
}

static bool is_hex(slice text, size_t len) {
    return text.len == len && span(text, LOWER_HEX) == len;
}

static bool is_trace_id(slice text, size_t len) {
    return is_hex(text, len) && span(text, "0") < len;
}

// Versions after 00 may add fields.
bool syntax_traceparent(slice text) {
    constexpr int VERSION_00_LENGTH = 55;
    size_t len = text.len;
    slice version = slice_next(&text, '-');
    return is_hex(version, 2) && !slice_is(version, "ff") &&
           is_trace_id(slice_next(&text, '-'), 32) && is_trace_id(slice_next(&text, '-'), 16) &&
           is_hex(slice_next(&text, '-'), 2) &&
           (len == VERSION_00_LENGTH || !slice_is(version, "00"));
}

static bool is_printable_without(slice text, const char *banned) {
    for (size_t i = 0; i < text.len; i++) {
        if (!isprint((unsigned char)text.data[i]) || strchr(banned, text.data[i])) {
            return false;
        }
    }
    return true;
}

bool syntax_tracestate(slice text) {
    constexpr int MOST_MEMBERS = 32;
    constexpr int LONGEST = 256;
    for (size_t members = 0; text.len;) {
        slice value = header_trim(slice_next(&text, ','));
        if (!value.len) {
            continue;
        }
        slice key = slice_next(&value, '=');
        if (++members > MOST_MEMBERS || !span(key, LOWER_ALNUM) || key.len > LONGEST ||
            span(key, LOWER_ALNUM "_-*/@") < key.len || !value.len || value.len > LONGEST ||
            !is_printable_without(value, "=")) {
            return false;
        }
    }
    return true;
}

static bool is_baggage_pair(slice pair) {
    return header_is_token(header_trim(slice_next(&pair, '='))) &&
           is_printable_without(header_trim(pair), " \"\\");
}

bool syntax_baggage(slice text) {
    bool valid = true;
    while (valid && text.len) {
        slice member = slice_next(&text, ',');
        slice pair = slice_next(&member, ';');
        valid = slice_contains(pair, "=") && is_baggage_pair(pair);
        while (valid && member.len) {
            valid = is_baggage_pair(slice_next(&member, ';'));
        }
    }
    return valid;
}
