// A fault often sits in one branch of a tool, so read-only tools are also called with the other
// values of their enumerations and switches, with text that is not ASCII, and with as little as
// their schemas allow.
#include "suite/probes/probes.h"

#include <string.h>

constexpr int MOST_TOOLS = 30;
constexpr int MOST_VARIANTS = 8;

typedef struct {
    probe *probe;
    const cJSON *schema, *arguments;
    exchange *sent[MOST_VARIANTS];
    size_t count;
} variants;

static void try_value(variants *all, const char *name, const cJSON *value) {
    probe *p = all->probe;
    if (all->count == MOST_VARIANTS || json_equal(value, json_get(all->arguments, name))) {
        return;
    }
    cJSON *arguments = json_copy(p->memory, all->arguments);
    json_set(p->memory, arguments, name, json_copy(p->memory, value));
    if (schema_validate(p->memory, all->schema, SCHEMA_2020_12, arguments).answer == SCHEMA_YES) {
        request call = tool_request(p, probe_tool(p), arguments);
        all->sent[all->count++] = probe_send(p, &call);
    }
}

// The least number or the empty array often leads to an empty result. As a time-out, it may mean
// for ever.
static const cJSON *least_value(arena *memory, const cJSON *property) {
    const cJSON *minimum = json_get(property, "minimum");
    if (text_is(json_get_text(property, "type"), "array")) {
        return json_new(memory, cJSON_Array);
    }
    return cJSON_IsNumber(minimum) && minimum->valuedouble >= 0 &&
                   !strcasestr(property->string, "time") && !strcasestr(property->string, "wait")
               ? minimum
               : NULL;
}

static void test_variants(probe *p) {
    const tool_record *record = probe_tool(p);
    if (!record->succeeded || !tool_is_quick(p, record) || !record->tool->read_only) {
        return;
    }
    variants all = {
        .probe = p, .schema = tool_input_schema(p, record), .arguments = record->arguments};
    bool has_text = false;
    JSON_EACH (property, json_get(all.schema, "properties")) {
        const char *name = property->string;
        const cJSON *given = json_get(all.arguments, name);
        const cJSON *choices = json_get(property, "enum");
        if (text_is(json_get_text(property, "type"), "boolean")) {
            choices = json_build(p->memory, "[true,false]");
        } else if (!choices && !has_text && text_starts(json_text(given), "example") &&
                   !json_get(property, "format")) {
            choices =
                json_build(p->memory, "['caf\xC3\xA9 \xE4\xB8\x96\xE7\x95\x8C \xF0\x9F\x8C\x8D']");
            has_text = true;
        }
        JSON_EACH (choice, name && cJSON_IsArray(choices) ? choices : NULL) {
            try_value(&all, name, choice);
        }
    }
    JSON_EACH (property, json_get(all.schema, "properties")) {
        const cJSON *least = property->string ? least_value(p->memory, property) : NULL;
        if (least) {
            try_value(&all, property->string, least);
        }
    }
    for (size_t i = 0; i < all.count; i++) {
        probe_drop(p, probe_wait(p, all.sent[i]));
    }
}

static size_t count_varied(plan *of) {
    return of->tools.count < MOST_TOOLS ? of->tools.count : MOST_TOOLS;
}

const probe_kind variant_probes[] = {
    {"a call with other values", "", "", PLACE_FEATURES, test_variants, count_varied},
    {0},
};
