#include "suite/config.h"

#include "base/embedded.h"
#include "base/file.h"
#include "codec/header_value.h"

#include <stdlib.h>
#include <string.h>

extern const embedded_file embedded_presets[];

typedef enum { OBJECT, MAP, ARRAY, ANY_OBJECT, TEXT, FLAG, VARIABLE } form_kind;

typedef struct form {
    const char *names; // the keys that take this form, separated by spaces
    form_kind kind;
    const struct form *inner; // OBJECT: its members, up to a NULL name; MAP, ARRAY: its items
    bool required;
} form;

#define CALL_MEMBERS                                                                               \
    {"tool", TEXT, NULL, true}, {                                                                  \
        "arguments", ANY_OBJECT, NULL, false                                                       \
    }
static const form text_item = {"", TEXT, NULL, false};
static const form call_members[] = {CALL_MEMBERS, {0}};
static const form update_members[] = {CALL_MEMBERS, {"uri", TEXT, NULL, true}, {0}};
static const form input_members[] = {
    CALL_MEMBERS, {"protectedState singleUse", FLAG, NULL, false}, {0}};
static const form input_item = {"", OBJECT, input_members, false};
static const form example_members[] = {{"arguments", ANY_OBJECT, NULL, false}, {0}};
static const form example_item = {"", OBJECT, example_members, false};
static const form trigger_members[] = {
    {"toolsListChanged promptsListChanged resourcesListChanged closeSubscriptions progress log "
     "failure slow slowFinished scoped",
     OBJECT, call_members, false},
    {"resourceUpdated", OBJECT, update_members, false},
    {"input", ARRAY, &input_item, false},
    {0}};
static const form file_members[] = {{"uri", TEXT, NULL, true}, {"contains", TEXT, NULL, true}, {0}};
static const form token_members[] = {
    {"valid secondUser expired otherAudience upperCaseAudience narrowScope broadScope disposable",
     VARIABLE, NULL, false},
    {0}};
static const form root_members[] = {{"tools prompts", MAP, &example_item, false},
                                    {"resources allowOrigins", ARRAY, &text_item, false},
                                    {"triggers", OBJECT, trigger_members, false},
                                    {"outsideFile", OBJECT, file_members, false},
                                    {"tokens", OBJECT, token_members, false},
                                    {0}};

typedef struct {
    arena *memory;
    const cJSON *at;
    const char *cause;
} complaint;

static bool complain(complaint *out, const cJSON *at, const char *cause) {
    out->at = at;
    out->cause = cause;
    return false;
}

static bool fits(const cJSON *value, const form *wanted, complaint *out);

static bool members_fit(const cJSON *object, const form *members, complaint *out) {
    buffer names = {0};
    const char *missing = NULL;
    for (const form *each = members; each->names; each++) {
        buffer_format(&names, " %s", each->names);
        missing = each->required && !json_get(object, each->names) ? each->names : missing;
    }
    const char *known = buffer_finish(&names, out->memory).data;
    JSON_EACH (member, object) {
        const form *match = members;
        while (match->names && !text_among(member->string, match->names)) {
            match++;
        }
        if (!match->names) {
            return complain(
                out, member,
                arena_format(out->memory, "is not a known key; the keys here are:%s", known));
        }
        if (!fits(member, match, out)) {
            return false;
        }
    }
    return !missing ||
           complain(out, object, arena_format(out->memory, "lacks the key \"%s\"", missing));
}

static bool fits(const cJSON *value, const form *wanted, complaint *out) {
    const char *kind = wanted->kind == ARRAY  ? "an array"
                       : wanted->kind == FLAG ? "a boolean"
                       : wanted->kind >= TEXT ? "a string"
                                              : "an object";
    if (!text_is(json_kind(value), kind)) {
        return complain(out, value,
                        arena_format(out->memory, "is %s, but must be %s", json_kind(value), kind));
    }
    if (wanted->kind == VARIABLE) {
        // The text is not repeated: it may be the token itself.
        slice token = slice_trim(slice_of(getenv(value->valuestring)));
        return (token.len && header_is_safe(token)) ||
               complain(out, value,
                        "must name an environment variable that is set and holds a token");
    }
    JSON_EACH (item, wanted->kind == MAP || wanted->kind == ARRAY ? value : NULL) {
        if (!fits(item, wanted->inner, out)) {
            return false;
        }
    }
    return wanted->kind != OBJECT || members_fit(value, wanted->inner, out);
}

// Sections and lists add up; an entry of a section replaces the earlier one.
static void merge(arena *memory, cJSON *into, const cJSON *from, int depth) {
    JSON_EACH (member, from) {
        cJSON *old = json_get(into, member->string);
        if (cJSON_IsArray(into)) {
            json_append(into, NULL, json_copy(memory, member));
        } else if (old && (depth == 0 || cJSON_IsArray(old))) {
            merge(memory, old, member, depth + 1);
        } else {
            json_set(memory, into, member->string, json_copy(memory, member));
        }
    }
}

const char *config_add(cJSON *config, arena *memory, const char *path) {
    slice text = {0};
    for (const embedded_file *preset = embedded_presets; preset->name; preset++) {
        text = text_is(preset->name, arena_format(memory, "%s.json", path)) ? preset->bytes : text;
    }
    const char *error = text.data ? NULL : file_read(memory, path, &text);
    const cJSON *added = error ? NULL : json_read_file(memory, text, true, &error);
    if (!added) {
        return arena_format(memory, "%s: %s", path, error);
    }
    complaint wrong = {.memory = memory};
    if (!fits(added, &(form){"", OBJECT, root_members, false}, &wrong)) {
        const char *pointer = json_pointer_to(memory, added, wrong.at);
        return arena_format(memory, "%s: line %zu: %s %s", path,
                            file_line_at(text, json_offset(wrong.at)),
                            *pointer ? pointer : "the configuration", wrong.cause);
    }
    merge(memory, config, added, 0);
    return NULL;
}

// A name is not a glob.
static void name_tool(arena *memory, tool_policy *policy, const char *name) {
    buffer literal = {0};
    for (; name && *name; name++) {
        buffer_text(&literal, strchr("*?[\\", *name) ? "\\" : "");
        buffer_byte(&literal, *name);
    }
    if (literal.len) {
        LIST_ADD(memory, policy->call, buffer_finish(&literal, memory).data);
    }
}

void config_name_tools(const cJSON *config, arena *memory, tool_policy *policy) {
    JSON_EACH (tool, json_get(config, "tools")) {
        name_tool(memory, policy, tool->string);
    }
    JSON_EACH (trigger, json_get(config, "triggers")) {
        name_tool(memory, policy, json_get_text(trigger, "tool"));
        JSON_EACH (each, cJSON_IsArray(trigger) ? trigger : NULL) {
            name_tool(memory, policy, json_get_text(each, "tool"));
        }
    }
}

const cJSON *config_trigger(const cJSON *config, const char *name) {
    return json_get(json_get(config, "triggers"), name);
}

const char *config_token(const cJSON *config, const char *key) {
    const char *variable = json_get_text(json_get(config, "tokens"), key);
    return variable ? getenv(variable) : NULL;
}
