// Keywords for any value, for numbers and for strings. Verdicts have three values, so that what
// is unknown stays unknown under not, oneOf and if.
#include "schema/validate.h"

#include "codec/utf8.h"
#include "schema/pattern.h"

#include <stdlib.h>
#include <string.h>

constexpr int DEEPEST = 5 * JSON_MAX_DEPTH;
constexpr int BYTES_PER_STEP = 32;

static verdict apply(document *doc, const visit *outer, node *schema, const cJSON *value,
                     bool *evaluated);

bool visit_merge(visit *v, verdict other) {
    if (other.fit > v->verdict.fit) {
        v->verdict = other;
    }
    return v->verdict.fit != BREAKS;
}

static verdict by_keyword(const visit *v, fit result, keyword_id id) {
    return (verdict){result, BY_KEYWORD, id, v->schema, v->value, NULL};
}

bool visit_assert(visit *v, bool holds, keyword_id id) {
    return holds || visit_merge(v, by_keyword(v, BREAKS, id));
}

bool visit_bounds(visit *v, size_t count, keyword_id least, keyword_id most) {
    return visit_assert(v, count >= node_count(v->schema, least, 0), least) &&
           visit_assert(v, count <= node_count(v->schema, most, SIZE_MAX), most);
}

// Also false when the budget has run out, to stop the work.
bool visit_spend(visit *v, size_t steps) {
    if (document_spend(v->doc, steps)) {
        return true;
    }
    visit_merge(v, (verdict){.fit = UNKNOWN, .cause = BY_BUDGET, .at = v->value});
    return false;
}

fit visit_search(visit *v, const char *pattern, const char *text) {
    pattern_result result = pattern_search(v->doc, pattern, text, NULL);
    if (result == PATTERN_MATCHES || result == PATTERN_DIFFERS) {
        return result == PATTERN_MATCHES ? FITS : BREAKS;
    }
    visit_merge(v, (verdict){.fit = UNKNOWN,
                             .cause = result == PATTERN_GAVE_UP ? BY_BUDGET : BY_PATTERN,
                             .at = v->value,
                             .detail = pattern});
    return UNKNOWN;
}

verdict visit_child(const visit *v, const cJSON *subschema, const cJSON *value) {
    return apply(v->doc, v, node_in(v->doc, v->schema->scope, subschema), value, NULL);
}

verdict visit_in_place(visit *v, const cJSON *subschema) {
    return apply(v->doc, v, node_in(v->doc, v->schema->scope, subschema), v->value, v->evaluated);
}

static bool holds_option(const node *schema, const cJSON *value) {
    if (schema->options.by_hash.count) {
        return value_set_find(&schema->options, value);
    }
    JSON_EACH (option, node_get(schema, KW_ENUM)) {
        if (json_equal(option, value)) {
            return true;
        }
    }
    return false;
}

static bool visit_options(visit *v) {
    const cJSON *constant = node_get(v->schema, KW_CONST);
    const cJSON *options = node_get(v->schema, KW_ENUM);
    if (!constant && !options) {
        return true;
    }
    tree_size size = size_of_tree(v->value);
    return visit_spend(v, size.values + size.bytes / BYTES_PER_STEP) &&
           visit_assert(v, !constant || json_equal(constant, v->value), KW_CONST) &&
           visit_assert(v, !options || holds_option(v->schema, v->value), KW_ENUM);
}

// Whether the value is on `side` of the limit (1: above), or on an inclusive limit.
static bool visit_limit(visit *v, keyword_id id, int side, bool inclusive) {
    const cJSON *limit = node_get(v->schema, id);
    return !limit ||
           visit_assert(v, json_compare_numbers(v->value, limit) * side + inclusive > 0, id);
}

static bool visit_number(visit *v) {
    const cJSON *divisor = node_get(v->schema, KW_MULTIPLE_OF);
    int multiple = divisor ? json_is_multiple(v->value, divisor) : 1;
    return visit_limit(v, KW_MINIMUM, 1, true) && visit_limit(v, KW_MAXIMUM, -1, true) &&
           visit_limit(v, KW_EXCLUSIVE_MINIMUM, 1, false) &&
           visit_limit(v, KW_EXCLUSIVE_MAXIMUM, -1, false) &&
           visit_merge(v, by_keyword(v,
                                     multiple > 0 ? FITS
                                     : multiple   ? UNKNOWN
                                                  : BREAKS,
                                     KW_MULTIPLE_OF));
}

static bool visit_string(visit *v) {
    const char *text = v->value->valuestring;
    if (node_get(v->schema, KW_MIN_LENGTH) || node_get(v->schema, KW_MAX_LENGTH)) {
        size_t length = utf8_length(text);
        if (!visit_spend(v, length / BYTES_PER_STEP) ||
            !visit_bounds(v, length, KW_MIN_LENGTH, KW_MAX_LENGTH)) {
            return false;
        }
    }
    const char *pattern = json_text(node_get(v->schema, KW_PATTERN));
    return !pattern || visit_assert(v, visit_search(v, pattern, text) != BREAKS, KW_PATTERN);
}

// The outermost resource being evaluated that has the same dynamic anchor takes over.
static node *dynamic_target(visit *v, node *target) {
    const char *hash = strchr(json_text(node_get(v->schema, KW_DYNAMIC_REF)), '#');
    if (!hash || !text_is(hash + 1, json_text(node_get(target, KW_DYNAMIC_ANCHOR)))) {
        return target;
    }
    document_spend(v->doc, v->depth / 8);
    for (const visit *at = v; at; at = at->outer) {
        if (!at->outer || at->outer->schema->scope != at->schema->scope) {
            node *found = document_dynamic_anchor(v->doc, at->schema->scope, hash + 1);
            target = found ? found : target;
        }
    }
    return target;
}

static bool visit_reference(visit *v, keyword_id id) {
    if (!node_get(v->schema, id)) {
        return true;
    }
    node *target = node_target(v->doc, v->schema, id);
    if (!target) {
        return visit_merge(v, by_keyword(v, UNKNOWN, id));
    }
    target = id == KW_DYNAMIC_REF ? dynamic_target(v, target) : target;
    return visit_merge(v, apply(v->doc, v, target, v->value, v->evaluated));
}

static bool visit_all_of(visit *v) {
    JSON_EACH (branch, node_get(v->schema, KW_ALL_OF)) {
        if (!visit_spend(v, 0) || !visit_merge(v, visit_in_place(v, branch))) {
            return false;
        }
    }
    return true;
}

static bool visit_branches(visit *v, keyword_id id) {
    if (!node_get(v->schema, id)) {
        return true;
    }
    size_t fitting = 0;
    size_t near_misses = 0;
    verdict unknown = {0};
    verdict near_miss = {0};
    JSON_EACH (branch, node_get(v->schema, id)) {
        verdict result = visit_in_place(v, branch);
        fitting += result.fit == FITS;
        if (result.fit == UNKNOWN) {
            unknown = result;
        } else if (result.fit == BREAKS && (result.keyword != KW_TYPE || result.at != v->value)) {
            near_miss = result;
            near_misses++;
        }
        if (fitting && id == KW_ANY_OF && !v->evaluated) {
            return true;
        }
        if (!visit_spend(v, 0)) {
            return false;
        }
    }
    if (fitting > 1 && id == KW_ONE_OF) {
        verdict several = by_keyword(v, BREAKS, id);
        several.detail = "more than one";
        return visit_merge(v, several);
    }
    if (fitting || unknown.fit) {
        return visit_merge(v, unknown);
    }
    // With one branch of the right type, as in "this or null", its complaint is the useful one.
    return visit_merge(v, near_misses == 1 ? near_miss : by_keyword(v, BREAKS, id));
}

static bool visit_not(visit *v) {
    const cJSON *forbidden = node_get(v->schema, KW_NOT);
    if (!forbidden) {
        return true;
    }
    verdict result = visit_child(v, forbidden, v->value);
    return result.fit == UNKNOWN ? visit_merge(v, result)
                                 : visit_assert(v, result.fit == BREAKS, KW_NOT);
}

static bool visit_condition(visit *v) {
    const cJSON *condition = node_get(v->schema, KW_IF);
    if (!condition) {
        return true;
    }
    verdict result = visit_in_place(v, condition);
    if (result.fit == UNKNOWN) {
        return visit_merge(v, result);
    }
    const cJSON *consequence = node_get(v->schema, result.fit == FITS ? KW_THEN : KW_ELSE);
    return !consequence || visit_merge(v, visit_in_place(v, consequence));
}

static const cJSON *unevaluated_schema(const visit *v) {
    return cJSON_IsObject(v->value)  ? node_get(v->schema, KW_UNEVALUATED_PROPERTIES)
           : cJSON_IsArray(v->value) ? node_get(v->schema, KW_UNEVALUATED_ITEMS)
                                     : NULL;
}

// After anything unknown it is not known what was evaluated either.
static bool visit_unevaluated(visit *v) {
    const cJSON *rest = v->verdict.fit == FITS && v->evaluated ? unevaluated_schema(v) : NULL;
    bool *evaluated = v->evaluated;
    if (!rest) {
        return true;
    }
    JSON_EACH (child, v->value) {
        if (!*evaluated && !visit_merge(v, visit_child(v, rest, child))) {
            return false;
        }
        *evaluated++ = true;
    }
    return true;
}

// A partial value can be shown to break the schema by what it has, but never to fit.
static bool visit_assertions(visit *v, unsigned type) {
    if (json_is_partial(v->value)) {
        return visit_merge(v,
                           (verdict){.fit = UNKNOWN, .cause = BY_PARTIAL_VALUE, .at = v->value}) &&
               visit_children(v);
    }
    return visit_options(v) && (type & TYPE_NUMBER    ? visit_number(v)
                                : type == TYPE_STRING ? visit_string(v)
                                : type == TYPE_OBJECT ? visit_object(v)
                                                      : type != TYPE_ARRAY || visit_array(v));
}

static bool visit_keywords(visit *v, unsigned type) {
    return visit_assert(v, v->schema->types & type, KW_TYPE) && visit_assertions(v, type) &&
           visit_reference(v, KW_REF) && visit_reference(v, KW_DYNAMIC_REF) && visit_all_of(v) &&
           visit_branches(v, KW_ANY_OF) && visit_branches(v, KW_ONE_OF) && visit_not(v) &&
           visit_condition(v) && visit_unevaluated(v);
}

// What was evaluated counts for the caller only if this schema fits.
static void visit_and_mark(visit *v, unsigned type, bool *evaluated) {
    size_t count = evaluated || unevaluated_schema(v) ? json_count(v->value) : 0;
    v->evaluated = count ? memory_new(count) : NULL;
    if (visit_spend(v, count / 4)) {
        visit_keywords(v, type);
    }
    for (size_t i = 0; evaluated && v->verdict.fit == FITS && i < count; i++) {
        evaluated[i] |= v->evaluated[i];
    }
    free(v->evaluated);
}

static verdict apply_meta_schema(visit *v, const bool *evaluated) {
    if (evaluated) {
        return (verdict){.fit = UNKNOWN, .cause = BY_META_SCHEMA, .at = v->value};
    }
    if (!visit_spend(v, size_of_tree(v->value).values)) {
        return v->verdict;
    }
    schema_outcome outcome = fits_meta_schema(v->doc->memory, v->value, v->schema->scope->dialect);
    return (verdict){.fit = outcome.answer == SCHEMA_YES ? FITS : BREAKS,
                     .cause = BY_META_SCHEMA,
                     .at = outcome.at,
                     .detail = outcome.why};
}

static verdict apply(document *doc, const visit *outer, node *schema, const cJSON *value,
                     bool *evaluated) {
    visit v = {doc, outer, outer ? outer->depth + 1 : 0, schema, value, NULL, {0}};
    verdict refusal = {.fit = UNKNOWN, .schema = schema, .at = value};
    unsigned type = type_of(value);
    if (!visit_spend(&v,
                     1 + (type & TYPE_NUMBER ? strlen(value->valuestring) / BYTES_PER_STEP : 0))) {
        return v.verdict;
    }
    if (v.depth > DEEPEST) {
        refusal.cause = BY_DEPTH;
    } else if (schema->scope->dialect == SCHEMA_OTHER_DIALECT) {
        refusal.cause = BY_DIALECT;
    } else if (schema->unreadable & type) {
        refusal.cause = BY_MALFORMED_KEYWORD;
    } else if (!schema->types) {
        refusal.fit = BREAKS;
        refusal.cause = BY_FALSE_SCHEMA;
    } else if (schema->meta) {
        return apply_meta_schema(&v, evaluated);
    } else {
        visit_and_mark(&v, type, evaluated);
        return v.verdict;
    }
    return refusal;
}

fit node_fit(document *doc, node *schema, const cJSON *value) {
    return apply(doc, NULL, schema, value, NULL).fit;
}

schema_outcome schema_validate(arena *memory, const cJSON *schema, schema_dialect fallback,
                               const cJSON *value) {
    if (!value) {
        return (schema_outcome){SCHEMA_NO, NULL, "the value is absent"};
    }
    document doc;
    document_open(&doc, schema, schema_dialect_of(schema, fallback));
    doc.subject = value;
    verdict result = apply(&doc, NULL, doc.root, value, NULL);
    schema_outcome outcome = {SCHEMA_YES, NULL, NULL};
    if (result.fit != FITS) {
        outcome = (schema_outcome){result.fit == BREAKS ? SCHEMA_NO : SCHEMA_UNDECIDED, result.at,
                                   verdict_message(memory, &doc, &result)};
    }
    document_close(&doc);
    return outcome;
}
