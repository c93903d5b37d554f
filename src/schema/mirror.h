// The x-mcp-header annotations of a tool's inputSchema.
#ifndef SCHEMA_MIRROR_H
#define SCHEMA_MIRROR_H

#include "codec/json.h"

typedef enum {
    MIRROR_BAD_TOKEN = 1,
    MIRROR_DUPLICATE = 2,
    MIRROR_NOT_PRIMITIVE = 4,
    MIRROR_UNREACHABLE = 8,
    MIRROR_UNTYPED = 16,  // the property has no `type`, which the specification does not settle
    MIRROR_UNPLACED = 32, // no offence, but the schema's pointers are past 4 MB: `argument` is ""
} mirror_offence;

typedef struct {
    const cJSON *annotation; // the x-mcp-header member
    const cJSON *property;   // the schema that holds it
    const char *name;        // what follows Mcp-Param-; NULL unless it is a string
    const char *argument;    // JSON pointer into the call's arguments; NULL when unreachable
    unsigned offences;
} mirror;
typedef LIST(mirror) mirrors;

// Every annotation that stands where a schema does, in document order.
mirrors mirrors_find(arena *memory, const cJSON *input_schema);

#endif
