// Private: evaluating a value against a subschema.
#ifndef SCHEMA_VALIDATE_H
#define SCHEMA_VALIDATE_H

#include "schema/document.h"

// Ordered so that the verdict of several assertions is the greatest.
typedef enum { FITS, UNKNOWN, BREAKS } fit;

// A verdict with what its message needs. Most are dropped, so the text is made only at the end.
typedef struct {
    fit fit;
    enum {
        BY_KEYWORD,
        BY_FALSE_SCHEMA,
        BY_BUDGET,
        BY_DEPTH,
        BY_PARTIAL_VALUE,
        BY_DIALECT,
        BY_MALFORMED_KEYWORD,
        BY_PATTERN,
        BY_META_SCHEMA,
    } cause;
    keyword_id keyword;
    const node *schema;
    const cJSON *at;
    const char *detail;
} verdict;

// One subschema applied to one value.
typedef struct visit {
    document *doc;
    const struct visit *outer; // the dynamic scope
    size_t depth;
    node *schema;
    const cJSON *value;
    // For each member or item, whether a keyword has evaluated it; NULL if nothing will ask.
    bool *evaluated;
    verdict verdict;
} visit;

fit node_fit(document *doc, node *schema, const cJSON *value);

// Applies a subschema of the visited schema to a member, an item or a name.
verdict visit_child(const visit *v, const cJSON *subschema, const cJSON *value);
// Applies a subschema to the visited value itself.
verdict visit_in_place(visit *v, const cJSON *subschema);
// These merge into the visit's verdict, and return false once the value is known not to fit.
bool visit_merge(visit *v, verdict other);
bool visit_assert(visit *v, bool holds, keyword_id id);
bool visit_bounds(visit *v, size_t count, keyword_id least, keyword_id most);
bool visit_spend(visit *v, size_t steps);
// A search that stays undecided is merged into the verdict.
fit visit_search(visit *v, const char *pattern, const char *text);

bool visit_object(visit *v);
bool visit_array(visit *v);
// Only the keywords that apply to each member or item by itself.
bool visit_children(visit *v);

schema_outcome fits_meta_schema(arena *memory, const cJSON *value, schema_dialect dialect);
const char *verdict_message(arena *memory, document *doc, const verdict *result);
const char *unreadable_pattern(arena *memory, const char *pattern);
extern const char other_dialect[];

#endif
