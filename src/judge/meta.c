// The keys of _meta, and extension ids, which are spelled the same way.
#include "judge/checks.h"
#include "judge/syntax.h"

#define OFFICIAL "io.modelcontextprotocol/"

typedef struct {
    bool prefixed;
    slice prefix, name;
} meta_key;

static meta_key key_of(const cJSON *member) {
    meta_key key = {.name = slice_of(member->string)};
    key.prefixed = slice_contains(key.name, "/");
    if (key.prefixed) {
        key.prefix = slice_next(&key.name, '/');
    }
    return key;
}

static bool is_reserved(const hearing *on, slice prefix) {
    for (size_t index = 0; prefix.len; index++) {
        slice label = slice_next(&prefix, '.');
        bool counts = hearing_since(on, REVISION_2025_11_25) ? index == 1 : prefix.len > 0;
        if (counts && (slice_is(label, "mcp") || slice_is(label, "modelcontextprotocol"))) {
            return true;
        }
    }
    return false;
}

static bool advertises_official_extension(const hearing *on) {
    const cJSON *capabilities = on->by->server_capabilities;
    capabilities = capabilities ? capabilities : json_get(on->root, "capabilities");
    JSON_EACH (extension, json_get(capabilities, "extensions")) {
        if (text_starts(extension->string, OFFICIAL)) {
            return true;
        }
    }
    return false;
}

static void judge_reservation(hearing *on, const cJSON *member, meta_key key) {
    static const char rule[] = "meta.key.reserved-prefix";
    static const char defined[] =
        "serverInfo subscriptionId protocolVersion clientInfo clientCapabilities logLevel "
        "related-task model-immediate-response tasks ui";
    bool official = text_starts(member->string, OFFICIAL);
    if (!is_reserved(on, key.prefix) || (official && text_among(key.name.data, defined))) {
        hearing_held(on, rule);
    } else if (official && advertises_official_extension(on)) {
        hearing_report(on, rule, GRADE_UNDECIDED, member, "may belong to an official extension");
    } else {
        hearing_report(on, rule, GRADE_BROKEN, member,
                       "has a key that MCP does not define, under a prefix reserved for MCP");
    }
}

static bool is_generic_domain(slice label) {
    return slice_among_nocase(label, "com org net edu gov io dev ai");
}

static void judge_label_order(hearing *on, const cJSON *member, slice prefix) {
    static const char rule[] = "meta.key.reverse-dns";
    slice first = slice_next(&prefix, '.');
    slice last = first;
    while (prefix.len) {
        last = slice_next(&prefix, '.');
    }
    bool country = first.len == 2;
    if (is_generic_domain(last) && !is_generic_domain(first) && !country) {
        hearing_report(on, rule, GRADE_NOTE, member,
                       "has a prefix in forward DNS order; write com.example/, not example.com/");
    } else {
        hearing_held(on, rule);
    }
}

static void judge_key(hearing *on, const cJSON *member) {
    meta_key key = key_of(member);
    if (key.prefixed &&
        !hearing_require(on, "meta.key.prefix", syntax_key_prefix(key.prefix), member,
                         "has a key whose prefix is not dot-separated labels, each from a letter "
                         "to a letter or digit")) {
        return;
    }
    bool sound = hearing_require(on, "meta.key.name", syntax_key_name(key.name), member,
                                 "has a key whose name does not start and end with a letter or "
                                 "digit, with only those and - _ . between");
    if (sound && key.prefixed) {
        judge_reservation(on, member, key);
        if (hearing_since(on, REVISION_2025_11_25)) {
            judge_label_order(on, member, key.prefix);
        }
    }
}

static void judge_trace_context(hearing *on, const cJSON *member) {
    static const struct {
        const char *key;
        bool (*valid)(slice);
    } formats[] = {{"traceparent", syntax_traceparent},
                   {"tracestate", syntax_tracestate},
                   {"baggage", syntax_baggage}};
    const char *text = json_text(member);
    for (size_t i = 0; i < COUNT(formats); i++) {
        if (text_is(member->string, formats[i].key)) {
            hearing_require(on, "meta.trace-context", text && formats[i].valid(slice_of(text)),
                            member, "is not in its W3C format");
        }
    }
}

void check_meta_keys(hearing *on, const char *, const cJSON *value) {
    if (!hearing_since(on, REVISION_2025_06_18)) {
        return;
    }
    const cJSON *sent = json_get(on->params, "_meta");
    JSON_EACH (member, value) {
        bool doubting = on->doubting;
        // What the client sent and only got back is as much the fault of the client.
        on->doubting |= json_equal(json_get(sent, member->string), member);
        judge_key(on, member);
        if (hearing_since(on, REVISION_MODERN)) {
            judge_trace_context(on, member);
        }
        on->doubting = doubting;
    }
}

void check_extension_ids(hearing *on, const char *rule, const cJSON *value) {
    JSON_EACH (extension, value) {
        meta_key key = key_of(extension);
        if (hearing_require(on, rule, syntax_key_prefix(key.prefix) && syntax_key_name(key.name),
                            extension, "has an id that is not of the form com.example/name") &&
            !cJSON_IsObject(extension)) {
            hearing_mismatch(on, rule, extension, NULL, "an object");
        }
    }
}
