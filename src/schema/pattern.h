// Private: ECMA-262 regular expressions, run by PCRE2.
#ifndef SCHEMA_PATTERN_H
#define SCHEMA_PATTERN_H

#include "schema/document.h"

typedef enum {
    PATTERN_MATCHES,
    PATTERN_DIFFERS,
    PATTERN_UNREADABLE,
    PATTERN_GAVE_UP
} pattern_result;

// `pattern` must live as long as the document. Both texts are strings of a JSON tree.
bool pattern_compiles(document *doc, const char *pattern);
// Whether it has an open bracket or a quantifier of nothing, as a glob such as *.txt has.
bool pattern_is_malformed(document *doc, const char *pattern);
// Matching is paid from the document's budget. `offset`, unless NULL, says where the search
// starts and receives where the match does.
pattern_result pattern_search(document *doc, const char *pattern, const char *text, size_t *offset);
void matcher_free(struct matcher *matcher);

// Writes the PCRE2 pattern of the same meaning. False for syntax whose meaning depends on the
// engine.
bool pattern_translate(buffer *out, const char *pattern);
// The length of the escape at the front, such as \d, \u0041 or \p{L}.
size_t pattern_escape_length(const char *escape);

// A guess at a text that matches and has at least `least` characters, or NULL. Without `dice` it
// is the shortest and plainest.
const char *pattern_example(document *doc, const char *pattern, size_t least, rng *dice);

#endif
