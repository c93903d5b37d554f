// Arguments guided by their schema: mostly of the right type, so that they get past validation.
#include "campaign/mutate.h"

constexpr int DEEPEST = 6;
constexpr int MOST_ITEMS = 4;
constexpr int LONGEST_BOUND = 4096;
constexpr int MEMBERS_AT_ONCE = 3;

typedef struct {
    const mutator *m;
    const cJSON *root;
} guide;

// Follows a local $ref, and takes one branch of a choice.
static const cJSON *narrowed(const guide *g, const cJSON *schema) {
    for (size_t hops = 0; hops < DEEPEST && !json_get(schema, "type"); hops++) {
        const char *reference = json_get_text(schema, "$ref");
        const cJSON *branches = json_get(schema, "anyOf");
        branches = branches ? branches : json_get(schema, "oneOf");
        branches = branches ? branches : json_get(schema, "allOf");
        const cJSON *next = text_starts(reference, "#") ? json_at(g->root, reference + 1)
                                                        : any_child(g->m->dice, branches);
        schema = next ? next : schema;
    }
    return schema;
}

static bool is_harmless(const cJSON *value) {
    JSON_EACH (child, value) {
        if (!is_harmless(child)) {
            return false;
        }
    }
    return !json_text(value) || text_is_harmless(json_text(value));
}

static const cJSON *suggested(const guide *g, const cJSON *schema) {
    const cJSON *value = any_child(g->m->dice, json_get(schema, "enum"));
    value = value ? value : json_get(schema, "const");
    if (value || !one_in(g->m->dice, 6)) {
        return value;
    }
    value = any_child(g->m->dice, json_get(schema, "examples"));
    value = value ? value : json_get(schema, "default");
    return is_harmless(value) ? value : NULL;
}

// At, or one beside, one of two bounds; NAN if the chosen one is absent.
static double near_bound(const guide *g, const cJSON *schema, const char *low, const char *high) {
    const cJSON *bound = json_get(schema, one_in(g->m->dice, 2) ? low : high);
    return cJSON_IsNumber(bound) ? bound->valuedouble + (double)rng_below(g->m->dice, 3) - 1 : NAN;
}

static cJSON *guided_number(const guide *g, const cJSON *schema, const cJSON *siblings) {
    const mutator *m = g->m;
    size_t choice = rng_below(m->dice, 8);
    double bound = choice < 2   ? near_bound(g, schema, "minimum", "maximum")
                   : choice < 3 ? near_bound(g, schema, "exclusiveMinimum", "exclusiveMaximum")
                                : NAN;
    const cJSON *sibling = choice == 3 ? any_child(g->m->dice, siblings) : NULL;
    return isfinite(bound)           ? json_build(m->memory, "%f", bound)
           : cJSON_IsNumber(sibling) ? json_copy(m->memory, sibling)
                                     : odd_number(&m->values);
}

static cJSON *guided_text(const guide *g, const cJSON *schema, const cJSON *old,
                          const cJSON *siblings) {
    const mutator *m = g->m;
    size_t choice = rng_below(m->dice, 12);
    double len = choice < 2 ? near_bound(g, schema, "minLength", "maxLength") : NAN;
    const char *sibling = choice == 2 ? json_text(any_child(g->m->dice, siblings)) : NULL;
    return json_string(m->memory,
                       len >= 0 && len <= LONGEST_BOUND ? text_repeated(m->memory, "a", (size_t)len)
                       : sibling && text_is_harmless(sibling) ? sibling
                       : json_text(old) && choice > 8 ? text_changed(&m->values, json_text(old))
                                                      : odd_text(&m->values));
}

static cJSON *guided(const guide *g, const cJSON *schema, const cJSON *old, const cJSON *siblings,
                     size_t depth);

static cJSON *guided_array(const guide *g, const cJSON *schema, const cJSON *old, size_t depth) {
    const mutator *m = g->m;
    cJSON *array = json_new(m->memory, cJSON_Array);
    const cJSON *prefix = json_first(json_get(schema, "prefixItems"));
    const cJSON *kept = cJSON_IsArray(old) ? json_first(old) : NULL;
    size_t count =
        kept && one_in(m->dice, 2) ? json_count(old) : rng_below(m->dice, MOST_ITEMS + 1);
    for (size_t i = 0; i < count && i < (size_t)MOST_ITEMS * 2; i++) {
        json_append(
            array, NULL,
            kept && one_in(m->dice, 2)
                ? json_copy(m->memory, kept)
                : guided(g, prefix ? prefix : json_get(schema, "items"), kept, array, depth));
        prefix = prefix ? prefix->next : NULL;
        kept = kept ? kept->next : NULL;
    }
    return array;
}

// Changes some members at once; an object that is new gets all of them.
static void change_members(const guide *g, const cJSON *schema, cJSON *object, size_t depth) {
    const mutator *m = g->m;
    const cJSON *properties = json_get(schema, "properties");
    if (!cJSON_IsObject(properties) || !json_first(properties)) {
        mutate_tree(m, object);
        return;
    }
    bool fresh = !json_first(object) && depth > 0;
    const cJSON *next = json_first(properties);
    size_t count = fresh ? json_count(properties) : 1 + rng_below(m->dice, MEMBERS_AT_ONCE);
    for (size_t i = 0; i < count && i < (size_t)MOST_ITEMS * 2; i++) {
        const cJSON *property = fresh ? next : any_child(g->m->dice, properties);
        next = fresh ? next->next : next;
        json_set(m->memory, object, property->string,
                 one_in(m->dice, 12)
                     ? NULL
                     : guided(g, property, json_get(object, property->string), object, depth));
    }
}

static cJSON *guided(const guide *g, const cJSON *schema, const cJSON *old, const cJSON *siblings,
                     size_t depth) {
    const mutator *m = g->m;
    schema = narrowed(g, schema);
    const cJSON *types = json_get(schema, "type");
    const char *type = json_text(cJSON_IsArray(types) ? any_child(g->m->dice, types) : types);
    const cJSON *value = suggested(g, schema);
    if (depth >= DEEPEST || one_in(m->dice, 10) || (!type && !value)) {
        return old ? value_changed(&m->values, old) : odd_value(&m->values);
    }
    if (value) {
        return json_copy(m->memory, value);
    }
    if (text_is(type, "object")) {
        cJSON *object =
            cJSON_IsObject(old) ? json_copy(m->memory, old) : json_new(m->memory, cJSON_Object);
        change_members(g, schema, object, depth + 1);
        return object;
    }
    return text_is(type, "string")              ? guided_text(g, schema, old, siblings)
           : text_among(type, "integer number") ? guided_number(g, schema, siblings)
           : text_is(type, "array")             ? guided_array(g, schema, old, depth + 2)
           : text_is(type, "null")
               ? json_new(m->memory, cJSON_NULL)
               : json_new(m->memory, one_in(m->dice, 2) ? cJSON_True : cJSON_False);
}

// A prompt's arguments, as a schema of strings.
static const cJSON *schema_of(const mutator *m, listed *named) {
    const cJSON *definition = survey_entry(m->era->survey, named);
    if (!json_get(definition, "arguments")) {
        return json_get(definition, "inputSchema");
    }
    cJSON *schema = json_build(m->memory, "{'properties':{}}");
    JSON_EACH (argument, json_get(definition, "arguments")) {
        if (json_get_text(argument, "name")) {
            json_append(schema->child, json_get_text(argument, "name"),
                        json_build(m->memory, "{'type':'string'}"));
        }
    }
    return schema;
}

// Two values that were each of interest, together.
static void cross_over(const guide *g, const move *one, cJSON *arguments) {
    const move *other = corpus_neighbour(g->m->pool, g->m->dice, one);
    const cJSON *taken =
        other ? any_child(g->m->dice, json_at(other->body, "/params/arguments")) : NULL;
    if (taken && taken->string) {
        json_set(g->m->memory, arguments, taken->string, json_copy(g->m->memory, taken));
    }
}

void mutate_arguments(const mutator *m, move *one) {
    cJSON *arguments = json_get(json_get(one->body, "params"), "arguments");
    listed *named = move_target(m->era, one);
    if (!named || !cJSON_IsObject(arguments) || one_in(m->dice, 8)) {
        mutate_tree(m, arguments);
        return;
    }
    guide g = {m, schema_of(m, named)};
    if (json_count(arguments) > 1 && one_in(m->dice, 4)) {
        cross_over(&g, one, arguments);
    } else {
        change_members(&g, narrowed(&g, g.root), arguments, 0);
    }
}
