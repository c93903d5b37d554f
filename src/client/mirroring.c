#include "client/mirroring.h"

const char *mirroring_header_name(arena *memory, const mirror *annotation) {
    return arena_format(memory, "Mcp-Param-%s", annotation->name);
}

static const cJSON *argument(const exchange *x, const mirror *annotation) {
    return json_at(json_get(x->params, "arguments"), annotation->argument);
}

static void add(const exchange *x, header_list *headers, const char *name, const char *value) {
    if (value) {
        LIST_ADD(x->memory, *headers, (header){name, value});
    }
}

static const char *if_safe(const char *value, const char *otherwise) {
    return value && header_is_safe(slice_of(value)) ? value : otherwise;
}

static void add_modern(const exchange *x, header_list *headers) {
    add(x, headers, HEADER_VERSION,
        if_safe(json_get_text(x->meta, META_VERSION), revision_name(REVISION_MODERN)));
    add(x, headers, "Mcp-Method", if_safe(x->method, NULL));
    add(x, headers, "Mcp-Name",
        header_value_of(x->memory, json_get(x->params, request_name_member(x->method))));
    listed *tool = survey_called_tool(x);
    mirrors all = tool ? survey_mirrors(x->session->survey, tool) : (mirrors){0};
    for (size_t i = 0; i < all.count; i++) {
        add(x, headers, mirroring_header_name(x->memory, &all.items[i]),
            header_value_of(x->memory, argument(x, &all.items[i])));
    }
}

header_list mirroring_headers(const exchange *x) {
    const session *s = x->session;
    header_list headers = {0};
    bool bare = x->kind == SENT_BARE;
    add(x, &headers, "Accept",
        x->document ? "application/json"
        : bare      ? "text/event-stream"
                    : "application/json, text/event-stream");
    add(x, &headers, "Content-Type", bare ? NULL : "application/json");
    if (x->document || s->channel != CHANNEL_HTTP) {
        return headers;
    }
    if (s->revision == REVISION_MODERN) {
        add_modern(x, &headers);
    } else {
        add(x, &headers, HEADER_VERSION,
            s->negotiated && s->revision >= REVISION_2025_06_18 ? revision_name(s->revision)
                                                                : NULL);
        add(x, &headers, HEADER_SESSION, s->id);
    }
    return headers;
}

// A header that is sent twice has no defined meaning.
static bool repeated(const exchange *x, const char *name) {
    size_t count = 0;
    for (size_t i = 0; i < x->headers.count; i++) {
        count += slice_is_nocase(slice_of(x->headers.items[i].name), name);
    }
    return count > 1;
}

static header_agreement literal_agrees(const exchange *x, const char *name, const char *value) {
    const char *sent = headers_get(&x->headers, name);
    if (repeated(x, name) || (sent && !value)) {
        return HEADER_OPEN;
    }
    return sent && header_is_safe(slice_of(sent)) && slice_is(header_trim(slice_of(sent)), value)
               ? HEADER_AGREES
               : HEADER_DIFFERS;
}

static header_agreement value_agrees(const exchange *x, const char *name, const cJSON *value) {
    return repeated(x, name) ? HEADER_OPEN
                             : header_value_agrees(slice_of(headers_get(&x->headers, name)), value);
}

static header_agreement worse(header_agreement a, header_agreement b) {
    return a > b ? a : b; // NOLINT(clang-analyzer-optin.core.EnumCastOutOfRange): one of the two
}

static bool has_declared_type(const mirror *annotation, const cJSON *value) {
    const char *type = cJSON_IsString(value) ? "string"
                       : cJSON_IsBool(value) ? "boolean"
                                             : "integer";
    const cJSON *declared = json_get(annotation->property, "type");
    bool found = text_is(json_text(declared), type);
    JSON_EACH (each, declared) {
        found |= text_is(json_text(each), type);
    }
    return found && (cJSON_IsString(value) || cJSON_IsBool(value) || json_is_integer(value));
}

static header_agreement params_agree(const exchange *x) {
    listed *tool = survey_called_tool(x);
    mirrors all = tool ? survey_mirrors(x->session->survey, tool) : (mirrors){0};
    header_agreement agreement = HEADER_AGREES;
    size_t known = 0;
    for (size_t i = 0; i < all.count; i++) {
        const char *name = mirroring_header_name(x->memory, &all.items[i]);
        const cJSON *value = argument(x, &all.items[i]);
        bool typed = !value || cJSON_IsNull(value) || has_declared_type(&all.items[i], value);
        agreement = worse(agreement, typed ? value_agrees(x, name, value) : HEADER_OPEN);
        known += headers_get(&x->headers, name) != NULL;
    }
    size_t sent = 0;
    for (size_t i = 0; i < x->headers.count; i++) {
        sent +=
            slice_is_nocase(slice_part(slice_of(x->headers.items[i].name), 0, 10), "Mcp-Param-");
    }
    if (tool && tool->mirrors_unsound) {
        return HEADER_OPEN;
    }
    return worse(agreement, sent == known ? HEADER_AGREES : HEADER_OPEN);
}

header_agreement mirroring_agreement(const exchange *x) {
    header_agreement agreement =
        worse(literal_agrees(x, HEADER_VERSION, json_get_text(x->meta, META_VERSION)),
              literal_agrees(x, "Mcp-Method", x->method));
    const char *member = request_name_member(x->method);
    const cJSON *name = json_get(x->params, member);
    if (member) {
        agreement =
            worse(agreement, json_text(name) ? value_agrees(x, "Mcp-Name", name) : HEADER_OPEN);
    } else if (headers_get(&x->headers, "Mcp-Name")) {
        agreement = worse(agreement, HEADER_OPEN);
    }
    return worse(agreement, params_agree(x));
}
