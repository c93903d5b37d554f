#include "client/gate.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

static bool matches_any(const char *const *globs, size_t count, const char *name) {
    for (size_t i = 0; i < count; i++) {
        if (text_is(globs[i], name) || fnmatch(globs[i], name, 0) == 0) {
            return true;
        }
    }
    return false;
}

bool tool_is_read_only(const cJSON *tool) {
    return cJSON_IsTrue(json_get(json_get(tool, "annotations"), "readOnlyHint"));
}

bool gate_lets_run(const tool_policy *policy, const cJSON *tool) {
    const char *name = json_get_text(tool, "name");
    if (!name || policy->no_calls ||
        matches_any(policy->no_call.items, policy->no_call.count, name)) {
        return false;
    }
    const cJSON *hints = json_get(tool, "annotations");
    return matches_any(policy->call.items, policy->call.count, name) ||
           (tool_is_read_only(tool) &&
            !(policy->closed_world && cJSON_IsTrue(json_get(hints, "openWorldHint"))));
}

static bool matches_a_tool(const char *glob, const survey *offer) {
    const listing *tools = &offer->lists[LIST_TOOLS];
    bool found = survey_tool(offer, glob) || tools->failed;
    for (size_t i = 0; !found && i < tools->entries.count; i++) {
        found = matches_any(&glob, 1, tools->entries.items[i]->key);
    }
    return found;
}

text_list gate_idle_globs(arena *memory, const tool_policy *policy, const survey *offer) {
    text_list idle = {0};
    for (size_t i = 0; i < policy->call.count + policy->no_call.count; i++) {
        bool allows = i < policy->call.count;
        const char *glob =
            allows ? policy->call.items[i] : policy->no_call.items[i - policy->call.count];
        if (!matches_a_tool(glob, offer)) {
            LIST_ADD(memory, idle,
                     arena_format(memory,
                                  "%s names the tool \"%.80s\", which the server does not list.",
                                  allows ? "--call or --config" : "--no-call", glob));
        }
    }
    return idle;
}

// The character that a \uXXXX or %XX escape at the front stands for; `len` is 1 without one.
static unsigned unescape(slice rest, size_t *len) {
    size_t start = rest.data[0] == '%'                                 ? 1
                   : rest.data[0] == '\\' && slice_starts(rest, "\\u") ? 2
                                                                       : 0;
    long code = start ? slice_hex(slice_from(rest, start), start * 2) : -1;
    *len = code < 0 ? 1 : start * 3;
    return code < 0 ? (unsigned char)rest.data[0] : (unsigned)code;
}

// What is left of a text for a server that forgives the most: its ASCII letters and digits,
// unescaped and in lower case.
static const char *fold(arena *memory, slice text) {
    char *folded = arena_alloc(memory, text.len + 1);
    size_t count = 0;
    for (size_t len = 0; text.len; text = slice_from(text, len)) {
        unsigned c = unescape(text, &len);
        if (c >= 0x80) { // the long s and the Kelvin sign fold to ASCII letters
            c = c == 0x17F || slice_starts(text, "\xC5\xBF")        ? 's'
                : c == 0x212A || slice_starts(text, "\xE2\x84\xAA") ? 'k'
                                                                    : c;
        }
        if (c < 0x80 && isalnum((int)c)) {
            folded[count++] = (char)tolower((int)c);
        }
    }
    return folded;
}

// Whether `folded` holds the name of a tool that may not run or, if it is a whole `name`, the
// start or the end of one.
static bool resembles_forbidden(survey *offer, const char *folded, bool name) {
    const listing *tools = &offer->lists[LIST_TOOLS];
    for (size_t i = 0; i < tools->entries.count; i++) {
        listed *tool = tools->entries.items[i];
        if (tool->may_run) {
            continue;
        }
        tool->folded = tool->folded ? tool->folded : fold(offer->memory, slice_of(tool->key));
        bool holds = tool->folded[0] ? strstr(folded, tool->folded) != NULL : !name;
        if (holds || (name && strstr(tool->folded, folded))) {
            return true;
        }
    }
    return false;
}

// Without the whole list, any name could be a tool's.
static bool knows_all_tools(const survey *offer) {
    const listing *tools = offer ? &offer->lists[LIST_TOOLS] : NULL;
    return tools && tools->pages.count && !tools->failed && !tools->looped;
}

static bool name_admitted(survey *offer, arena *memory, slice name) {
    const listed *tool = survey_tool(offer, arena_text(memory, name));
    if (tool) {
        return tool->may_run;
    }
    const char *folded = fold(memory, name);
    return (knows_all_tools(offer) || text_starts(folded, "mcpassay")) &&
           !(offer && resembles_forbidden(offer, folded, true));
}

static bool reads_as(arena *memory, const char *text, const char *folded) {
    return text_is(text, folded) || text_is(fold(memory, slice_of(text)), folded);
}

static bool could_call(arena *memory, const char *method) {
    if (text_among(method, "tools/list server/discover ping prompts/get resources/read")) {
        return false;
    }
    const char *folded = fold(memory, slice_of(method));
    return strstr(folded, "toolscall") || text_starts("toolscall", folded);
}

// Every member that a lenient server could take for the tool's name.
static bool names_admitted(survey *offer, arena *memory, const cJSON *params) {
    JSON_EACH (member, params) {
        const char *name = json_text(member);
        bool is_name = !member->string || reads_as(memory, member->string, "name");
        if (is_name &&
            !name_admitted(offer, memory, slice_of(name ? name : json_print(memory, member)))) {
            return false;
        }
    }
    return !json_text(params) || name_admitted(offer, memory, slice_of(json_text(params)));
}

static bool message_admitted(survey *offer, arena *memory, const cJSON *body, bool *calls) {
    JSON_EACH (member, body) {
        if (reads_as(memory, member->string, "method")) {
            *calls |= !json_text(member) || could_call(memory, json_text(member));
        }
    }
    JSON_EACH (member, body) {
        if (*calls && reads_as(memory, member->string, "params") &&
            !names_admitted(offer, memory, member)) {
            return false;
        }
    }
    // Some servers also take a tool's name as the method.
    const listed *method = survey_tool(offer, json_get_text(body, "method"));
    return !method || method->may_run || text_among(method->key, "ping initialize");
}

static bool headers_admitted(survey *offer, arena *memory, const header_list *headers) {
    for (size_t i = 0; i < headers->count; i++) {
        if (slice_is_nocase(slice_of(headers->items[i].name), "Mcp-Name")) {
            slice value = slice_of(headers->items[i].value);
            buffer decoded = {0};
            header_value_decode(&decoded, value);
            slice name = buffer_finish(&decoded, memory);
            if (!name_admitted(offer, memory, name.len ? name : value)) {
                return false;
            }
        }
    }
    return true;
}

static bool admits(survey *offer, arena *memory, const exchange *x, const json_document *document) {
    bool calls = false;
    for (size_t i = 0; i < x->headers.count; i++) {
        const header *field = &x->headers.items[i];
        if (strpbrk(field->name, "\r\n:") || strpbrk(field->value, "\r\n")) {
            return false; // it could smuggle a whole request
        }
        calls |= slice_is_nocase(slice_of(field->name), "Mcp-Method") &&
                 could_call(memory, field->value);
    }
    const cJSON *body = document->value;
    JSON_EACH (item, cJSON_IsArray(body) ? body : NULL) {
        if (cJSON_IsObject(item) && !message_admitted(offer, memory, item, &calls)) {
            return false;
        }
    }
    if (cJSON_IsObject(body) && !message_admitted(offer, memory, body, &calls)) {
        return false;
    }
    // No one knows what a server makes of broken bytes, alone or joined to earlier ones, so a
    // forbidden name may stand nowhere in them.
    if (x->kind == SENT_MALFORMED || x->kind == SENT_BATCH || document->flaws) {
        const char *folded = fold(memory, x->bytes);
        calls |= strstr(folded, "toolscall") != NULL;
        if ((offer && resembles_forbidden(offer, folded, false)) ||
            (calls && !knows_all_tools(offer))) {
            return false;
        }
    }
    return !calls || headers_admitted(offer, memory, &x->headers);
}

bool gate_admits(survey *offer, const exchange *x, const json_document *document) {
    arena *memory = arena_new();
    bool admitted = admits(offer, memory, x, document);
    arena_free(memory);
    return admitted;
}
