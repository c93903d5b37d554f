// Tool definitions, and the schemas that a server publishes.
#include "codec/utf8.h"
#include "judge/checks.h"
#include "judge/secrecy.h"
#include "judge/syntax.h"
#include "schema/mirror.h"
#include "schema/schema.h"

void check_tool_name(hearing *on, const char *, const cJSON *value) {
    const char *name = json_text(value);
    if (name) {
        hearing_require(on, "tools.name.length", *name && utf8_length(name) <= 128, value,
                        "is not 1 to 128 characters long");
        hearing_require(on, "tools.name.characters", syntax_made_of(slice_of(name), "_-."), value,
                        "has a character other than ASCII letters, digits and _ - .");
    }
}

// From 2025-11-25 what is no schema at all is left to jsonschema.valid.
void check_property_schemas(hearing *on, const char *rule, const cJSON *value) {
    JSON_EACH (property, cJSON_IsObject(value) ? value : NULL) {
        if (cJSON_IsBool(property)) {
            hearing_report(on, rule, GRADE_DOUBTFUL, property,
                           "is a valid JSON Schema, but this revision asks for an object here");
        } else if (!cJSON_IsObject(property) && !hearing_since(on, REVISION_2025_11_25)) {
            hearing_mismatch(on, rule, property, NULL, "an object");
        }
    }
}

// A fault in the root's type has a rule of its own where the root must be an object.
static bool is_root_type_fault(const hearing *on, const cJSON *schema, const cJSON *at) {
    const cJSON *type = json_get(schema, "type");
    bool object_root =
        !hearing_since(on, REVISION_MODERN) || text_is(schema->string, "inputSchema");
    return object_root && type && (at == type || json_pointer_to(on->scratch, type, at));
}

void check_json_schema(hearing *on, const char *rule, const cJSON *value) {
    if (!hearing_since(on, REVISION_2025_11_25)) {
        return;
    }
    rule = "jsonschema.valid";
    schema_outcome outcome = schema_check(hearing_scratch(on), value, SCHEMA_2020_12);
    const cJSON *at = outcome.at ? outcome.at : value;
    if (outcome.answer == SCHEMA_YES) {
        hearing_held(on, rule);
    } else if (outcome.answer == SCHEMA_UNDECIDED) {
        hearing_report(on, rule, GRADE_UNDECIDED, at, "could not be checked: %s", outcome.why);
    } else if (outcome.answer == SCHEMA_UNUSABLE) {
        hearing_report(on, rule, GRADE_DOUBTFUL, at, "makes validators refuse the schema: %s",
                       outcome.why);
    } else if (!is_root_type_fault(on, value, at)) {
        hearing_report(on, rule, GRADE_BROKEN, at, "is not valid JSON Schema: %s", outcome.why);
    }
    const cJSON *dialect = json_get(value, "$schema");
    if (cJSON_IsString(dialect) && schema_dialect_of(value, SCHEMA_2020_12) != SCHEMA_2020_12) {
        hearing_report(on, "jsonschema.prefer-2020-12", GRADE_NOTE, dialect,
                       "is allowed, but 2020-12 is the only dialect that every client supports");
    } else {
        hearing_held(on, "jsonschema.prefer-2020-12");
    }
}

// No value is to blame for failing a schema that is itself wrong.
static schema_outcome fit(arena *memory, const cJSON *schema, schema_dialect fallback,
                          const cJSON *value) {
    schema_outcome outcome = schema_validate(memory, schema, fallback, value);
    if (outcome.answer == SCHEMA_NO && schema_check(memory, schema, fallback).answer == SCHEMA_NO) {
        return (schema_outcome){SCHEMA_UNDECIDED, value, "that schema is invalid"};
    }
    return outcome;
}

void check_output(hearing *on, const char *rule, const cJSON *tool, const cJSON *value) {
    const cJSON *schema = json_get(tool, "outputSchema");
    arena *scratch = hearing_scratch(on);
    schema_outcome outcome = fit(scratch, schema, SCHEMA_2020_12, value);
    if (outcome.answer != SCHEMA_YES && !hearing_since(on, REVISION_2025_11_25)) {
        // No default dialect was named yet.
        schema_outcome older = fit(scratch, schema, SCHEMA_DRAFT_7, value);
        outcome = older.answer == SCHEMA_NO ? outcome : older;
    }
    if (outcome.answer == SCHEMA_YES) {
        hearing_held(on, rule);
    } else if (outcome.answer == SCHEMA_NO) {
        hearing_report(on, rule, GRADE_BROKEN, outcome.at ? outcome.at : value,
                       "does not satisfy the outputSchema: %s", outcome.why);
    } else {
        hearing_report(on, rule, GRADE_UNDECIDED, value,
                       "could not be checked against the outputSchema: %s", outcome.why);
    }
}

static void judge_mirror(hearing *on, arena *scratch, const mirror *found) {
    const cJSON *at = found->annotation;
    if (hearing_require(on, "tools.x-mcp-header.token", !(found->offences & MIRROR_BAD_TOKEN), at,
                        "is not a non-empty string of HTTP token characters")) {
        hearing_require(on, "tools.x-mcp-header.unique", !(found->offences & MIRROR_DUPLICATE), at,
                        "repeats another header name of this tool, ignoring case");
    }
    if (!hearing_require(on, "tools.x-mcp-header.reachable",
                         !(found->offences & MIRROR_UNREACHABLE), at,
                         "is not on a property reached from the root through properties alone")) {
        return;
    }
    if (found->offences & MIRROR_UNTYPED) {
        hearing_report(on, "tools.x-mcp-header.primitive", GRADE_DOUBTFUL, at,
                       "is on a property without a type, so a client may drop the tool");
    } else {
        hearing_require(on, "tools.x-mcp-header.primitive",
                        !(found->offences & MIRROR_NOT_PRIMITIVE), at,
                        "is on a property that is not a string, an integer or a boolean");
    }
    const cJSON *type = json_get(found->property, "type");
    hearing_require(on, "advice.header.type-array",
                    !cJSON_IsArray(type) || (found->offences & MIRROR_NOT_PRIMITIVE), type,
                    "is a list of types under x-mcp-header, for which the official TypeScript and "
                    "Python clients drop the tool");
    bool flag = text_is(json_text(type), "boolean");
    hearing_require(on, "advice.header.secret-parameter",
                    flag || secrecy_of(scratch, found->property->string) == SECRECY_NONE, at,
                    "copies what looks like a secret into a header, where proxies see and log it");
}

void check_mirrors(hearing *on, const char *, const cJSON *value) {
    arena *scratch = hearing_scratch(on);
    mirrors all = mirrors_find(scratch, value);
    for (size_t i = 0; i < all.count; i++) {
        judge_mirror(on, scratch, &all.items[i]);
    }
}
