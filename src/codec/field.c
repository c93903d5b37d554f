#include "codec/field.h"

#include "codec/header_value.h"

#include <ctype.h>

static slice take(slice *rest, size_t len) {
    slice taken = slice_part(*rest, 0, len);
    *rest = slice_from(*rest, len);
    return taken;
}

bool field_mark(slice *rest, char mark) {
    return take(rest, rest->len && rest->data[0] == mark).len;
}

bool field_blanks(slice *rest) {
    bool any = false;
    while (field_mark(rest, ' ') || field_mark(rest, '\t')) {
        any = true;
    }
    return any;
}

slice field_token(slice *rest) {
    size_t len = 0;
    while (len < rest->len && header_is_token(slice_part(*rest, len, 1))) {
        len++;
    }
    return take(rest, len);
}

slice field_value(slice *rest) {
    if (!slice_starts(*rest, "\"")) {
        return field_token(rest);
    }
    bool escaped = false;
    for (size_t at = 1; at < rest->len; at++) {
        char c = rest->data[at];
        if (c != '\t' && iscntrl((unsigned char)c)) {
            break;
        }
        if (c == '"' && !escaped) {
            return take(rest, at + 1);
        }
        escaped = c == '\\' && !escaped;
    }
    return take(rest, 0);
}
