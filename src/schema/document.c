#include "schema/document.h"

#include "schema/pattern.h"

#include <string.h>

constexpr int FIRST_STEPS = 100000;
constexpr int MOST_STEPS = 100000000;
constexpr int STEPS_PER_BYTE = 32;
constexpr int STEPS_PER_SCHEMA_VALUE = 64;
constexpr int LONGEST_URI = 2048;

void document_open(document *doc, const cJSON *schema, schema_dialect dialect) {
    *doc = (document){.memory = arena_new(), .allowed = FIRST_STEPS};
    resource *scope = ARENA_NEW(doc->memory, resource);
    *scope = (resource){.uri = "schema:/", .dialect = dialect};
    doc->root = node_in(doc, scope, schema);
}

void document_close(document *doc) {
    matcher_free(doc->matcher);
    arena_free(doc->memory);
}

// Enough for each part of the schema to meet each part of the value a few times.
static size_t full_budget(const document *doc) {
    double schema = (double)size_of_tree(doc->root->json).values;
    tree_size subject = size_of_tree(doc->subject);
    double steps = (double)doc->allowed + schema * STEPS_PER_SCHEMA_VALUE +
                   (4 * schema + 16) * (double)subject.values +
                   (double)subject.bytes * STEPS_PER_BYTE;
    return steps < MOST_STEPS ? (size_t)steps : MOST_STEPS;
}

bool document_spend(document *doc, size_t steps) {
    doc->spent += steps;
    if (doc->spent > doc->allowed && !doc->grown) {
        doc->grown = true;
        doc->allowed = full_budget(doc);
    }
    return doc->spent <= doc->allowed;
}

static void spoil(node *schema, unsigned types, const char *flaw) {
    schema->unreadable |= types;
    schema->flaw = types ? flaw : schema->flaw;
}

// Up to draft 7, what stands beside $ref is ignored.
static bool is_bare_reference(const cJSON *json, schema_dialect dialect) {
    return dialect >= SCHEMA_DRAFT_7 && json_get_text(json, "$ref");
}

static void enter_resource(document *doc, node *schema) {
    resource *outer = schema->scope;
    const char *id = json_get_text(schema->json, id_keyword(outer->dialect));
    if (id && *id && *id != '#' && !is_bare_reference(schema->json, outer->dialect)) {
        const char *uri = uri_against(doc->memory, outer->uri, slice_of(id));
        if (strlen(uri) > LONGEST_URI) {
            spoil(schema, TYPE_ANY, "$id");
        } else {
            schema->scope = ARENA_NEW(doc->memory, resource);
            schema->scope->uri = uri;
            schema->scope->dialect =
                outer->root ? schema_dialect_of(schema->json, outer->dialect) : outer->dialect;
        }
    }
    if (!schema->scope->root) {
        schema->scope->root = schema;
    }
}

static bool has_effect(const keyword *word, schema_dialect dialect, bool bare) {
    if (bare && word->id != KW_REF) {
        return !word->constrains && word->id != KW_ID && word->id != KW_OLD_ID;
    }
    // From 2019-09 on, `dependencies` keeps its form but not its meaning.
    return word->id != KW_DEPENDENCIES || dialect >= SCHEMA_DRAFT_7;
}

// In draft 4 a flag beside a bound makes it exclusive.
static void apply_flag(node *schema, keyword_id flag, keyword_id bound, keyword_id exclusive) {
    if (schema->slot[flag] && cJSON_IsTrue(node_get(schema, flag))) {
        schema->slot[exclusive] = schema->slot[bound];
    }
}

static void read_keywords(document *doc, node *schema) {
    schema_dialect dialect = schema->scope->dialect;
    bool bare = is_bare_reference(schema->json, dialect);
    const cJSON *values[KW_COUNT + 1] = {NULL};
    uint8_t used = 1;
    JSON_EACH (member, cJSON_IsObject(schema->json) ? schema->json : NULL) {
        const keyword *word = keyword_named(member->string, dialect);
        if (!word || !has_effect(word, dialect, bare)) {
            continue;
        }
        if (!keyword_accepts(word, member)) {
            spoil(schema, word->constrains, word->name);
            continue;
        }
        if (!schema->slot[word->id]) {
            schema->slot[word->id] = used++;
        }
        values[schema->slot[word->id]] = member;
    }
    size_t size = used * sizeof(void *);
    schema->values = memcpy(arena_alloc(doc->memory, size), values, size);
    apply_flag(schema, KW_OLD_EXCLUSIVE_MINIMUM, KW_MINIMUM, KW_EXCLUSIVE_MINIMUM);
    apply_flag(schema, KW_OLD_EXCLUSIVE_MAXIMUM, KW_MAXIMUM, KW_EXCLUSIVE_MAXIMUM);
    if (dialect == SCHEMA_2019_09 && node_get(schema, KW_RECURSIVE_REF)) {
        spoil(schema, TYPE_ANY, "$recursiveRef");
    }
}

node *node_in(document *doc, resource *scope, const cJSON *json) {
    node *schema = table_get(&doc->nodes, address_key(&json));
    if (schema) {
        return schema;
    }
    schema = ARENA_NEW(doc->memory, node);
    schema->json = json;
    schema->scope = scope;
    table_put(&doc->nodes, doc->memory, address_key(&schema->json), schema);
    enter_resource(doc, schema);
    read_keywords(doc, schema);
    if (!cJSON_IsObject(json) && !cJSON_IsBool(json)) {
        spoil(schema, TYPE_ANY, "subschema");
    }
    const cJSON *type = node_get(schema, KW_TYPE);
    schema->types = type ? types_named(type) : cJSON_IsFalse(json) ? 0 : TYPE_ANY;
    schema->properties = members_of(doc->memory, node_get(schema, KW_PROPERTIES));
    const cJSON *options = node_get(schema, KW_ENUM);
    JSON_EACH (option, json_count(options) > FEW_CHILDREN ? options : NULL) {
        value_set_add(&schema->options, doc->memory, option);
    }
    return schema;
}

size_t node_count(const node *schema, keyword_id id, size_t otherwise) {
    const cJSON *count = node_get(schema, id);
    return !count                            ? otherwise
           : count->valuedouble < UINT32_MAX ? (size_t)count->valuedouble
                                             : UINT32_MAX;
}

const cJSON *node_first_positional(const node *schema) {
    const cJSON *old = node_get(schema, KW_OLD_ITEMS);
    return json_first(cJSON_IsArray(old) ? old : node_get(schema, KW_PREFIX_ITEMS));
}

const cJSON *node_other_items(const node *schema) {
    const cJSON *old = node_get(schema, KW_OLD_ITEMS);
    return !old                 ? node_get(schema, KW_ITEMS)
           : cJSON_IsArray(old) ? node_get(schema, KW_ADDITIONAL_ITEMS)
                                : old;
}
