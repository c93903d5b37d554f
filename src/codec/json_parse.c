// The RFC 8259 scanner.
#include "base/table.h"
#include "codec/json.h"
#include "codec/json_plain.h"
#include "codec/utf8.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

constexpr int LINEAR_NAME_SEARCH = 16;
constexpr int NAMES_REMEMBERED = 100000; // of one object, to find repeats
constexpr int NEVER_PRUNED_DEPTH = 2;
constexpr int NEVER_PRUNED_VALUES = 1000;
constexpr int VALUES_AFTER_SAMPLE = 50000;

typedef struct {
    arena *memory;
    slice text;
    size_t at;
    size_t values, most_values;
    bool relaxed;
    bool in_result, in_tool_data; // within result, and within its structuredContent
    json_document document;
} scanner;

static void flag(scanner *s, json_flaw flaw) {
    if (!json_flawed(&s->document, flaw)) {
        s->document.flaws |= 1U << flaw;
        s->document.flaw_at[flaw] = s->at;
    }
}

static bool reject(scanner *s, const char *cause) {
    if (s->at >= s->text.len) {
        flag(s, JSON_TRUNCATED);
        cause = "the text ends too early";
    }
    if (!s->document.cause) {
        s->document.cause = cause;
    }
    flag(s, JSON_SYNTAX);
    return false;
}

static int peek(const scanner *s) {
    return s->at < s->text.len ? (unsigned char)s->text.data[s->at] : -1;
}

static bool take(scanner *s, char expected) {
    bool found = peek(s) == expected;
    s->at += found;
    return found;
}

static bool take_word(scanner *s, const char *word) {
    bool found = slice_starts(slice_from(s->text, s->at), word);
    s->at += found ? strlen(word) : 0;
    return found;
}

// Moves to the end of a text that stops part-way through `word`.
static void take_cut_word(scanner *s, const char *word) {
    slice rest = slice_from(s->text, s->at);
    if (slice_equal(rest, slice_part(slice_of(word), 0, rest.len))) {
        s->at = s->text.len;
    }
}

static bool skip_comment(scanner *s) {
    slice rest = slice_from(s->text, s->at);
    const char *end = slice_starts(rest, "//") ? "\n" : slice_starts(rest, "/*") ? "*/" : NULL;
    if (!end) {
        return false;
    }
    if (!s->relaxed) {
        reject(s, "a comment");
    }
    size_t len = slice_find(slice_from(rest, 2), slice_of(end));
    s->at = len == SIZE_MAX ? s->text.len : s->at + 2 + len + strlen(end);
    return true;
}

static void skip_space(scanner *s) {
    for (;;) {
        int c = peek(s);
        if (c == ' ' || c == '\n' || c == '\r' || c == '\t') {
            s->at++;
        } else if (c != '/' || !skip_comment(s)) {
            return;
        }
    }
}

// The code of the uXXXX at the front, or -1.
static long code_unit(slice text) {
    return slice_starts(text, "u") ? slice_hex(slice_from(text, 1), 4) : -1;
}

static bool scan_escape(scanner *s, uint32_t *code) {
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = peek(s) > 0 ? strchr(letters, peek(s)) : NULL;
    if (letter) {
        s->at++;
        *code = (unsigned char)meanings[letter - letters];
        return true;
    }
    long unit = code_unit(slice_from(s->text, s->at));
    if (unit < 0) {
        for (bool hex = take(s, 'u'); hex && isxdigit(peek(s));) {
            s->at++; // up to the bad digit, or to the end of a text that is cut here
        }
        return reject(s, "an invalid escape in a string");
    }
    s->at += 5;
    slice rest = slice_from(s->text, s->at);
    bool high = unit >= 0xD800 && unit < 0xDC00;
    long low = high && slice_starts(rest, "\\") ? code_unit(slice_from(rest, 1)) : -1;
    if (low >= 0xDC00 && low < 0xE000) {
        unit = 0x10000 + (unit - 0xD800) * 0x400 + (low - 0xDC00);
        s->at += 6;
    }
    *code = (uint32_t)unit;
    return true;
}

// Scans to the closing quote. Writes the decoded bytes to `out` unless it is NULL.
static bool scan_characters(scanner *s, char *out, size_t *len) {
    for (*len = 0;;) {
        size_t end = json_plain_end(s->text, s->at);
        if (out) {
            memcpy(out + *len, s->text.data + s->at, end - s->at);
        }
        *len += end - s->at;
        s->at = end;
        if (take(s, '"')) {
            return true;
        }
        uint32_t code = 0xFFFD;
        if (take(s, '\\')) {
            if (!scan_escape(s, &code)) {
                return false;
            }
        } else if (peek(s) < 0) {
            return reject(s, NULL);
        } else {
            size_t size = utf8_decode(slice_from(s->text, s->at), &code);
            if (size == 0) {
                flag(s, JSON_BAD_UTF8);
            } else if (code < 0x20) {
                reject(s, "a raw control character in a string");
            }
            s->at += size ? size : 1;
        }
        char bytes[4] = "\xC0\x80";
        size_t size = code ? utf8_encode(code, bytes) : 2;
        if (out) {
            memcpy(out + *len, bytes, size);
        }
        *len += size;
    }
}

// `text` is NULL in a part that is scanned but not kept.
static bool scan_string(scanner *s, char **text) {
    size_t start = s->at;
    size_t len = 0;
    if (!scan_characters(s, NULL, &len)) {
        return false;
    }
    if (!text) {
        return true;
    }
    slice source = {s->text.data + start, s->at - 1 - start};
    if (source.len == len && !memchr(source.data, '\\', len)) {
        *text = arena_text(s->memory, source);
        return true;
    }
    *text = arena_alloc(s->memory, len + 1);
    s->at = start;
    return scan_characters(s, *text, &len);
}

static bool scan_digits(scanner *s) {
    size_t start = s->at;
    while (peek(s) >= '0' && peek(s) <= '9') {
        s->at++;
    }
    return s->at > start || reject(s, "a malformed number");
}

static bool scan_number(scanner *s, cJSON *node) {
    size_t start = s->at;
    take(s, '-');
    if (!(take(s, '0') || scan_digits(s)) || (take(s, '.') && !scan_digits(s))) {
        return false;
    }
    if (take(s, 'e') || take(s, 'E')) {
        (void)(take(s, '+') || take(s, '-'));
        if (!scan_digits(s)) {
            return false;
        }
    }
    if (node) {
        node->valuestring = arena_text(s->memory, slice_part(s->text, start, s->at - start));
        node->valuedouble = strtod(node->valuestring, NULL);
    }
    return true;
}

static bool scan_name(scanner *s, char **name) {
    if (!take(s, '"')) {
        return reject(s, "expected a member name in double quotes");
    }
    if (!scan_string(s, name)) {
        return false;
    }
    skip_space(s);
    return take(s, ':') || reject(s, "expected ':'");
}

// Too deep to recurse into: finds the end by counting brackets.
static bool skip_nested(scanner *s) {
    flag(s, JSON_PRUNED);
    for (size_t open = 1; open;) {
        int c = peek(s);
        if (c < 0) {
            return reject(s, NULL);
        }
        s->at++;
        open += c == '[' || c == '{';
        open -= c == ']' || c == '}';
        if (c == '"' && !scan_string(s, NULL)) {
            return false;
        }
    }
    return true;
}

static bool repeats_name(scanner *s, const cJSON *object, size_t count, table *names,
                         const char *name) {
    if (count < LINEAR_NAME_SEARCH) {
        return json_get(object, name) != NULL;
    }
    if (count == LINEAR_NAME_SEARCH) {
        JSON_EACH (member, object) {
            table_put(names, s->memory, slice_of(member->string), member);
        }
    }
    return (count < NAMES_REMEMBERED ? table_put(names, s->memory, slice_of(name), name)
                                     : table_get(names, slice_of(name))) != NULL;
}

static bool scan_value(scanner *s, cJSON *node, size_t depth);

// Past the limit the outer levels are still kept, so that a message's envelope can be judged. No
// other verdict rests on a tool's data, so when only that is cut, all around it can be judged too.
static cJSON *new_child(scanner *s, const cJSON *parent, size_t depth) {
    if (!parent) {
        return NULL;
    }
    size_t allowance = depth < NEVER_PRUNED_DEPTH ? NEVER_PRUNED_VALUES : 0;
    allowance +=
        !s->in_tool_data && json_flawed(&s->document, JSON_SAMPLED) ? VALUES_AFTER_SAMPLE : 0;
    if (s->values < s->most_values + allowance) {
        s->values++;
        return json_new(s->memory, cJSON_NULL);
    }
    flag(s, s->in_tool_data ? JSON_SAMPLED : JSON_PRUNED);
    return NULL;
}

static bool scan_child(scanner *s, cJSON *parent, const char *name, cJSON *child, size_t depth) {
    if (depth == 0) {
        s->in_result = text_is(name, "result");
    } else if (depth == 1) {
        s->in_tool_data = s->in_result && text_is(name, "structuredContent");
    }
    bool read = scan_value(s, child, depth + 1);
    s->in_tool_data &= depth > 1;
    if (parent && s->in_tool_data && (!child || json_is_partial(child))) {
        parent->valuedouble = 1;
    }
    if (child) {
        json_append(parent, name, child);
    }
    return read;
}

static bool scan_children(scanner *s, cJSON *parent, char closer, size_t depth) {
    if (depth >= JSON_MAX_DEPTH) {
        return skip_nested(s);
    }
    table names = {0};
    skip_space(s);
    for (size_t count = 0; count || !take(s, closer); count++) {
        cJSON *child = new_child(s, parent, depth);
        char *name = NULL;
        if (closer == '}' && !scan_name(s, child ? &name : NULL)) {
            return false;
        }
        if (name && repeats_name(s, parent, count, &names, name)) {
            flag(s, JSON_DUPLICATE);
        }
        if (!scan_child(s, parent, name, child, depth)) {
            return false;
        }
        skip_space(s);
        if (!take(s, ',')) {
            return take(s, closer) ||
                   reject(s, closer == '}' ? "expected ',' or '}'" : "expected ',' or ']'");
        }
        skip_space(s);
        if (peek(s) == closer) {
            (void)(s->relaxed || reject(s, "a trailing comma"));
            return take(s, closer);
        }
    }
    return true;
}

static bool scan_literal(scanner *s, cJSON *node, int *type) {
    static const char *const non_numbers[] = {"NaN", "Infinity", "-Infinity"};
    *type = take_word(s, "true")    ? cJSON_True
            : take_word(s, "false") ? cJSON_False
            : take_word(s, "null")  ? cJSON_NULL
                                    : cJSON_Number;
    if (*type != cJSON_Number) {
        return true;
    }
    for (size_t i = 0; i < COUNT(non_numbers); i++) {
        if (slice_starts(slice_from(s->text, s->at), non_numbers[i])) {
            reject(s, "NaN and Infinity are not JSON");
            if (node) {
                node->valuestring = arena_text(s->memory, slice_of("0"));
            }
            return take_word(s, non_numbers[i]);
        }
    }
    take_cut_word(s, "true");
    take_cut_word(s, "false");
    take_cut_word(s, "null");
    return peek(s) == '-' ? scan_number(s, node) : reject(s, "expected a JSON value");
}

static bool scan_value(scanner *s, cJSON *node, size_t depth) {
    skip_space(s);
    size_t start = s->at;
    int type = cJSON_Number;
    bool read = false;
    if (take(s, '"')) {
        type = cJSON_String;
        read = scan_string(s, node ? &node->valuestring : NULL);
    } else if (take(s, '{') || take(s, '[')) {
        type = s->text.data[start] == '{' ? cJSON_Object : cJSON_Array;
        if (node) {
            node->type = type;
        }
        read = scan_children(s, node, type == cJSON_Object ? '}' : ']', depth);
    } else {
        read =
            peek(s) >= '0' && peek(s) <= '9' ? scan_number(s, node) : scan_literal(s, node, &type);
    }
    if (node) {
        node->type = type;
        node->valueint = start < INT_MAX ? (int)start : INT_MAX;
    }
    return read;
}

json_document json_parse_within(arena *memory, slice text, bool relaxed, size_t most_values) {
    scanner s = {.memory = memory, .text = text, .most_values = most_values, .relaxed = relaxed};
    if (slice_without_bom(text).len != text.len) {
        flag(&s, JSON_BOM);
        s.at = 3;
    }
    cJSON *root = json_new(memory, cJSON_NULL);
    if (scan_value(&s, root, 0)) {
        s.document.value = root;
        skip_space(&s);
        if (s.at < text.len) {
            flag(&s, JSON_TRAILING);
        }
    }
    return s.document;
}

json_document json_parse(arena *memory, slice text) {
    return json_parse_within(memory, text, false, JSON_MAX_VALUES);
}

bool json_flawed(const json_document *document, json_flaw flaw) {
    return document->flaws & (1U << flaw);
}

bool json_well_formed(const json_document *document) {
    return !(document->flaws & ~(1U << JSON_DUPLICATE | 1U << JSON_PRUNED | 1U << JSON_SAMPLED));
}

cJSON *json_read(arena *memory, slice text) {
    json_document document = json_parse(memory, text);
    return document.flaws & ~(1U << JSON_DUPLICATE) ? NULL : document.value;
}
