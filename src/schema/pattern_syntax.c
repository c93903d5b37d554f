// Where PCRE2 reads a pattern differently from ECMA-262 and has no option to make up for it.
#include "schema/pattern.h"

#include <ctype.h>
#include <string.h>

static const char spaces[] =
    "\\t-\\r \\xa0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000\\ufeff";
static const char non_spaces[] =
    "\\x00-\\x08\\x0e-\\x1f!-\\x9f\\xa1-\\u167f\\u1681-\\u1fff\\u200b-\\u2027\\u202a-\\u202e"
    "\\u2030-\\u205e\\u2060-\\u2fff\\u3001-\\ufefe\\uff00-\\u{10ffff}";

size_t pattern_escape_length(const char *escape) {
    char letter = escape[1];
    if (!letter) {
        return 1;
    }
    if (strchr("pPu", letter) && escape[2] == '{') {
        size_t len = strcspn(escape, "}");
        return len + (escape[len] != '\0');
    }
    size_t digits = letter == 'u' ? 4 : letter == 'x' ? 2 : 0;
    if (slice_hex((slice){escape + 2, digits}, digits) < 0) {
        return 2;
    }
    return 2 + digits + (letter == 'c' && isalpha((unsigned char)escape[2]));
}

// PCRE2 knows general categories by their short names only.
static void write_property(buffer *out, slice escape) {
    static const char names[] =
        "Letter L Lowercase_Letter Ll Uppercase_Letter Lu Titlecase_Letter Lt Cased_Letter L& LC "
        "L& "
        "Modifier_Letter Lm Other_Letter Lo Mark M Nonspacing_Mark Mn Spacing_Mark Mc Number N "
        "Decimal_Number Nd digit Nd Letter_Number Nl Other_Number No Punctuation P punct P "
        "Dash_Punctuation Pd Symbol S Currency_Symbol Sc Math_Symbol Sm Separator Z "
        "Space_Separator Zs Other C Control Cc cntrl Cc Format Cf";
    slice name = slice_part(escape, 3, escape.len - 4);
    if (slice_starts(name, "General_Category=") || slice_starts(name, "gc=")) {
        slice_next(&name, '=');
    }
    for (slice rest = slice_of(names); rest.len;) {
        slice spelled_out = slice_next(&rest, ' ');
        slice brief = slice_next(&rest, ' ');
        name = slice_equal(name, spelled_out) ? brief : name;
    }
    buffer_format(out, "%.3s%.*s}", escape.data, SLICE_ARG(name));
}

// The ten bits of the \uXXXX at `at`, if it is a surrogate from `first` on; otherwise -1.
static long surrogate_at(const char *at, long first) {
    long bits = text_starts(at, "\\u") ? slice_hex((slice){at + 2, 4}, 4) - first : -1;
    return bits >= 0 && bits < 0x400 ? bits : -1;
}

// Returns the length read, or 0 for an escape that engines disagree on. \A, \z and \Z are not
// ECMA-262, but are anchors to every author who writes them.
static size_t write_escape(buffer *out, const char *at, bool in_class) {
    slice escape = {at, pattern_escape_length(at)};
    char letter = at[1];
    long high = surrogate_at(at, 0xD800);
    long low = high < 0 ? -1 : surrogate_at(at + 6, 0xDC00);
    if (low >= 0) {
        buffer_format(out, "\\u{%lx}", 0x10000 + high * 0x400 + low);
        return 12;
    }
    if (high >= 0 || surrogate_at(at, 0xDC00) >= 0 || (letter == 'x' && at[2] == '{') ||
        (isalpha((unsigned char)letter) && !strchr("bBcdDfknpPrsStuvwWxAzZ", letter))) {
        return 0;
    }
    if (letter == 's' || letter == 'S') {
        buffer_format(out, in_class ? "%s" : "[%s]", letter == 's' ? spaces : non_spaces);
    } else if (letter == 'v') {
        buffer_text(out, "\\x0b");
    } else if (tolower((unsigned char)letter) == 'p' && escape.len > 4 && slice_ends(escape, "}")) {
        write_property(out, escape);
    } else {
        buffer_add(out, escape);
    }
    return escape.len;
}

static bool is_class_escape(const char *at) {
    return at[0] == '\\' && at[1] && strchr("dDsSwWpP", at[1]);
}

static bool is_posix_class(const char *at) {
    return text_starts(at, "[:") &&
           text_starts(at + 2 + strspn(at + 2, "^abcdefghilmnoprstuwx"), ":]");
}

// Whether a group such as (?s) or (?is:...) speaks of the dot.
static bool has_dot_flag(const char *pattern) {
    for (const char *at = pattern; (at = strstr(at, "(?")); at += 2) {
        if (at[2 + strspn(at + 2, "imx")] == 's') {
            return true;
        }
    }
    return false;
}

typedef struct {
    bool in_class;
    bool may_go_on; // a class was empty or held a [, so other flavours close it at a later ]
    const char *previous;
} position;

// Outside a class: PCRE2's own verbs, Python's {,n}, and the end of []a] or [a-z&&[^b]].
static bool is_foreign(const position *where, const char *at) {
    return text_starts(at, "(*") || text_starts(at, "(?C") || (*at == ']' && where->may_go_on) ||
           (text_starts(at, "{,") && isdigit((unsigned char)at[2]));
}

static void write_plain(buffer *out, position *where, const char *at) {
    // In a class these are plain characters, as in [\w-.] and [:.].
    if (where->in_class &&
        (strchr("[:.=", *at) ||
         (*at == '-' && (is_class_escape(where->previous) || is_class_escape(at + 1))))) {
        buffer_byte(out, '\\');
    }
    buffer_byte(out, *at);
    where->may_go_on |=
        where->in_class ? *at == '[' : text_starts(at, "[]") || text_starts(at, "[^]");
    where->in_class = *at == '[' || (where->in_class && *at != ']');
}

bool pattern_translate(buffer *out, const char *pattern) {
    position where = {.previous = ""};
    bool own_dot = has_dot_flag(pattern);
    for (const char *at = pattern; *at;) {
        size_t len = 1;
        if (*at == '\\') {
            len = write_escape(out, at, where.in_class);
        } else if (where.in_class ? is_posix_class(at) : is_foreign(&where, at)) {
            len = 0;
        } else if (text_starts(at, "\xC0\x80")) {
            buffer_text(out, "\\x00");
            len = 2;
        } else if (*at == '.' && !where.in_class && !own_dot) {
            buffer_text(out, "[^\\n\\r\\u2028\\u2029]");
        } else {
            write_plain(out, &where, at);
        }
        if (!len) {
            return false;
        }
        where.previous = at;
        at += len;
    }
    return true;
}
