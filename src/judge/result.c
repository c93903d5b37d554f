// Results: which shape their resultType selects, and what listings and tools add.
#include "judge/capabilities.h"
#include "judge/shape.h"

// For a result that has no shape of its own.
#define ANY_RESULT "jsonrpc.result.object"

typedef enum { RESULT_COMPLETE, RESULT_INPUT_REQUIRED, RESULT_OTHER } result_type;

static const cJSON *first_repeated_key(arena *memory, const cJSON *object) {
    table seen = {0};
    JSON_EACH (member, cJSON_IsObject(object) ? object : NULL) {
        if (table_put(&seen, memory, slice_of(member->string), member)) {
            return member;
        }
    }
    return NULL;
}

bool judge_repeat_is_in_input_requests(const cJSON *result) {
    arena *memory = arena_new();
    bool repeats = text_is(json_get_text(result, "resultType"), "input_required") &&
                   first_repeated_key(memory, json_get(result, "inputRequests"));
    arena_free(memory);
    return repeats;
}

static bool has_extensions(const cJSON *capabilities) {
    return json_first(json_get(capabilities, "extensions"));
}

static void judge_foreign_type(hearing *on, const cJSON *type) {
    // An extension's own results answer the methods that do work, not the lists.
    if (!has_extensions(on->by->server_capabilities) || slice_ends(slice_of(on->method), "/list")) {
        hearing_mismatch(on, "result.type.known", type, NULL, "\"complete\" or \"input_required\"");
    } else if (has_extensions(on->by->client_capabilities)) {
        hearing_report(on, "result.type.known", GRADE_UNDECIDED, type, "may be an extension's");
    } else {
        hearing_report(on, "extensions.fallback", GRADE_BROKEN, type,
                       "is not a core result type, and the client declared no extension");
    }
}

static result_type judge_type(hearing *on, const cJSON *result) {
    const cJSON *type = json_get(result, "resultType");
    if (!cJSON_IsString(type)) {
        hearing_mismatch(on, "result.type.present", type ? type : result,
                         type ? NULL : "resultType", "a string");
        // Go by what it holds, so that this stays its only fault.
        bool asks = json_get(result, "inputRequests") || json_get(result, "requestState");
        return asks ? RESULT_INPUT_REQUIRED : RESULT_COMPLETE;
    }
    hearing_held(on, "result.type.present");
    bool complete = text_is(json_text(type), "complete");
    if (!complete && !text_is(json_text(type), "input_required")) {
        judge_foreign_type(on, type);
        return RESULT_OTHER;
    }
    hearing_held(on, "result.type.known");
    if (text_is(on->method, "tools/call") && has_extensions(on->by->server_capabilities) &&
        !has_extensions(on->by->client_capabilities)) {
        hearing_held(on, "extensions.fallback");
    }
    return complete ? RESULT_COMPLETE : RESULT_INPUT_REQUIRED;
}

static void judge_server_info(hearing *on, const cJSON *result) {
    const cJSON *meta = json_get(result, "_meta");
    if (!meta || cJSON_IsObject(meta)) {
        hearing_require(on, "result.server-info",
                        json_get(meta, "io.modelcontextprotocol/serverInfo"), result,
                        "has no io.modelcontextprotocol/serverInfo in _meta");
    }
}

static void judge_input_required(hearing *on, const cJSON *result) {
    const cJSON *requests = json_get(result, "inputRequests");
    const cJSON *state = json_get(result, "requestState");
    shape_judge(on, shape_named("InputRequired"), result, ANY_RESULT);
    if (!state && cJSON_IsObject(requests) && !json_first(requests)) {
        hearing_report(on, "mrtr.requests-or-state", GRADE_DOUBTFUL, requests,
                       "is empty and there is no requestState, so a retry can add nothing");
    }
    hearing_require(on, "mrtr.requests-or-state", requests || state, result,
                    "has neither inputRequests nor requestState");
    const cJSON *hint = json_get(result, "ttlMs");
    hint = hint ? hint : json_get(result, "cacheScope");
    hearing_require(on, "caching.no-hints-on-interim", !hint, hint,
                    "is a caching hint on a result that cannot be cached");
    if (cJSON_IsObject(requests)) {
        const cJSON *repeat = first_repeated_key(hearing_scratch(on), requests);
        hearing_require(on, "mrtr.keys-unique", !repeat, repeat, "occurs twice");
        JSON_EACH (request, requests) {
            capabilities_judge_request(on, request);
        }
    }
}

static result_type judge_modern(hearing *on, const cJSON *result) {
    result_type type = judge_type(on, result);
    judge_server_info(on, result);
    bool may_ask = text_among(on->method, "tools/call prompts/get resources/read");
    if (!may_ask) {
        hearing_require(on, "mrtr.supported-methods-only", type != RESULT_INPUT_REQUIRED, result,
                        "asks for input, as only tools/call, prompts/get and resources/read may");
    } else if (type == RESULT_INPUT_REQUIRED) {
        judge_input_required(on, result);
    }
    return type;
}

void judge_result(const judge *by, const char *method, const cJSON *params, const cJSON *result) {
    if (!cJSON_IsObject(result)) {
        return;
    }
    hearing on = {.by = by, .method = method ? method : "", .params = params, .root = result};
    result_type type = RESULT_COMPLETE;
    if (hearing_since(&on, REVISION_MODERN)) {
        type = judge_modern(&on, result);
    } else if (by->revision == REVISION_2025_11_25 && json_get(params, "task") &&
               json_get(result, "task")) {
        type = RESULT_OTHER;
    }
    const shape *own = type == RESULT_COMPLETE
                           ? shape_variant(shape_named("Complete"), method, by->revision)
                           : NULL;
    hearing_held(&on, SNAKE_CASE_RULE);
    shape_judge(&on, own ? own : shape_named("Result"), result, ANY_RESULT);
    hearing_close(&on);
}

void judge_tool_result(const judge *by, const cJSON *tool, const cJSON *result) {
    static const char rule[] = "tools.structured.conforms";
    const cJSON *schema = json_get(tool, "outputSchema");
    const cJSON *structured = json_get(result, "structuredContent");
    // Before 2026-07-28, anything but an object is the fault of tools.output-schema.object-root.
    bool object_root = text_is(json_get_text(schema, "type"), "object") &&
                       (!structured || cJSON_IsObject(structured));
    if (by->revision < REVISION_2025_06_18 || !cJSON_IsObject(schema) ||
        cJSON_IsTrue(json_get(result, "isError")) ||
        (by->revision < REVISION_MODERN && !object_root)) {
        return;
    }
    hearing on = {.by = by, .method = "tools/call", .params = tool, .root = result};
    if (structured) {
        check_output(&on, rule, tool, structured);
    } else {
        hearing_mismatch(&on, rule, result, "structuredContent",
                         "present, as the tool has an outputSchema");
    }
    hearing_close(&on);
}

void judge_listing(const judge *by, const char *method, const cJSON *const *entries, size_t count) {
    static const struct {
        const char *method, *key, *rule;
    } listings[] = {{"tools/list", "name", "tools.name.unique"},
                    {"prompts/list", "name", "prompts.list.unique-names"},
                    {"resources/list", "uri", "resources.list.unique-uris"}};
    size_t which = 0;
    while (which < COUNT(listings) && !text_is(method, listings[which].method)) {
        which++;
    }
    if (which == COUNT(listings)) {
        return;
    }
    hearing on = {.by = by, .method = method};
    arena *scratch = hearing_scratch(&on);
    table seen = {0};
    for (size_t i = 0; i < count; i++) {
        const cJSON *key = json_get(entries[i], listings[which].key);
        if (!cJSON_IsString(key)) {
            continue;
        }
        const cJSON *const *twin = table_put(&seen, scratch, slice_of(json_text(key)), &entries[i]);
        on.root = entries[i];
        if (twin) {
            hearing_report(&on, listings[which].rule, GRADE_BROKEN, key,
                           "of entry %zu is also that of entry %td", i, twin - entries);
        } else {
            hearing_held(&on, listings[which].rule);
        }
    }
    hearing_close(&on);
}
