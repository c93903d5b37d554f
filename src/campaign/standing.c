// Which moves are valid beyond doubt. Only those are owed an answer and have it judged, so every
// doubt counts against the move: an unknown member, or a value past the limits that RFC 8259 lets
// a parser set.
#include "campaign/script.h"
#include "codec/uri.h"

#include <string.h>

constexpr int DEEPEST = 16;
constexpr int LONGEST_TEXT = 32768;
constexpr int LONGEST_NUMBER = 21;

typedef struct {
    const char *name;
    bool (*fits)(const cJSON *value);
    bool required;
} member;

static bool has_members(const cJSON *object, const member *members) {
    size_t found = 0;
    for (; members->name; members++) {
        const cJSON *value = json_get(object, members->name);
        if (value ? !members->fits(value) : members->required) {
            return false;
        }
        found += value != NULL;
    }
    return cJSON_IsObject(object) && found == json_count(object);
}
#define MEMBERS(...) ((const member[]){__VA_ARGS__, {0}})

static bool all_fit(const cJSON *parent, bool (*fits)(const cJSON *)) {
    JSON_EACH (child, parent) {
        if (!fits(child)) {
            return false;
        }
    }
    return true;
}

static bool is_text(const cJSON *value) {
    return cJSON_IsString(value);
}

// An empty Mcp-Name may be taken for a missing one.
static bool is_name(const cJSON *value) {
    return is_text(value) && *value->valuestring;
}

static bool is_flag(const cJSON *value) {
    return cJSON_IsBool(value);
}

static bool is_object(const cJSON *value) {
    return cJSON_IsObject(value);
}

static bool is_uri(const cJSON *value) {
    slice text = slice_of(json_text(value));
    return uri_valid(text) && !slice_ends(text, ":");
}

static bool is_texts(const cJSON *value) {
    return is_object(value) && all_fit(value, is_text);
}

static bool is_action(const cJSON *value) {
    return text_among(json_text(value), "accept decline cancel");
}

static bool is_field(const cJSON *value) {
    return is_text(value) || is_flag(value) || json_is_integer(value) ||
           (cJSON_IsArray(value) && all_fit(value, is_text));
}

static bool is_form(const cJSON *value) {
    return is_object(value) && all_fit(value, is_field);
}

static bool is_block(const cJSON *value) {
    const char *type = json_get_text(value, "type");
    return text_is(type, "text")
               ? has_members(value, MEMBERS({"type", is_text, true}, {"text", is_text, true}))
               : text_is(type, "tool_use") &&
                     has_members(value,
                                 MEMBERS({"type", is_text, true}, {"id", is_text, true},
                                         {"name", is_text, true}, {"input", is_object, true}));
}

static bool is_content(const cJSON *value) {
    return cJSON_IsArray(value) ? json_first(value) && all_fit(value, is_block) : is_block(value);
}

static bool is_role(const cJSON *value) {
    return text_among(json_text(value), "user assistant");
}

static bool is_empty_array(const cJSON *value) {
    return cJSON_IsArray(value) && !json_first(value);
}

// To an elicitation, a sampling request or roots/list.
static bool is_answer(const cJSON *value) {
    return has_members(value, MEMBERS({"action", is_action, true}, {"content", is_form, false})) ||
           has_members(value, MEMBERS({"role", is_role, true}, {"content", is_content, true},
                                      {"model", is_text, true}, {"stopReason", is_text, false})) ||
           has_members(value, MEMBERS({"roots", is_empty_array, true}));
}

static bool is_answers(const cJSON *value) {
    return is_object(value) && all_fit(value, is_answer);
}

static bool is_uris(const cJSON *value) {
    return cJSON_IsArray(value) && all_fit(value, is_uri);
}

static bool is_level(const cJSON *value) {
    return text_among(json_text(value), LOG_LEVELS);
}

static bool is_abilities(const cJSON *value) {
    if (text_is(value->string, "roots") && json_count(value) == 1) {
        return cJSON_IsBool(json_get(value, "listChanged"));
    }
    JSON_EACH (child, value) {
        if (!text_among(child->string, "roots sampling elicitation form url tools context")) {
            return false;
        }
    }
    return is_object(value) && all_fit(value, is_abilities);
}

static bool is_identity(const cJSON *value) {
    return has_members(value, MEMBERS({"name", is_text, true}, {"version", is_text, true}));
}

static bool is_modern_version(const cJSON *value) {
    return text_is(json_text(value), revision_name(REVISION_MODERN));
}

static bool is_reference(const cJSON *value) {
    const char *type = json_get_text(value, "type");
    return text_among(type, "ref/prompt ref/resource") &&
           has_members(value,
                       MEMBERS({"type", is_text, true},
                               {text_is(type, "ref/prompt") ? "name" : "uri", is_text, true}));
}

static bool is_argument(const cJSON *value) {
    return has_members(value, MEMBERS({"name", is_text, true}, {"value", is_text, true}));
}

static bool is_context(const cJSON *value) {
    return has_members(value, MEMBERS({"arguments", is_texts, false}));
}

static bool is_filter(const cJSON *value) {
    return has_members(value, MEMBERS({"toolsListChanged", is_flag, false},
                                      {"promptsListChanged", is_flag, false},
                                      {"resourcesListChanged", is_flag, false},
                                      {"resourceSubscriptions", is_uris, false}));
}

#define MODERN REVISION_BIT(REVISION_MODERN)
#define LEGACY (REVISIONS_ALL & ~MODERN)
#define META {"_meta", is_object, false}
#define ROUND                                                                                      \
    {"inputResponses", is_answers, false}, {                                                       \
        "requestState", is_text, false                                                             \
    }
#define PAGED MEMBERS(META, {"cursor", is_text, false})
#define OF_URI MEMBERS(META, {"uri", is_uri, true})

static const struct {
    const char *name;
    unsigned revisions; // in which a request for it can be valid
    const member *params;
} methods[] = {
    {"tools/call", REVISIONS_ALL,
     MEMBERS(META, {"name", is_name, true}, {"arguments", is_object, false}, ROUND)},
    {"prompts/get", REVISIONS_ALL,
     MEMBERS(META, {"name", is_name, true}, {"arguments", is_texts, false}, ROUND)},
    {"resources/read", REVISIONS_ALL, MEMBERS(META, {"uri", is_uri, true}, ROUND)},
    {"completion/complete", REVISIONS_ALL,
     MEMBERS(META, {"ref", is_reference, true}, {"argument", is_argument, true},
             {"context", is_context, false})},
    {"tools/list", REVISIONS_ALL, PAGED},
    {"prompts/list", REVISIONS_ALL, PAGED},
    {"resources/list", REVISIONS_ALL, PAGED},
    {"resources/templates/list", REVISIONS_ALL, PAGED},
    {"server/discover", MODERN, MEMBERS(META)},
    {"subscriptions/listen", MODERN, MEMBERS(META, {"notifications", is_filter, true})},
    {"ping", LEGACY, MEMBERS(META)},
    {"logging/setLevel", LEGACY, MEMBERS(META, {"level", is_level, true})},
    {"resources/subscribe", LEGACY, OF_URI},
    {"resources/unsubscribe", LEGACY, OF_URI},
    {"mcpassay/unknown", REVISIONS_ALL, MEMBERS(META)},
    {"initialize", 0, NULL},
    {"notifications/initialized", 0, NULL},
    {"notifications/cancelled", 0, NULL},
    {"notifications/progress", 0, NULL},
    {"notifications/roots/list_changed", 0, NULL},
};

size_t method_count(void) {
    return COUNT(methods);
}

const char *method_at(size_t index) {
    return index < COUNT(methods) ? methods[index].name : NULL;
}

static size_t method_index(const char *method) {
    size_t i = 0;
    while (i < COUNT(methods) && !text_is(methods[i].name, method)) {
        i++;
    }
    return i;
}

const char *method_known(const char *method) {
    return method_at(method_index(method));
}

static bool is_portable_text(const char *text) {
    for (const char *at = text; (at = strchr(at, '\xED')); at++) {
        if ((unsigned char)at[1] >= 0xA0) {
            return false; // a lone surrogate
        }
    }
    return strlen(text) <= LONGEST_TEXT;
}

static bool is_portable(const cJSON *value, size_t depth) {
    if (cJSON_IsNumber(value)) {
        return isfinite(value->valuedouble) && strlen(value->valuestring) <= LONGEST_NUMBER &&
               (value->valuedouble != 0 || !strpbrk(value->valuestring, "eE"));
    }
    JSON_EACH (child, value) {
        if (depth == DEEPEST || (child->string && !is_portable_text(child->string)) ||
            !is_portable(child, depth + 1)) {
            return false;
        }
    }
    return !cJSON_IsString(value) || is_portable_text(value->valuestring);
}

static bool meta_is_valid(const session *era, const cJSON *meta) {
    if (era->revision != REVISION_MODERN) {
        return !meta || has_members(meta, MEMBERS({"progressToken", request_id_is_legal, false}));
    }
    return has_members(meta, MEMBERS({META_VERSION, is_modern_version, true},
                                     {META_CAPABILITIES, is_abilities, true},
                                     {META_CLIENT_INFO, is_identity, false},
                                     {META_LOG_LEVEL, is_level, false},
                                     {"progressToken", request_id_is_legal, false}));
}

bool body_is_enveloped(const cJSON *body) {
    const cJSON *id = json_get(body, "id");
    const cJSON *params = json_get(body, "params");
    return text_is(json_get_text(body, "jsonrpc"), "2.0") && json_get_text(body, "method") &&
           (!id || request_id_is_legal(id)) && (!params || is_object(params));
}

bool body_is_valid(const session *era, const cJSON *body) {
    size_t index = method_index(json_get_text(body, "method"));
    const cJSON *params = json_get(body, "params");
    return index < COUNT(methods) && (methods[index].revisions & REVISION_BIT(era->revision)) &&
           body_is_enveloped(body) &&
           has_members(body, MEMBERS({"jsonrpc", is_text, true}, {"id", request_id_is_legal, true},
                                     {"method", is_text, true}, {"params", is_object, false})) &&
           has_members(params ? params : &(cJSON){.type = cJSON_Object}, methods[index].params) &&
           meta_is_valid(era, json_get(params, "_meta")) && is_portable(body, 0);
}

static bool is_off_era(const session *era, const move *one) {
    bool modern = era->revision == REVISION_MODERN;
    if (!one->body) {
        return slice_contains(one->raw, "\"initialize\"") ||
               modern != slice_contains(one->raw, "/protocolVersion\":\"2026-07-28\"");
    }
    const cJSON *version = json_get(json_get(json_get(one->body, "params"), "_meta"), META_VERSION);
    bool one_way = cJSON_IsObject(one->body) && !json_get(one->body, "id");
    bool older =
        !json_text(version) || revision_parse(slice_of(json_text(version))) < REVISION_MODERN;
    return text_is(move_method(one), "initialize") ||
           (modern ? older && !one_way : version != NULL);
}

const char *bare_method_known(const session *era, const char *method) {
    static const char *const bare[] = {"GET", "OPTIONS", "PUT", "PATCH", "DELETE"};
    for (size_t i = 0; era->channel == CHANNEL_HTTP && i < COUNT(bare); i++) {
        if (text_is(bare[i], method)) {
            return bare[i];
        }
    }
    return NULL;
}

bool move_ends_session(const session *era, const move *one) {
    return era->revision != REVISION_MODERN && text_is(one->http_method, "DELETE");
}

standing move_standing(const session *era, const move *one) {
    if (move_ends_session(era, one)) {
        return STANDING_OFF_ERA;
    }
    if (one->kind != MOVE_MESSAGE) {
        return one->kind == MOVE_BARE ? STANDING_INVALID : STANDING_VALID;
    }
    bool shares_id = one->shares_id;
    for (size_t i = 0; i < one->borrowings.count; i++) {
        shares_id |= !one->borrowings.items[i].source;
    }
    if (!one->headers.count && !shares_id && body_is_valid(era, one->body)) {
        return STANDING_VALID;
    }
    return is_off_era(era, one) ? STANDING_OFF_ERA : STANDING_INVALID;
}

static void mark_shared_ids(script *moves) {
    for (size_t i = 0; i < moves->count; i++) {
        for (size_t k = 0; k < moves->items[i].borrowings.count; k++) {
            const borrowing *loan = &moves->items[i].borrowings.items[k];
            move *lender = loan->source ? NULL : script_find(moves, i, loan->from);
            if (lender) {
                lender->shares_id = true;
            }
        }
    }
}

standing script_judge(const session *era, script *moves) {
    standing worst = STANDING_VALID;
    mark_shared_ids(moves);
    for (size_t i = 0; i < moves->count; i++) {
        moves->items[i].standing = move_standing(era, &moves->items[i]);
        worst = moves->items[i].standing > worst ? moves->items[i].standing : worst;
    }
    return worst;
}
