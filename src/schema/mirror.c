#include "schema/mirror.h"

#include "base/table.h"
#include "codec/header_value.h"
#include "schema/keywords.h"

// Each annotation repeats the names above it, so pointers can far outgrow their schema.
constexpr int MOST_POINTER_BYTES = 4 << 20;

typedef struct {
    arena *memory;
    mirrors found;
    table names; // in lower case
    buffer path; // the pointer to the argument that the current schema describes
    size_t pointer_bytes;
} search;

static unsigned type_offences(const cJSON *property) {
    const cJSON *type = json_get(property, "type");
    if (!type) {
        return MIRROR_UNTYPED;
    }
    unsigned types = types_named(type) & ~(unsigned)TYPE_NULL;
    bool primitive = types && !(types & (TYPE_FRACTION | TYPE_OBJECT | TYPE_ARRAY));
    return primitive ? 0 : MIRROR_NOT_PRIMITIVE;
}

static bool repeats(search *s, const char *name) {
    const char *lower = arena_lower(s->memory, slice_of(name));
    return table_put(&s->names, s->memory, slice_of(lower), lower) != NULL;
}

static void add(search *s, const cJSON *property, const cJSON *annotation, bool reachable) {
    mirror found = {.annotation = annotation, .property = property, .name = json_text(annotation)};
    if (!header_is_token(slice_of(found.name))) {
        found.offences |= MIRROR_BAD_TOKEN;
    }
    if (found.name && repeats(s, found.name)) {
        found.offences |= MIRROR_DUPLICATE;
    }
    // What is not reachable is no parameter, so its type is not a second offence.
    if (reachable && s->path.len) {
        bool placed = (s->pointer_bytes += s->path.len) <= MOST_POINTER_BYTES;
        found.argument = placed ? arena_text(s->memory, buffer_slice(&s->path)) : "";
        found.offences |= type_offences(property) | (placed ? 0 : MIRROR_UNPLACED);
    } else {
        found.offences |= MIRROR_UNREACHABLE;
    }
    LIST_ADD(s->memory, s->found, found);
}

static void walk(search *s, const cJSON *schema, bool reachable) {
    if (!cJSON_IsObject(schema)) {
        return;
    }
    const cJSON *annotation = json_get(schema, "x-mcp-header");
    size_t path_len = s->path.len;
    JSON_EACH (member, schema) {
        if (member == annotation) {
            add(s, schema, member, reachable);
        }
        const keyword *word =
            member->child ? keyword_named(member->string, SCHEMA_OTHER_DIALECT) : NULL;
        SUBSCHEMA_EACH (sub, word, member) {
            bool step = reachable && text_is(member->string, "properties");
            if (step) {
                json_pointer_add(&s->path, sub->string);
            }
            walk(s, sub, step);
            s->path.len = path_len;
        }
    }
}

mirrors mirrors_find(arena *memory, const cJSON *input_schema) {
    search s = {.memory = memory};
    walk(&s, input_schema, true);
    buffer_free(&s.path);
    return s.found;
}
