// JSON Schema, from draft 4 to 2020-12. Nothing is ever fetched, and all work is under a budget.
#ifndef SCHEMA_SCHEMA_H
#define SCHEMA_SCHEMA_H

#include "base/random.h"
#include "codec/json.h"

// Newest first.
typedef enum {
    SCHEMA_2020_12,
    SCHEMA_2019_09,
    SCHEMA_DRAFT_7,
    SCHEMA_DRAFT_6,
    SCHEMA_DRAFT_4,
    SCHEMA_OTHER_DIALECT
} schema_dialect;

typedef struct {
    // Undecided: out of budget, another dialect, a $ref that cannot be followed, a pattern that
    // does not compile; for a value, also a malformed keyword that would constrain it. Unusable,
    // from schema_check alone: the meta-schema passes it, but a $ref dangles or a pattern is none
    // in any flavour, so validators refuse it.
    enum { SCHEMA_YES, SCHEMA_NO, SCHEMA_UNDECIDED, SCHEMA_UNUSABLE } answer;
    const cJSON *at; // the offending node: of the schema for validity, else of the value
    const char *why; // unless the answer is yes
} schema_outcome;

// The dialect that $schema names, or `fallback` without one.
schema_dialect schema_dialect_of(const cJSON *schema, schema_dialect fallback);
// Whether `schema` is a valid schema.
schema_outcome schema_check(arena *memory, const cJSON *schema, schema_dialect fallback);
// Whether `value` fits `schema`. `format` is an annotation.
schema_outcome schema_validate(arena *memory, const cJSON *schema, schema_dialect fallback,
                               const cJSON *value);

typedef enum {
    SCHEMA_MINIMAL, // required members only
    SCHEMA_FULL,    // optional members too
} schema_extent;

// Whether the text has no address but reserved ones, no absolute or climbing path and
// no shell or SQL syntax.
bool is_inert(const char *text);

// An inert value that fits, or NULL when none was found. With NULL `dice` it is the same plain
// value each time; otherwise it varies, towards the boundaries. A schema of another dialect
// is read as draft 7, and so is one without $schema that yields nothing as 2020-12.
cJSON *schema_example(arena *memory, const cJSON *schema, schema_extent extent, rng *dice);

typedef struct {
    cJSON *value;
    const char *keyword; // the one that it breaks, such as "required" or "prefixItems"
    const char *pointer; // of the changed or removed part
} schema_counterexample;
typedef LIST(schema_counterexample) schema_counterexamples;

// Up to `most` inert values that differ from `valid` in one place and do not fit, outer
// places first; none unless `valid` fits. An object at the root stays an object, and a change to
// an item that prefixItems describes has that keyword.
schema_counterexamples schema_just_invalid(arena *memory, const cJSON *schema, const cJSON *valid,
                                           size_t most);

#endif
