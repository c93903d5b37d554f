#include "codec/media_type.h"

#include "codec/field.h"

#include <strings.h>

static bool take_name(slice *rest) {
    slice name = field_token(rest);
    return name.len && !slice_contains(name, "*");
}

bool media_type_valid(slice text) {
    if (!take_name(&text) || !field_mark(&text, '/') || !take_name(&text)) {
        return false;
    }
    while (field_blanks(&text), field_mark(&text, ';')) {
        field_blanks(&text);
        if (field_token(&text).len && !(field_mark(&text, '=') && field_value(&text).len)) {
            return false;
        }
    }
    return !text.len;
}

bool media_type_same(slice a, slice b) {
    slice first = slice_trim(slice_next(&a, ';'));
    slice second = slice_trim(slice_next(&b, ';'));
    return first.len && first.len == second.len && !strncasecmp(first.data, second.data, first.len);
}

bool media_type_is(slice text, const char *essence) {
    return media_type_same(text, slice_of(essence));
}
