// From the text of a `>` step to a request.
#include "codec/header_value.h"
#include "suite/case.h"

#include <stdlib.h>
#include <string.h>

static const char escaped_bytes[] = "\"\\\n\r\t";
static const char escape_letters[] = "\"\\nrt";

static void write_escaped(buffer *out, slice bytes) {
    for (size_t i = 0; i < bytes.len; i++) {
        unsigned char c = (unsigned char)bytes.data[i];
        const char *known = c ? strchr(escaped_bytes, c) : NULL;
        if (known) {
            buffer_add(out, (slice){(char[]){'\\', escape_letters[known - escaped_bytes]}, 2});
        } else if (c < 0x20 || c > 0x7E || c == '$') {
            buffer_format(out, "\\x%02x", c);
        } else {
            buffer_byte(out, (char)c);
        }
    }
}

void case_quote(buffer *out, slice bytes) {
    buffer_byte(out, '"');
    write_escaped(out, bytes);
    buffer_byte(out, '"');
}

bool case_unquote(buffer *out, slice quoted) {
    if (quoted.len < 2 || quoted.data[0] != '"' || !slice_ends(quoted, "\"")) {
        return false;
    }
    buffer_text(out, "");
    for (slice rest = slice_part(quoted, 1, quoted.len - 2); rest.len;) {
        size_t used = 1;
        const char *letter =
            rest.len > 1 && rest.data[1] ? strchr(escape_letters, rest.data[1]) : NULL;
        if (rest.data[0] != '\\') {
            buffer_byte(out, rest.data[0]);
        } else if (letter) {
            buffer_byte(out, escaped_bytes[letter - escape_letters]);
            used = 2;
        } else if (slice_starts(rest, "\\x") && slice_hex(slice_from(rest, 2), 2) >= 0) {
            buffer_byte(out, (char)slice_hex(slice_from(rest, 2), 2));
            used = 4;
        } else {
            return false;
        }
        rest = slice_from(rest, used);
    }
    return true;
}

// In JSON a string goes in without its quotes, so that "${tool}" reads as it would be written.
static void write_value(buffer *out, arena *memory, const cJSON *value, expansion how) {
    slice json = slice_of(json_print(memory, value));
    json = cJSON_IsString(value) ? slice_part(json, 1, json.len - 2) : json;
    if (how == EXPAND_RAW) {
        write_escaped(out, json);
    } else if (how == EXPAND_JSON || !cJSON_IsString(value)) {
        buffer_add(out, json);
    } else {
        buffer_text(out,
                    how == EXPAND_HEADER ? header_value_of(memory, value) : value->valuestring);
    }
}

const char *case_expand(arena *memory, const char *text, expansion how, case_lookup *lookup,
                        void *context, const char **missing) {
    buffer out = {0};
    for (const char *start; (start = strstr(text, "${")) && strchr(start, '}');) {
        buffer_add(&out, (slice){text, (size_t)(start - text)});
        text = strchr(start, '}') + 1;
        const char *name = arena_text(memory, (slice){start + 2, (size_t)(text - start) - 3});
        const cJSON *value = lookup(context, name);
        if (!value) {
            buffer_free(&out);
            *missing = name;
            return NULL;
        }
        write_value(&out, memory, value, how);
    }
    buffer_text(&out, text);
    return buffer_finish(&out, memory).data;
}

typedef struct {
    arena *memory;
    case_lookup *lookup;
    void *context;
    const char *error;
} builder;

static const char *expand(builder *b, slice text, expansion how) {
    const char *missing = NULL;
    const char *expanded =
        case_expand(b->memory, arena_text(b->memory, text), how, b->lookup, b->context, &missing);
    if (missing && !b->error) {
        b->error = arena_format(b->memory, "the server offers nothing for ${%s}", missing);
    }
    return expanded ? expanded : "";
}

static cJSON *expand_json(builder *b, slice text) {
    cJSON *value =
        text.len ? json_parse(b->memory, slice_of(expand(b, text, EXPAND_JSON))).value : NULL;
    if (text.len && !value && !b->error) {
        b->error =
            "its JSON is broken once the variables are filled in; a string needs quotes around it";
    }
    return value;
}

static slice expand_quoted(builder *b, slice text) {
    buffer bytes = {0};
    case_unquote(&bytes, slice_of(expand(b, text, EXPAND_RAW)));
    return buffer_finish(&bytes, b->memory);
}

static void modify_body(builder *b, request *r, const char *keyword, slice rest) {
    if (text_is(keyword, "id")) {
        json_set(b->memory, r->body, "id", expand_json(b, rest));
        return;
    }
    const char *name = arena_text(b->memory, slice_word(&rest));
    if (text_among(keyword, "meta no-meta")) {
        // The protocol's own keys go by their short names.
        bool reserved = text_among(name, "protocolVersion clientCapabilities clientInfo logLevel");
        request_meta(r, reserved ? arena_format(b->memory, META_PREFIX "%s", name) : name,
                     expand_json(b, rest));
    } else if (text_is(keyword, "pad")) {
        size_t len = strtoul(rest.data, NULL, 10);
        json_set_at(b->memory, r->body, name,
                    json_string(b->memory, memset(arena_alloc(b->memory, len + 1), 'x', len)));
    } else {
        json_set_at(b->memory, r->body, name, expand_json(b, rest));
    }
}

static void modify(builder *b, request *r, const clause *modifier) {
    const char *keyword = modifier->keyword;
    slice rest = slice_of(modifier->rest);
    r->held |= text_is(keyword, "held");
    r->invalid |= text_is(keyword, "invalid");
    r->anonymous |= text_is(keyword, "anonymous");
    if (text_is(keyword, "pieces")) {
        r->pieces = strtoul(modifier->rest, NULL, 10);
    } else if (text_is(keyword, "no-header")) {
        request_header(r, modifier->rest, NULL);
    } else if (text_is(keyword, "header")) {
        header field = header_parse(b->memory, rest);
        slice value = slice_of(field.value);
        request_header(r, field.name,
                       slice_starts(value, "\"") ? expand_quoted(b, value).data
                                                 : expand(b, value, EXPAND_HEADER));
    } else if (r->body && rest.len) {
        modify_body(b, r, keyword, rest);
    }
}

const char *case_build_request(session *on, arena *memory, const step *send, case_lookup *lookup,
                               void *context, request *built) {
    builder b = {memory, lookup, context, NULL};
    const char *what = send->clauses.items[0].keyword;
    slice rest = slice_of(send->clauses.items[0].rest);
    if (text_is(what, "raw")) {
        *built = (request){.memory = memory, .raw = expand_quoted(&b, rest)};
    } else if (text_is(what, "json")) {
        *built = (request){.memory = memory, .body = expand_json(&b, rest)};
    } else if (text_among(what, "GET DELETE OPTIONS PUT PATCH")) {
        *built = request_bare(memory, what);
    } else if (text_is(what, "notify")) {
        const char *method = expand(&b, slice_word(&rest), EXPAND_PLAIN);
        *built = request_notification(memory, method, expand_json(&b, rest));
    } else {
        const char *method = expand(&b, slice_of(what), EXPAND_PLAIN);
        *built = request_new(on, memory, method, expand_json(&b, rest));
    }
    for (size_t i = 1; i < send->clauses.count; i++) {
        modify(&b, built, &send->clauses.items[i]);
    }
    return b.error;
}
