// The search for a value: choose among the branches, build, verify, and try again otherwise.
#include "schema/example_search.h"

#include <string.h>

constexpr int DEEPEST = 32;
constexpr int MOST_VALUES = 50000;
constexpr int MOST_BYTES = 1 << 20;
constexpr int VARIANTS = 8;
constexpr int FIRST_STEPS = 1000000;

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
        return example_object(a);
    case TYPE_ARRAY:
        return example_array(a);
    default:
        return type ? json_new(a->g->memory, cJSON_NULL) : NULL;
    }
}

static bool has_room(generator *g) {
    return g->values < MOST_VALUES && g->bytes < MOST_BYTES && g->failures < MOST_FAILURES &&
           document_spend(&g->doc, 1);
}

cJSON *example_value(generator *g, request wanted) {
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
        example_value(&g, (request){.schemas = {&g.doc.root, 1}, .lean = extent == SCHEMA_MINIMAL});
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
