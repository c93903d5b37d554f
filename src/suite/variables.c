#include "suite/variables.h"

static const cJSON *configured_arguments(const cJSON *config, const char *section,
                                         const char *name) {
    return json_get(json_get(json_get(config, section), name), "arguments");
}

const cJSON *arguments_for_tool(survey *offer, arena *memory, const cJSON *config, listed *tool) {
    const cJSON *given = configured_arguments(config, "tools", tool->key);
    const cJSON *schema = json_get(survey_entry(offer, tool), "inputSchema");
    if (given || !cJSON_IsObject(schema)) {
        return given ? given : json_new(memory, cJSON_Object);
    }
    const cJSON *made = schema_example(memory, schema, SCHEMA_MINIMAL, NULL);
    return cJSON_IsObject(made) ? made : NULL;
}

const cJSON *arguments_for_prompt(survey *offer, arena *memory, const cJSON *config,
                                  listed *prompt) {
    const cJSON *given = configured_arguments(config, "prompts", prompt->key);
    cJSON *made = json_new(memory, cJSON_Object);
    JSON_EACH (argument, given ? NULL : json_get(survey_entry(offer, prompt), "arguments")) {
        // "1" is text, a number and an id at once.
        if (json_get_text(argument, "name") && cJSON_IsTrue(json_get(argument, "required"))) {
            json_append(made, json_get_text(argument, "name"), json_string(memory, "1"));
        }
    }
    return given ? given : made;
}

// A request that is always served and changes nothing. Dozens of cases send it, so where every
// list is long it is the ping.
static const char *harmless_method(const session *on) {
    constexpr int LONG_PAGE = 500;
    const char *list = survey_shortest_list(on->survey, NULL);
    for (list_kind kind = 0; list && kind < LIST_KINDS; kind++) {
        if (text_is(list, list_kinds[kind].method) &&
            on->survey->lists[kind].pages.items[0].count < LONG_PAGE) {
            return list;
        }
    }
    return request_ping_method(on);
}

static const char *other_method(const session *on) {
    const char *first = harmless_method(on);
    const char *other = survey_shortest_list(on->survey, first);
    return other ? other : text_is(first, request_ping_method(on)) ? NULL : request_ping_method(on);
}

static listed *first_listed(const session *on, list_kind kind) {
    for (size_t i = 0; on->survey && i < on->survey->lists[kind].entries.count; i++) {
        listed *entry = on->survey->lists[kind].entries.items[i];
        if (kind != LIST_TOOLS || entry->may_run) {
            return entry;
        }
    }
    return NULL;
}

const cJSON *case_variable(session *on, arena *memory, const cJSON *config, const char *name) {
    if (text_is(name, "id")) {
        return json_build(memory, "%z", ++on->client->next_id);
    }
    if (text_is(name, "meta")) {
        const cJSON *meta = json_at(request_new(on, memory, "", NULL).body, "/params/_meta");
        return meta ? meta : json_new(memory, cJSON_Object);
    }
    listed *entry = text_starts(name, "tool")     ? first_listed(on, LIST_TOOLS)
                    : text_starts(name, "prompt") ? first_listed(on, LIST_PROMPTS)
                    : text_is(name, "resource")   ? first_listed(on, LIST_RESOURCES)
                    : text_is(name, "template")   ? first_listed(on, LIST_TEMPLATES)
                                                  : NULL;
    if (entry && text_among(name, "tool.arguments prompt.arguments")) {
        return (*name == 't' ? arguments_for_tool : arguments_for_prompt)(on->survey, memory,
                                                                          config, entry);
    }
    const char *text = entry                        ? entry->key
                       : text_is(name, "ping")      ? request_ping_method(on)
                       : text_is(name, "list")      ? harmless_method(on)
                       : text_is(name, "other")     ? other_method(on)
                       : text_is(name, "catalogue") ? survey_shortest_list(on->survey, NULL)
                       : text_is(name, "revision")  ? revision_name(on->revision)
                                                    : NULL;
    return text ? json_string(memory, text) : NULL;
}
