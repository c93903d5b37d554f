// Private: the subschemas that apply to one value at once, as the generators need them.
#ifndef SCHEMA_GATHER_H
#define SCHEMA_GATHER_H

#include "schema/validate.h"

typedef LIST(node *) nodes;

#define PART_EACH(part, parts)                                                                     \
    for (node **part##_at = (parts).items, *part; /* NOLINT(bugprone-macro-parentheses) */         \
         part##_at && part##_at < (parts).items + (parts).count && ((part) = *part##_at);          \
         part##_at++)

typedef struct {
    document *doc;
    // Picks a branch of the schema's anyOf or oneOf; for KW_IF, returns the condition if it is to
    // hold. NULL for none.
    const cJSON *(*choose)(void *context, node *schema, keyword_id id);
    void *context;
    nodes parts;
} gathering;

// Adds a schema, and all that it applies in place, to the parts.
void gather(gathering *g, node *schema);
// The schemas of `parts` for one member or item.
nodes member_schemas(document *doc, nodes parts, const char *name);
nodes item_schemas(document *doc, nodes parts, size_t index);
// The keyword's value in the first part that has it.
const cJSON *parts_get(nodes parts, keyword_id id);
// The tightest of the parts' bounds, such as minItems and maxItems.
size_t parts_least(nodes parts, keyword_id id);
size_t parts_most(nodes parts, keyword_id id);
bool parts_admit(document *doc, nodes parts, const cJSON *value);

#endif
