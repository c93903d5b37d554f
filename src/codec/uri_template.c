#include "codec/uri_template.h"

#include "codec/uri.h"
#include "codec/utf8.h"

#include <ctype.h>

// RFC 6570, appendix A.
typedef struct {
    const char *mark, *first, *separator, *if_empty;
    bool named, keeps_reserved;
} expansion;

static const expansion expansions[] = {
    {"+", "", ",", "", false, true},   {"#", "#", ",", "", false, true},
    {".", ".", ".", "", false, false}, {"/", "/", "/", "", false, false},
    {";", ";", ";", "", true, false},  {"?", "?", "&", "=", true, false},
    {"&", "&", "&", "=", true, false}, {"", "", ",", "", false, false},
};

typedef struct {
    slice literal;
    const expansion *kind; // NULL when no expression follows the literal
    slice variables;
} piece;

static piece next_piece(slice *rest) {
    size_t open = slice_find(*rest, slice_of("{"));
    slice tail = slice_from(*rest, open);
    if (!slice_contains(tail, "}")) {
        piece last = {.literal = *rest};
        *rest = slice_of("");
        return last;
    }
    piece found = {.literal = slice_part(*rest, 0, open), .kind = expansions};
    slice inside = slice_from(slice_next(&tail, '}'), 1);
    while (*found.kind->mark && !slice_starts(inside, found.kind->mark)) {
        found.kind++;
    }
    found.variables = slice_from(inside, slice_of(found.kind->mark).len);
    *rest = tail;
    return found;
}

typedef struct {
    slice name;
    size_t most; // characters of the value to keep
    bool valid;
} variable;

static variable next_variable(slice *variables) {
    slice spec = slice_next(variables, ',');
    variable found = {.name = spec, .most = SIZE_MAX, .valid = true};
    if (slice_contains(spec, ":")) {
        found.name = slice_next(&spec, ':');
        found.valid = spec.len >= 1 && spec.len <= 4 && spec.data[0] != '0';
        found.most = 0;
        for (size_t i = 0; i < spec.len && found.valid; i++) {
            found.valid = isdigit((unsigned char)spec.data[i]);
            found.most = found.most * 10 + (size_t)(spec.data[i] - '0');
        }
    } else if (slice_ends(spec, "*")) {
        found.name.len--;
    }
    found.valid &= found.name.len && uri_span(found.name, "_.") == found.name.len &&
                   !slice_starts(found.name, ".") && !slice_ends(found.name, ".") &&
                   !slice_contains(found.name, "..");
    return found;
}

// The apostrophe is allowed, as the RFC's own examples use it.
static bool literal_valid(slice text) {
    while ((text = slice_from(text, uri_span(text, URI_UNRESERVED URI_RESERVED))).len) {
        uint32_t code = 0;
        size_t len = utf8_decode(text, &code);
        if (!len || code < 0xA0) {
            return false;
        }
        text = slice_from(text, len);
    }
    return true;
}

static bool variables_valid(slice variables) {
    bool valid = variables.len && !slice_ends(variables, ",");
    while (valid && variables.len) {
        valid = next_variable(&variables).valid;
    }
    return valid;
}

bool uri_template_valid(slice text) {
    while (text.len) {
        piece next = next_piece(&text);
        if (!literal_valid(next.literal) || (next.kind && !variables_valid(next.variables))) {
            return false;
        }
    }
    return true;
}

static void add_escaped(buffer *out, slice text, bool keeps_reserved) {
    while (text.len) {
        size_t plain = keeps_reserved ? uri_span(text, URI_UNRESERVED URI_RESERVED)
                                      : uri_span(slice_part(text, 0, 1), URI_UNRESERVED);
        if (plain) {
            buffer_add(out, slice_part(text, 0, plain));
        } else {
            buffer_format(out, "%%%02X", (unsigned char)text.data[0]);
        }
        text = slice_from(text, plain ? plain : 1);
    }
}

static slice first_characters(slice text, size_t count) {
    size_t end = 0;
    for (; count && end < text.len; count--) {
        size_t len = utf8_decode(slice_from(text, end), NULL);
        end += len ? len : 1;
    }
    return slice_part(text, 0, end);
}

const char *uri_template_expand(arena *memory, const char *pattern, const char *value) {
    buffer out = {0};
    for (slice rest = slice_of(pattern); rest.len;) {
        piece next = next_piece(&rest);
        add_escaped(&out, next.literal, true);
        for (bool first = true; next.kind && next.variables.len; first = false) {
            variable found = next_variable(&next.variables);
            buffer_text(&out, first ? next.kind->first : next.kind->separator);
            if (next.kind->named) {
                add_escaped(&out, found.name, true);
                buffer_text(&out, *value ? "=" : next.kind->if_empty);
            }
            add_escaped(&out, first_characters(slice_of(value), found.most),
                        next.kind->keeps_reserved);
        }
    }
    return buffer_finish(&out, memory).data;
}

const char *uri_template_first_variable(arena *memory, const char *pattern) {
    slice rest = slice_of(pattern);
    piece first = next_piece(&rest);
    slice name = next_variable(&first.variables).name;
    return name.len ? arena_text(memory, name) : NULL;
}
