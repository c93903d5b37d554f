// Private: the keywords of all dialects, and where subschemas stand.
#ifndef SCHEMA_KEYWORDS_H
#define SCHEMA_KEYWORDS_H

#include "schema/schema.h"

// Sets of JSON types. A number is an integer or a fraction.
constexpr int TYPE_STRING = 1;
constexpr int TYPE_INTEGER = 2;
constexpr int TYPE_FRACTION = 4;
constexpr int TYPE_BOOLEAN = 8;
constexpr int TYPE_OBJECT = 16;
constexpr int TYPE_ARRAY = 32;
constexpr int TYPE_NULL = 64;
constexpr int TYPE_NUMBER = TYPE_INTEGER | TYPE_FRACTION;
constexpr int TYPE_ANY = 127;

// What a keyword's value has to be. Those from FORM_SCHEMA on hold subschemas.
typedef enum {
    FORM_ANY,
    FORM_STRING,
    FORM_BOOLEAN,
    FORM_NUMBER,
    FORM_POSITIVE,
    FORM_COUNT,
    FORM_ARRAY,
    FORM_ANCHOR,
    FORM_TYPES,
    FORM_NAMES,
    FORM_NAMES_MAP,
    FORM_BOOLEAN_MAP,
    FORM_SCHEMA,
    FORM_SCHEMA_LIST,
    FORM_SCHEMA_OR_LIST,
    FORM_SCHEMA_MAP,
    FORM_SCHEMA_OR_NAMES_MAP,
} keyword_form;

// ROW(id, name, form, dialects, the types of value that it constrains), sorted by name.
// Where the published copies of the draft 7 meta-schema differ (enum, writeOnly), the laxer counts.
// Draft 4 is read as laxly as draft 6: it may have boolean subschemas and empty lists, and 1.0 is
// an integer.
#define KEYWORDS(ROW)                                                                              \
    ROW(ANCHOR, "$anchor", ANCHOR, NEWEST, 0)                                                      \
    ROW(OLD_ANCHOR, "$anchor", STRING, ONLY_2019, 0)                                               \
    ROW(COMMENT, "$comment", STRING, SINCE_7, 0)                                                   \
    ROW(DEFS, "$defs", SCHEMA_MAP, SINCE_2019, 0)                                                  \
    ROW(DYNAMIC_ANCHOR, "$dynamicAnchor", ANCHOR, NEWEST, 0)                                       \
    ROW(DYNAMIC_REF, "$dynamicRef", STRING, NEWEST, TYPE_ANY)                                      \
    ROW(ID, "$id", STRING, SINCE_6, 0)                                                             \
    ROW(RECURSIVE_ANCHOR, "$recursiveAnchor", ANCHOR, NEWEST, 0)                                   \
    ROW(RECURSIVE_REF, "$recursiveRef", STRING, SINCE_2019, 0)                                     \
    ROW(REF, "$ref", STRING, ALL, TYPE_ANY)                                                        \
    ROW(SCHEMA, "$schema", STRING, ALL, 0)                                                         \
    ROW(VOCABULARY, "$vocabulary", BOOLEAN_MAP, SINCE_2019, 0)                                     \
    ROW(ADDITIONAL_ITEMS, "additionalItems", SCHEMA, UNTIL_2019, TYPE_ARRAY)                       \
    ROW(ADDITIONAL_PROPERTIES, "additionalProperties", SCHEMA, ALL, TYPE_OBJECT)                   \
    ROW(ALL_OF, "allOf", SCHEMA_LIST, ALL, TYPE_ANY)                                               \
    ROW(ANY_OF, "anyOf", SCHEMA_LIST, ALL, TYPE_ANY)                                               \
    ROW(CONST, "const", ANY, SINCE_6, TYPE_ANY)                                                    \
    ROW(CONTAINS, "contains", SCHEMA, SINCE_6, TYPE_ARRAY)                                         \
    ROW(CONTENT_ENCODING, "contentEncoding", STRING, SINCE_7, 0)                                   \
    ROW(CONTENT_MEDIA_TYPE, "contentMediaType", STRING, SINCE_7, 0)                                \
    ROW(CONTENT_SCHEMA, "contentSchema", SCHEMA, SINCE_2019, 0)                                    \
    ROW(DEFAULT, "default", ANY, ALL, 0)                                                           \
    ROW(DEFINITIONS, "definitions", SCHEMA_MAP, ALL, 0)                                            \
    ROW(DEPENDENCIES, "dependencies", SCHEMA_OR_NAMES_MAP, ALL, TYPE_OBJECT)                       \
    ROW(DEPENDENT_REQUIRED, "dependentRequired", NAMES_MAP, SINCE_2019, TYPE_OBJECT)               \
    ROW(DEPENDENT_SCHEMAS, "dependentSchemas", SCHEMA_MAP, SINCE_2019, TYPE_OBJECT)                \
    ROW(DEPRECATED, "deprecated", BOOLEAN, SINCE_2019, 0)                                          \
    ROW(DESCRIPTION, "description", STRING, ALL, 0)                                                \
    ROW(ELSE, "else", SCHEMA, SINCE_7, TYPE_ANY)                                                   \
    ROW(ENUM, "enum", ARRAY, ALL, TYPE_ANY)                                                        \
    ROW(EXAMPLES, "examples", ARRAY, SINCE_6, 0)                                                   \
    ROW(EXCLUSIVE_MAXIMUM, "exclusiveMaximum", NUMBER, SINCE_6, TYPE_NUMBER)                       \
    ROW(OLD_EXCLUSIVE_MAXIMUM, "exclusiveMaximum", BOOLEAN, ONLY_4, TYPE_NUMBER)                   \
    ROW(EXCLUSIVE_MINIMUM, "exclusiveMinimum", NUMBER, SINCE_6, TYPE_NUMBER)                       \
    ROW(OLD_EXCLUSIVE_MINIMUM, "exclusiveMinimum", BOOLEAN, ONLY_4, TYPE_NUMBER)                   \
    ROW(FORMAT, "format", STRING, ALL, 0)                                                          \
    ROW(OLD_ID, "id", STRING, ONLY_4, 0)                                                           \
    ROW(IF, "if", SCHEMA, SINCE_7, TYPE_ANY)                                                       \
    ROW(OLD_ITEMS, "items", SCHEMA_OR_LIST, UNTIL_2019, TYPE_ARRAY)                                \
    ROW(ITEMS, "items", SCHEMA, NEWEST, TYPE_ARRAY)                                                \
    ROW(MAX_CONTAINS, "maxContains", COUNT, SINCE_2019, TYPE_ARRAY)                                \
    ROW(MAX_ITEMS, "maxItems", COUNT, ALL, TYPE_ARRAY)                                             \
    ROW(MAX_LENGTH, "maxLength", COUNT, ALL, TYPE_STRING)                                          \
    ROW(MAX_PROPERTIES, "maxProperties", COUNT, ALL, TYPE_OBJECT)                                  \
    ROW(MAXIMUM, "maximum", NUMBER, ALL, TYPE_NUMBER)                                              \
    ROW(MIN_CONTAINS, "minContains", COUNT, SINCE_2019, TYPE_ARRAY)                                \
    ROW(MIN_ITEMS, "minItems", COUNT, ALL, TYPE_ARRAY)                                             \
    ROW(MIN_LENGTH, "minLength", COUNT, ALL, TYPE_STRING)                                          \
    ROW(MIN_PROPERTIES, "minProperties", COUNT, ALL, TYPE_OBJECT)                                  \
    ROW(MINIMUM, "minimum", NUMBER, ALL, TYPE_NUMBER)                                              \
    ROW(MULTIPLE_OF, "multipleOf", POSITIVE, ALL, TYPE_NUMBER)                                     \
    ROW(NOT, "not", SCHEMA, ALL, TYPE_ANY)                                                         \
    ROW(ONE_OF, "oneOf", SCHEMA_LIST, ALL, TYPE_ANY)                                               \
    ROW(PATTERN, "pattern", STRING, ALL, TYPE_STRING)                                              \
    ROW(PATTERN_PROPERTIES, "patternProperties", SCHEMA_MAP, ALL, TYPE_OBJECT)                     \
    ROW(PREFIX_ITEMS, "prefixItems", SCHEMA_LIST, NEWEST, TYPE_ARRAY)                              \
    ROW(PROPERTIES, "properties", SCHEMA_MAP, ALL, TYPE_OBJECT)                                    \
    ROW(PROPERTY_NAMES, "propertyNames", SCHEMA, SINCE_6, TYPE_OBJECT)                             \
    ROW(READ_ONLY, "readOnly", BOOLEAN, SINCE_7, 0)                                                \
    ROW(REQUIRED, "required", NAMES, ALL, TYPE_OBJECT)                                             \
    ROW(THEN, "then", SCHEMA, SINCE_7, TYPE_ANY)                                                   \
    ROW(TITLE, "title", STRING, ALL, 0)                                                            \
    ROW(TYPE, "type", TYPES, ALL, TYPE_ANY)                                                        \
    ROW(UNEVALUATED_ITEMS, "unevaluatedItems", SCHEMA, SINCE_2019, TYPE_ARRAY)                     \
    ROW(UNEVALUATED_PROPERTIES, "unevaluatedProperties", SCHEMA, SINCE_2019, TYPE_OBJECT)          \
    ROW(UNIQUE_ITEMS, "uniqueItems", BOOLEAN, ALL, TYPE_ARRAY)                                     \
    ROW(WRITE_ONLY, "writeOnly", BOOLEAN, SINCE_2019, 0)

#define KEYWORD_ID(id, ...) KW_##id,
typedef enum { KEYWORDS(KEYWORD_ID) KW_COUNT } keyword_id;

typedef struct {
    const char *name;
    keyword_id id;
    keyword_form form;
    unsigned dialects;
    unsigned constrains;
} keyword;

// NULL for an unknown name. SCHEMA_OTHER_DIALECT knows the keywords of all dialects.
const keyword *keyword_named(const char *name, schema_dialect dialect);
// Whether `value` has the form, not looking at what it holds (but for the names of types).
bool keyword_accepts(const keyword *word, const cJSON *value);
// The subschema of a keyword's value that follows `previous` (NULL: the first), or NULL. `word`
// may be NULL. What stands in a subschema's place is returned even if it is no schema.
const cJSON *subschema_after(const keyword *word, const cJSON *value, const cJSON *previous);
#define SUBSCHEMA_EACH(sub, word, value)                                                           \
    for (const cJSON *sub = NULL; /* NOLINT(bugprone-macro-parentheses) */                         \
         ((sub) = subschema_after(word, value, sub));)

// The keyword that gives a schema its URI.
const char *id_keyword(schema_dialect dialect);

unsigned type_of(const cJSON *value);
// The types that the value of `type` allows; 0 if it holds anything but their names.
unsigned types_named(const cJSON *type);

#endif
