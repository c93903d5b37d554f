// JSON as cJSON trees that lose nothing.
//
// Every node lives in an arena: read trees with cJSON's macros and cJSON_Is*, but never pass one
// to a cJSON function that allocates, frees, prints or compares. These conventions keep what
// cJSON's own parser drops:
//  - A number keeps its spelling in `valuestring`.
//  - In strings and names U+0000 is the bytes C0 80, and a lone surrogate its three-byte form.
//    Neither is UTF-8, so nothing else reads the same, and C string functions stay exact.
//  - `valueint` is the byte offset of the value in its source (json_offset).
//  - `valuedouble` of an array or object says whether it is partial (json_is_partial).
// Repeated names stay in the tree. All readers accept NULL.
#ifndef CODEC_JSON_H
#define CODEC_JSON_H

#include "base/buffer.h"

#include <cjson/cJSON.h>

constexpr int JSON_MAX_DEPTH = 512;
constexpr int JSON_MAX_VALUES = 750000;
#define JSON_MAX_VALUES_TEXT "750,000"
#define JSON_MAX_SAFE_INTEGER 9007199254740991.0

typedef enum {
    JSON_SYNTAX,    // not RFC 8259
    JSON_TRAILING,  // more than white space follows the value
    JSON_TRUNCATED, // the text ends inside the value; JSON_SYNTAX is set too
    JSON_BAD_UTF8,
    JSON_BOM,
    JSON_DUPLICATE, // an object repeats a name
    JSON_PRUNED,    // valid so far as scanned, but past a limit above: deep parts are left out
    JSON_SAMPLED, // valid, but result.structuredContent has too many values: only its start is kept
    JSON_FLAW_COUNT
} json_flaw;

typedef struct {
    // NULL when the text cannot be read. The usual slips (NaN, raw control characters, a trailing
    // comma, a comment, bad UTF-8, a byte order mark) are flagged and still give a value.
    cJSON *value;
    unsigned flaws; // bits 1 << json_flaw; 0 for a clean text
    size_t flaw_at[JSON_FLAW_COUNT];
    const char *cause; // of JSON_SYNTAX
} json_document;

json_document json_parse(arena *memory, slice text);
// With another limit, and if `relaxed` with comments and trailing commas.
json_document json_parse_within(arena *memory, slice text, bool relaxed, size_t most_values);
bool json_flawed(const json_document *document, json_flaw flaw);
// Whether the text is one JSON text in UTF-8. Repeated names are grammatical.
bool json_well_formed(const json_document *document);
// The value of a well-formed text that is kept whole; otherwise NULL.
cJSON *json_read(arena *memory, slice text);
// A user's file, of up to 5 million values. Returns NULL and sets `error` to "line N: cause" on
// any flaw.
cJSON *json_read_file(arena *memory, slice text, bool relaxed, const char **error);

// Compact text; numbers as they were spelled.
void json_write(buffer *out, const cJSON *value);
void json_write_indented(buffer *out, const cJSON *value);
// A quoted string. Bytes that are neither UTF-8 nor one of the forms above become U+FFFD.
void json_write_string(buffer *out, slice text);
char *json_print(arena *memory, const cJSON *value);

#define JSON_EACH(item, parent)                                                                    \
    for (cJSON *item = json_first(parent); item; /* NOLINT(bugprone-macro-parentheses) */          \
         (item) = (item)->next)
cJSON *json_first(const cJSON *parent);
// The member of an object, by exact name; the last one if it repeats.
cJSON *json_get(const cJSON *object, const char *name);
// The value at an RFC 6901 pointer.
cJSON *json_at(const cJSON *root, const char *pointer);
// The pointer from `root` to `node`, or NULL. Searches the tree.
char *json_pointer_to(arena *memory, const cJSON *root, const cJSON *node);
// Takes the next name, unescaped, off a non-empty pointer.
char *json_pointer_next(arena *memory, const char **pointer);
// Appends `/` and the name, escaped.
void json_pointer_add(buffer *pointer, const char *name);
// The text of a string; NULL for any other value.
const char *json_text(const cJSON *value);
const char *json_get_text(const cJSON *object, const char *name);
// The bytes that a string of a tree stands for, with real NULs.
slice json_text_bytes(arena *memory, const char *text);
size_t json_count(const cJSON *parent);
size_t json_offset(const cJSON *value);
// Whether an array or object lacks its later children, in a text that is JSON_SAMPLED.
bool json_is_partial(const cJSON *value);
// Judged by exact value: 42.0 and 4.2e1 are integers.
bool json_is_integer(const cJSON *value);
// Exact order of two numbers, as strcmp gives it.
int json_compare_numbers(const cJSON *a, const cJSON *b);
// Whether `value` is a whole multiple of `divisor`, exactly: 1 or 0. -1 when the divisor is zero or
// has more than 18 significant digits.
int json_is_multiple(const cJSON *value, const cJSON *divisor);
// Equal as values: member order and the spelling of numbers do not count. NULL equals nothing.
bool json_equal(const cJSON *a, const cJSON *b);
// Equal values hash alike.
uint64_t json_hash(const cJSON *value);
// From the exact value, so that numbers which round to one double do not all collide.
uint64_t json_hash_number(const cJSON *number);
// "an object", "a string", "null", "absent"...
const char *json_kind(const cJSON *value);

// A tree from a template in which ' stands for ". %s is a string (NULL: null), %j a copy of a
// value (NULL: null), %d an int, %z a size_t, %f a double, %b a bool.
//   json_build(memory, "{'name':%s,'arguments':%j}", name, arguments)
[[gnu::returns_nonnull]] cJSON *json_build(arena *memory, const char *pattern, ...);
[[gnu::returns_nonnull]] cJSON *json_vbuild(arena *memory, const char *pattern, va_list args);
// An empty node of a cJSON type.
[[gnu::returns_nonnull]] cJSON *json_new(arena *memory, int type);
[[gnu::returns_nonnull]] cJSON *json_string(arena *memory, const char *text);
cJSON *json_copy(arena *memory, const cJSON *value);
// A copy with at most `most_bytes` of each string and `most_items` of each array or partial object.
cJSON *json_copy_start(arena *memory, const cJSON *value, size_t most_bytes, size_t most_items);
// These take `value`, which must have no parent. `name` is not copied, and is NULL in an array.
void json_append(cJSON *parent, const char *name, cJSON *value);
// Replaces the member or adds it; a NULL `value` removes it.
void json_set(arena *memory, cJSON *object, const char *name, cJSON *value);
// json_set at a pointer, creating objects on the way; `-` appends to an array. False if a scalar
// or a missing array item is in the way.
bool json_set_at(arena *memory, cJSON *root, const char *pointer, cJSON *value);

#endif
