// Examples of objects and arrays.
#include "schema/example_search.h"
#include "schema/pattern.h"

constexpr int DEEPEST_OPTIONAL = 5;
constexpr int MOST_VALUES_FOR_OPTIONAL = 400;
constexpr int LONGEST_BOUNDARY_ARRAY = 32;

static cJSON *make_child(const attempt *a, nodes schemas, const char *name, size_t variant) {
    request child = a->request;
    child.schemas = schemas;
    child.name = name;
    child.depth++;
    child.variant = variant;
    return example_value(a->g, child);
}

static bool wants_optional(const attempt *a) {
    const request *r = &a->request;
    return !r->lean && r->depth < DEEPEST_OPTIONAL &&
           (!r->depth || a->g->values < MOST_VALUES_FOR_OPTIONAL);
}

typedef struct {
    attempt *a;
    cJSON *object;
    table present;
} draft;

static bool add_member(draft *d, const char *name);

static bool add_members(draft *d, const cJSON *names) {
    JSON_EACH (name, names) {
        if (!json_text(name) || !add_member(d, name->valuestring)) {
            return false;
        }
    }
    return true;
}

static bool add_member(draft *d, const char *name) {
    generator *g = d->a->g;
    if (table_get(&d->present, slice_of(name))) {
        return true;
    }
    cJSON *value = make_child(d->a, member_schemas(&g->doc, d->a->gathered.parts, name), name,
                              d->a->request.variant);
    if (value) {
        json_append(d->object, arena_text(g->memory, slice_of(name)), value);
        table_put(&d->present, g->doc.memory, slice_of(value->string), value);
    }
    return value;
}

// Members that are added here can bring in others, so this goes on until nothing changes.
static bool add_required(draft *d) {
    static const keyword_id dependents[] = {KW_DEPENDENT_REQUIRED, KW_DEPENDENT_SCHEMAS,
                                            KW_DEPENDENCIES};
    gathering *gathered = &d->a->gathered;
    for (size_t before = SIZE_MAX; before != d->present.count + gathered->parts.count;) {
        before = d->present.count + gathered->parts.count;
        for (size_t i = 0; i < gathered->parts.count * COUNT(dependents); i++) {
            const node *part = gathered->parts.items[i / COUNT(dependents)];
            if (i % COUNT(dependents) == 0 && !add_members(d, node_get(part, KW_REQUIRED))) {
                return false;
            }
            JSON_EACH (entry, node_get(part, dependents[i % COUNT(dependents)])) {
                bool applies = table_get(&d->present, slice_of(entry->string));
                if (!document_spend(gathered->doc, 1) ||
                    (applies && cJSON_IsArray(entry) && !add_members(d, entry))) {
                    return false;
                }
                if (applies && !cJSON_IsArray(entry)) {
                    gather(gathered, node_in(gathered->doc, part->scope, entry));
                }
            }
        }
    }
    return true;
}

// A name for a member that the schema does not list.
static const char *invent_name(const attempt *a, size_t variant) {
    document *doc = &a->g->doc;
    request names = {.variant = variant, .depth = a->request.depth + 1};
    PART_EACH (part, a->gathered.parts) {
        const cJSON *patterned = json_first(node_get(part, KW_PATTERN_PROPERTIES));
        if (node_get(part, KW_PROPERTY_NAMES)) {
            LIST_ADD(doc->memory, names.schemas,
                     node_in(doc, part->scope, node_get(part, KW_PROPERTY_NAMES)));
        } else if (patterned) {
            const char *name =
                pattern_example(doc, patterned->string, 1, variant ? &(rng){variant} : NULL);
            return name && is_inert(name) ? name : NULL;
        }
    }
    return json_text(example_value(a->g, names));
}

static void add_optional(draft *d) {
    attempt *a = d->a;
    nodes parts = a->gathered.parts;
    size_t least = parts_least(parts, KW_MIN_PROPERTIES);
    size_t most = parts_most(parts, KW_MAX_PROPERTIES);
    rng coin = {a->request.variant};
    bool full = wants_optional(a);
    PART_EACH (part, parts) {
        JSON_EACH (property, node_get(part, KW_PROPERTIES)) {
            bool wanted =
                a->sparse ? rng_below(&coin, 2) : full && (!a->dice || rng_below(a->dice, 4));
            if (d->present.count < least || (wanted && d->present.count < most)) {
                add_member(d, property->string);
            }
        }
    }
    // A map gets one entry, to exercise the schema of its values.
    bool map = !parts_get(parts, KW_PROPERTIES) &&
               (json_first(parts_get(parts, KW_ADDITIONAL_PROPERTIES)) ||
                parts_get(parts, KW_PATTERN_PROPERTIES));
    least += !least && map && most && (full || a->sparse);
    for (size_t i = 0;
         d->present.count < least && i < least * 2 + 2 && a->g->failures < MOST_FAILURES; i++) {
        const char *name = invent_name(a, i);
        if (!name || !add_member(d, name)) {
            return;
        }
    }
}

cJSON *example_object(attempt *a) {
    draft d = {a, json_new(a->g->memory, cJSON_Object), {0}};
    if (!add_required(&d)) {
        return NULL;
    }
    size_t required = d.present.count;
    add_optional(&d);
    return d.present.count == required || add_required(&d) ? d.object : NULL;
}

static size_t wanted_length(const attempt *a, size_t least) {
    size_t length = 0;
    PART_EACH (part, a->gathered.parts) {
        size_t positions = 0;
        for (const cJSON *at = node_first_positional(part); at; at = at->next) {
            positions++;
        }
        length = positions > length ? positions : length;
    }
    // A required list is rarely meant to be empty, so the outermost ones get an item in any case.
    length = length ? length : wants_optional(a) || a->sparse || a->request.depth <= 1;
    size_t most = parts_most(a->gathered.parts, KW_MAX_ITEMS);
    if (a->dice && wants_optional(a)) {
        size_t lengths[] = {length, least, length + 2,
                            most <= LONGEST_BOUNDARY_ARRAY ? most : length + 1};
        length = lengths[rng_below(a->dice, COUNT(lengths))];
    }
    return length < least ? least : length > most ? most : length;
}

static nodes schemas_of_item(const attempt *a, size_t index) {
    document *doc = &a->g->doc;
    nodes schemas = item_schemas(doc, a->gathered.parts, index);
    PART_EACH (part, a->gathered.parts) {
        if (node_get(part, KW_CONTAINS) && index < node_count(part, KW_MIN_CONTAINS, 1)) {
            LIST_ADD(doc->memory, schemas, node_in(doc, part->scope, node_get(part, KW_CONTAINS)));
        }
    }
    return schemas;
}

cJSON *example_array(const attempt *a) {
    generator *g = a->g;
    nodes parts = a->gathered.parts;
    size_t least = parts_least(parts, KW_MIN_ITEMS);
    if (parts_get(parts, KW_CONTAINS)) {
        size_t matches =
            parts_get(parts, KW_MIN_CONTAINS) ? parts_least(parts, KW_MIN_CONTAINS) : 1;
        least = matches > least ? matches : least;
    }
    size_t length = wanted_length(a, least);
    bool unique = cJSON_IsTrue(parts_get(parts, KW_UNIQUE_ITEMS));
    cJSON *array = json_new(g->memory, cJSON_Array);
    value_set seen = {0};
    size_t count = 0;
    for (size_t tries = 0; count < length && tries < length * 4 + 4; tries++) {
        cJSON *item = make_child(a, schemas_of_item(a, count), a->request.name,
                                 a->request.variant + (unique ? tries : 0));
        if (!item) {
            break;
        }
        if (!unique || !value_set_add(&seen, g->doc.memory, item)) {
            json_append(array, NULL, item);
            count++;
        }
    }
    return count >= least ? array : NULL;
}
