// Private: a schema being used. Its subschemas are read, and its $ids indexed, on first need.
#ifndef SCHEMA_DOCUMENT_H
#define SCHEMA_DOCUMENT_H

#include "schema/keywords.h"
#include "schema/lookup.h"

typedef struct node node;

// The root schema, or one with an $id of its own.
typedef struct {
    const char *uri;
    schema_dialect dialect;
    node *root;
    table anchors; // filled by the index
} resource;

struct node {
    const cJSON *json;
    resource *scope;
    unsigned types;      // that `type` allows
    unsigned unreadable; // the types of value that a malformed keyword would constrain
    const char *flaw;    // the name of such a keyword
    bool meta;           // stands for the meta-schema of its scope's dialect
    uint8_t slot[KW_COUNT];
    const cJSON **values; // by slot; the first is NULL
    member_index properties;
    value_set options; // of a long enum
    bool resolved[2];  // $dynamicRef, $ref
    node *targets[2];
};

typedef struct {
    arena *memory;
    node *root;
    table nodes;
    table resources; // by URI; empty until a reference needs it
    table objects;   // member indexes for JSON pointers
    table patterns;
    struct matcher *matcher;
    // The budget. It starts small and grows once, with the sizes of the schema and `subject`.
    const cJSON *subject;
    size_t spent, allowed;
    bool grown;
} document;

// `dialect` is that of the root, whatever its $schema says.
void document_open(document *doc, const cJSON *schema, schema_dialect dialect);
void document_close(document *doc);
// Takes steps from the budget; false once it has run out.
bool document_spend(document *doc, size_t steps);

// The subschema `json`, which stands within `scope`.
node *node_in(document *doc, resource *scope, const cJSON *json);
// The value of a keyword; NULL if it is absent, malformed or of another dialect.
static inline const cJSON *node_get(const node *schema, keyword_id id) {
    return schema->values[schema->slot[id]];
}
// A keyword such as minItems.
size_t node_count(const node *schema, keyword_id id, size_t otherwise);
// The first of the schemas for items by position, and the schema for the items after them.
const cJSON *node_first_positional(const node *schema);
const cJSON *node_other_items(const node *schema);

typedef struct {
    const char *message;
    bool dangles; // it points into this document
} dead_end;

// What a reference leads to, or NULL and the reason. `why` may be NULL.
node *document_resolve(document *doc, resource *scope, const char *reference, dead_end *why);
// document_resolve for the node's $ref or $dynamicRef, with no regard to dynamic scope.
node *node_target(document *doc, node *schema, keyword_id id);
// The node that has this $dynamicAnchor in `scope`, or NULL.
node *document_dynamic_anchor(document *doc, const resource *scope, const char *name);
// RFC 3986 section 5.2, without the fragment.
const char *uri_against(arena *memory, const char *base, slice reference);

#endif
