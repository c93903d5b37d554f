// Private: making a value for a set of subschemas.
#ifndef SCHEMA_EXAMPLE_H
#define SCHEMA_EXAMPLE_H

#include "schema/gather.h"

constexpr int LONGEST_EXAMPLE_TEXT = 65536;

// One attempt at a string or a number. The caller verifies the value.
typedef struct {
    arena *memory;
    document *doc;
    nodes parts;
    const char *name; // of the nearest member; may be NULL
    size_t variant;   // 0 is the plainest; each other gives another value if it can
    rng *dice;        // or NULL
} scalar_request;

cJSON *example_string(const scalar_request *request);
cJSON *example_number(const scalar_request *request, bool integer);
// An integer is spelled without an exponent, and a fraction without rounding noise.
cJSON *number_node(arena *memory, double number);

// What a string seems to be for, by its format, name or description.
typedef struct {
    const char *formats; // separated by spaces
    const char *words;   // that end a name
    const char *sample;  // a # stands for the variant
    enum { HINT_PLAIN, HINT_ADDRESS, HINT_CODE } kind;
} string_hint;

// NULL when nothing is suggested.
const string_hint *hint_for(nodes parts, const char *name);
// Each hint in turn, then NULL.
const string_hint *hint_at(size_t index);
// Copies the next word of snake_case, camelCase or prose, in lower case, and returns its end.
const char *hint_take_word(const char *at, char *word, size_t size);
// Whether the text holds a host name or an IP address that is not reserved.
bool names_real_address(const char *text);

#endif
