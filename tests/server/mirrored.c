// The HTTP headers that mirror the body of a modern request.
#include "codec/header_value.h"
#include "hook.h"
#include "http.h"
#include "offer.h"

#include <math.h>

static bool has_mirrors(call *self) {
    return self->http && call_is_modern(self) && duty(self, "headers");
}

static bool refuse_header(call *self, bool broken, const char *check) {
    return refuse_if(self, broken, check, HEADER_MISMATCH,
                     "A header is missing, malformed or differs from the body.");
}

static bool plain_header_agrees(call *self, const char *name, const char *value,
                                const char *missing, const char *differs) {
    if (!has_mirrors(self)) {
        return true;
    }
    const char *header = exchange_header(self->http, name);
    bool agrees = text_is(header, value) && header_is_safe(slice_of(header));
    return !refuse_header(self, !agrees, header ? differs : missing);
}

bool version_header_agrees(call *self, const char *version) {
    return !version || plain_header_agrees(self, "mcp-protocol-version", version,
                                           "version-header-missing", "version-header-differs");
}

bool method_header_agrees(call *self) {
    return plain_header_agrees(self, "mcp-method", self->method, "method-header-missing",
                               "method-header-differs");
}

// The value that a header stands for; NULL `data` if it is malformed.
static slice decode(call *self, const char *header, const char *kind) {
    slice raw = slice_of(header);
    if (!header_is_safe(raw)) {
        return duty(self, arena_format(self->memory, "%s-characters", kind)) ? (slice){0} : raw;
    }
    if (!slice_starts(raw, "=?base64?") ||
        !duty(self, arena_format(self->memory, "%s-base64", kind))) {
        return raw;
    }
    buffer decoded = {0};
    bool sound = header_value_decode(&decoded, raw) == HEADER_AGREES;
    slice value = buffer_finish(&decoded, self->memory);
    return sound ? value : (slice){0};
}

static bool mirrors_text(call *self, slice header, const char *text) {
    return header.data && slice_equal(header, json_text_bytes(self->memory, text));
}

bool name_header_agrees(call *self) {
    if (!self->target || !has_mirrors(self)) {
        return true;
    }
    const char *header = exchange_header(self->http, "mcp-name");
    if (!header) {
        return !refuse_header(self, true, "name-header-missing");
    }
    return !refuse_header(self, !mirrors_text(self, decode(self, header, "name"), self->target),
                          "name-header-differs");
}

static bool mirrors_value(call *self, slice header, const cJSON *value) {
    if (!cJSON_IsNumber(value)) {
        const char *text = cJSON_IsBool(value) ? json_print(self->memory, value) : json_text(value);
        return text && mirrors_text(self, header, text);
    }
    const cJSON *number = header.data ? json_read(self->memory, header) : NULL;
    return json_equal(number, value) &&
           (slice_is(header, value->valuestring) || duty(self, "compare-numbers"));
}

static bool parameter_agrees(call *self, const char *name, const cJSON *value) {
    const char *lower =
        arena_format(self->memory, "mcp-param-%s", arena_lower(self->memory, slice_of(name)));
    const char *header = exchange_header(self->http, lower);
    self->parameter = name;
    if (!header) {
        bool due = cJSON_IsString(value) || cJSON_IsNumber(value) || cJSON_IsBool(value) ||
                   !duty(self, value ? "excuse-null" : "excuse-absent");
        return !refuse_header(self, due, "param-header-missing");
    }
    bool unsafe = cJSON_IsNumber(value) && fabs(value->valuedouble) > JSON_MAX_SAFE_INTEGER;
    return !refuse_header(self, !mirrors_value(self, decode(self, header, "param"), value),
                          !value   ? "param-header-stray"
                          : unsafe ? "param-header-unsafe"
                                   : "param-header-differs");
}

bool parameter_headers_agree(call *self, const cJSON *schema, const cJSON *arguments) {
    if (!has_mirrors(self)) {
        return true;
    }
    JSON_EACH (property, json_get(schema, "properties")) {
        const char *name = json_get_text(property, "x-mcp-header");
        const cJSON *value = json_get(arguments, property->string);
        if ((name && !parameter_agrees(self, name, value)) ||
            !parameter_headers_agree(self, property, value)) {
            return false;
        }
    }
    return true;
}
