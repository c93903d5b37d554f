// Private: the state of the search for an example.
#ifndef SCHEMA_EXAMPLE_SEARCH_H
#define SCHEMA_EXAMPLE_SEARCH_H

#include "schema/example.h"

constexpr int MOST_FAILURES = 1000;

typedef struct {
    arena *memory;
    document doc;
    rng *dice;
    size_t values, bytes, failures;
} generator;

// The schemas entered on the way to a value, innermost first.
typedef struct trail {
    const node *schema;
    const struct trail *outer;
} trail;

typedef struct {
    nodes schemas;
    const char *name;
    size_t depth;
    size_t variant;
    bool lean; // nothing optional
    const trail *trail;
} request;

// One try at a request.
typedef struct {
    generator *g;
    request request; // as the children inherit it
    gathering gathered;
    size_t rest;         // of the attempt's number, used up digit by digit by the choices
    size_t combinations; // of the choices met
    rng *dice;
    bool sparse;   // optional members come at random
    bool hopeless; // it recurses
} attempt;

// A value that fits all the request's schemas, or NULL.
cJSON *example_value(generator *g, request wanted);
// These two build without verifying.
cJSON *example_object(attempt *a);
cJSON *example_array(const attempt *a);

#endif
