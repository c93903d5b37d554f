// The search for a value: choose among the branches, build, verify, and try again otherwise.
#include "schema/example.h"

#include "schema/pattern.h"

#include <string.h>

enum {
    DEEPEST = 32,
    DEEPEST_OPTIONAL = 5,
    MOST_VALUES = 50000,
    MOST_VALUES_FOR_OPTIONAL = 400,
    MOST_BYTES = 1 << 20,
    MOST_FAILURES = 1000,
    VARIANTS = 8,
    LONGEST_BOUNDARY_ARRAY = 32,
    FIRST_STEPS = 1000000,
};

typedef struct {
    arena *memory;
    document doc;
    rng *dice;
    size_t values, bytes, failures;
} generator;

// The schemas entered on the way to a value, innermost first.
typedef struct trail {
    const node *schema;
    const struct trail *outer;
} trail;

typedef struct {
    nodes schemas;
    const char *name;
    size_t depth;
    size_t variant;
    bool lean; // nothing optional
    const trail *trail;
} request;

// One try at a request.
typedef struct {
    generator *g;
    request request; // as the children inherit it
    gathering gathered;
    size_t rest;         // of the attempt's number, used up digit by digit by the choices
    size_t combinations; // of the choices met
    rng *dice;
    bool sparse;   // optional members come at random
    bool hopeless; // it recurses
} attempt;

static cJSON *make(generator *g, request wanted);

// A schema may be met once within itself, and is then kept small.
static void enter(attempt *a, const node *schema) {
    size_t seen = 0;
    for (const trail *at = a->request.trail; at; at = at->outer) {
        seen += at->schema == schema;
    }
    a->request.lean |= seen > 0;
    a->hopeless |= seen > 1;
    trail *step = ARENA_NEW(a->g->doc.memory, trail);
    *step = (trail){schema, a->request.trail};
    a->request.trail = step;
}

static size_t choose(attempt *a, size_t count) {
    size_t digit = a->rest % count;
    a->rest /= count;
    a->combinations *= a->combinations < MOST_FAILURES ? count : 1;
    return a->dice ? rng_below(a->dice, count) : (digit + a->request.variant) % count;
}

// Counts round from the first item that is not null, since null exercises the least.
static const cJSON *choose_item(attempt *a, const cJSON *list) {
    size_t count = json_count(list);
    const cJSON *item = json_first(list);
    if (!item || !document_spend(&a->g->doc, count / 16)) {
        return NULL;
    }
    size_t skip =
        choose(a, count) + (cJSON_IsNull(item) || text_is(json_get_text(item, "type"), "null"));
    for (skip %= count; skip; skip--) {
        item = item->next;
    }
    return item;
}

static const cJSON *choose_branch(void *context, node *schema, keyword_id id) {
    attempt *a = context;
    if (id == KW_IF) {
        // At first each condition is assumed false, which suits a long list of them.
        return choose(a, 2) ? node_get(schema, KW_IF) : NULL;
    }
    if (schema != a->request.schemas.items[0]) {
        enter(a, schema);
    }
    return choose_item(a, node_get(schema, id));
}

static cJSON *make_child(const attempt *a, nodes schemas, const char *name, size_t variant) {
    request child = a->request;
    child.schemas = schemas;
    child.name = name;
    child.depth++;
    child.variant = variant;
    return make(a->g, child);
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
    return json_text(make(a->g, names));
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

static cJSON *make_object(attempt *a) {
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

static cJSON *make_array(const attempt *a) {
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

// The types that the parts' other keywords speak of.
static unsigned implied_types(nodes parts) {
    unsigned types = 0;
    PART_EACH (part, parts) {
        JSON_EACH (member, cJSON_IsObject(part->json) ? part->json : NULL) {
            const keyword *word = keyword_named(member->string, SCHEMA_OTHER_DIALECT);
            types |= word && word->constrains != TYPE_ANY ? word->constrains : 0;
        }
    }
    return types;
}

static unsigned choose_type(attempt *a) {
    unsigned allowed = TYPE_ANY;
    PART_EACH (part, a->gathered.parts) {
        allowed &= part->types;
    }
    unsigned implied = allowed == TYPE_ANY ? implied_types(a->gathered.parts) : 0;
    allowed = implied ? implied : allowed;
    // TYPE_FRACTION stands for any number from here on.
    allowed &= allowed & TYPE_FRACTION ? ~(unsigned)TYPE_INTEGER : TYPE_ANY;
    if (!allowed) {
        return 0;
    }
    for (size_t skip = choose(a, (size_t)__builtin_popcount(allowed)); skip; skip--) {
        allowed &= allowed - 1;
    }
    return allowed & ~(allowed - 1);
}

// An author's own constants are sent as they are, unless they point to a real host.
static bool points_outside(const cJSON *value) {
    JSON_EACH (child, value) {
        if (points_outside(child)) {
            return true;
        }
    }
    return json_text(value) && strstr(value->valuestring, "://") &&
           names_real_address(value->valuestring);
}

static cJSON *make_option(attempt *a) {
    nodes parts = a->gathered.parts;
    const cJSON *option = parts_get(parts, KW_CONST);
    if (!option) {
        const cJSON *usual = parts_get(parts, KW_DEFAULT);
        bool first = !a->dice && !a->rest && !a->request.variant;
        option = choose_item(a, parts_get(parts, KW_ENUM));
        if (first && json_text(usual) && parts_admit(&a->g->doc, parts, usual)) {
            option = usual;
        }
    }
    tree_size size = size_of_tree(option);
    a->g->values += size.values;
    return points_outside(option) ? NULL : json_copy(a->g->memory, option);
}

// What the choices left of the attempt's number varies the value: first without anything
// optional, then with some of it.
static void start_variant(attempt *a) {
    a->request.variant += a->rest;
    a->request.lean |= a->rest > 0;
    a->sparse = a->rest > 1;
}

static cJSON *build(attempt *a) {
    nodes parts = a->gathered.parts;
    if (parts_get(parts, KW_CONST) || parts_get(parts, KW_ENUM)) {
        return make_option(a);
    }
    unsigned type = parts.count ? choose_type(a) : TYPE_STRING;
    start_variant(a);
    scalar_request scalar = {a->g->memory,    &a->g->doc,         parts,
                             a->request.name, a->request.variant, a->dice};
    switch (type) {
    case TYPE_STRING:
        return example_string(&scalar);
    case TYPE_INTEGER:
    case TYPE_FRACTION:
        return example_number(&scalar, type == TYPE_INTEGER);
    case TYPE_BOOLEAN:
        return json_new(a->g->memory,
                        (choose(a, 2) == 1) != cJSON_IsTrue(parts_get(parts, KW_DEFAULT))
                            ? cJSON_True
                            : cJSON_False);
    case TYPE_OBJECT:
        return make_object(a);
    case TYPE_ARRAY:
        return make_array(a);
    default:
        return type ? json_new(a->g->memory, cJSON_NULL) : NULL;
    }
}

static bool has_room(generator *g) {
    return g->values < MOST_VALUES && g->bytes < MOST_BYTES && g->failures < MOST_FAILURES &&
           document_spend(&g->doc, 1);
}

static cJSON *make(generator *g, request wanted) {
    bool rolled = !g->dice;
    for (size_t number = 0; wanted.depth < DEEPEST && has_room(g); g->failures++) {
        attempt a = {.g = g,
                     .request = wanted,
                     .rest = number,
                     .combinations = 1,
                     .dice = rolled ? NULL : g->dice};
        a.gathered = (gathering){&g->doc, choose_branch, &a, {0}};
        if (wanted.schemas.count) {
            enter(&a, wanted.schemas.items[0]);
        }
        PART_EACH (schema, wanted.schemas) {
            gather(&a.gathered, schema);
        }
        if (a.hopeless) {
            return NULL;
        }
        cJSON *value = build(&a);
        g->values++;
        g->bytes += slice_of(json_text(value)).len;
        if (value && parts_admit(&g->doc, wanted.schemas, value)) {
            return value;
        }
        // What could not even be built will not be by a variant.
        if (rolled && ++number >= a.combinations * (value ? VARIANTS : 1)) {
            return NULL;
        }
        rolled = true;
    }
    return NULL;
}

static cJSON *search(arena *memory, const cJSON *schema, schema_dialect dialect,
                     schema_extent extent, rng *dice) {
    generator g = {.memory = memory, .dice = dice};
    document_open(&g.doc, schema, dialect);
    g.doc.allowed = FIRST_STEPS;
    cJSON *value =
        make(&g, (request){.schemas = {&g.doc.root, 1}, .lean = extent == SCHEMA_MINIMAL});
    document_close(&g.doc);
    return value;
}

cJSON *schema_example(arena *memory, const cJSON *schema, schema_extent extent, rng *dice) {
    schema_dialect dialect = schema_dialect_of(schema, SCHEMA_2020_12);
    cJSON *value = NULL;
    if (dialect != SCHEMA_OTHER_DIALECT) {
        value = search(memory, schema, dialect, extent, dice);
    }
    if (!value && schema_dialect_of(schema, SCHEMA_OTHER_DIALECT) == SCHEMA_OTHER_DIALECT) {
        value = search(memory, schema, SCHEMA_DRAFT_7, extent, dice);
    }
    return value || (!dice && extent == SCHEMA_MINIMAL)
               ? value
               : schema_example(memory, schema, SCHEMA_MINIMAL, NULL);
}
