// Verdicts in words. They quote the schema and the names of members, but never a value: it may be
// private.
#include "schema/validate.h"

const char other_dialect[] = "$schema names an unknown dialect";

const char *unreadable_pattern(arena *memory, const char *pattern) {
    return arena_format(
        memory, "the pattern \"%.200s\" cannot be read as an ECMA-262 regular expression", pattern);
}

static const char *brief(arena *memory, const cJSON *value) {
    slice text = slice_of(json_print(memory, value));
    return text.len > 160 ? json_kind(value) : text.data;
}

static const char *keyword_message(arena *memory, document *doc, const verdict *result) {
    const cJSON *rule = node_get(result->schema, result->keyword);
    dead_end why = {0};
    switch (result->keyword) {
    case KW_REF:
    case KW_DYNAMIC_REF:
        document_resolve(doc, result->schema->scope, rule->valuestring, &why);
        return arena_text(memory, slice_of(why.message));
    case KW_TYPE:
        return arena_format(memory, "%s does not fit \"type\": %s", json_kind(result->at),
                            brief(doc->memory, rule));
    case KW_REQUIRED:
    case KW_DEPENDENT_REQUIRED:
    case KW_DEPENDENCIES:
        return arena_format(memory, "the member \"%.200s\" is missing, against \"%s\"",
                            result->detail, rule->string);
    case KW_PROPERTY_NAMES:
        return arena_format(memory, "the name \"%.200s\" does not fit \"propertyNames\"",
                            result->detail);
    case KW_ANY_OF:
    case KW_ONE_OF:
        return arena_format(memory, "the value fits %s branch of \"%s\"",
                            result->detail ? result->detail : "no", rule->string);
    case KW_NOT:
        return "the value fits what \"not\" forbids";
    case KW_CONTAINS:
        return "too few items fit \"contains\"";
    case KW_UNIQUE_ITEMS:
        return "the item repeats an earlier one, against \"uniqueItems\"";
    default:
        return arena_format(memory, "the value %s \"%s\": %s",
                            result->fit == BREAKS ? "does not fit"
                                                  : "cannot be checked exactly against",
                            rule->string, brief(doc->memory, rule));
    }
}

const char *verdict_message(arena *memory, document *doc, const verdict *result) {
    switch (result->cause) {
    case BY_KEYWORD:
        return keyword_message(memory, doc, result);
    case BY_FALSE_SCHEMA:
        return result->at->string
                   ? arena_format(memory, "the schema does not allow the member \"%.200s\"",
                                  result->at->string)
                   : "the schema allows no value here";
    case BY_BUDGET:
        return result->detail ? arena_format(memory,
                                             "matching the pattern \"%.200s\" is over the budget, "
                                             "or the text is not Unicode",
                                             result->detail)
                              : "validation is over the budget of steps";
    case BY_DEPTH:
        return "the schema's references form a cycle, or nest too deeply";
    case BY_PARTIAL_VALUE:
        return "it has more than " JSON_MAX_VALUES_TEXT " values, and only the first were checked";
    case BY_DIALECT:
        return other_dialect;
    case BY_MALFORMED_KEYWORD:
        return arena_format(memory, "the schema has an unsupported or malformed %s",
                            result->detail ? result->detail : result->schema->flaw);
    case BY_PATTERN:
        return unreadable_pattern(memory, result->detail);
    default:
        return result->detail ? arena_text(memory, slice_of(result->detail))
                              : "what the meta-schema evaluates is not tracked";
    }
}
