// The conditions and templates of faults.
#include "fault.h"
#include "http.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

exchange *moment_http(const moment *now) {
    return now->http ? now->http : now->call ? now->call->http : NULL;
}

arena *moment_memory(const moment *now) {
    return now->call ? now->call->memory : now->http ? now->http->memory : now->server->memory;
}

// `/POINTER` is in the message, `>/POINTER` in the request, and `@NAME` a header of the request.
static const cJSON *look_up(const moment *now, const char *place) {
    const exchange *http = moment_http(now);
    if (*place == '@') {
        return http ? json_get(http->headers, place + 1) : NULL;
    }
    if (*place == '>') {
        return now->call ? json_at(now->call->message, place + 1) : NULL;
    }
    return json_at(now->message, place);
}

static void expand_variable(buffer *out, const moment *now, const char *name) {
    const exchange *http = moment_http(now);
    if (text_is(name, "origin")) {
        buffer_text(out, now->server->origin);
    } else if (text_is(name, "pid")) {
        buffer_format(out, "%d", getpid());
    } else if (text_is(name, "count")) {
        buffer_format(out, "%zu", now->server->received);
    } else if (text_is(name, "connection")) {
        buffer_format(out, "%zu", http ? http->connection_number : 0);
    } else if (text_is(name, "revision")) {
        buffer_text(out, now->call ? revision_name(now->call->revision) : "");
    } else if (*name == '@') {
        buffer_text(out, json_text(look_up(now, name)));
    } else {
        json_write(out, look_up(now, name));
    }
}

void fault_expand(buffer *out, const moment *now, const char *pattern) {
    buffer_text(out, "");
    for (slice rest = slice_of(pattern); rest.len;) {
        if (slice_starts(rest, "$(")) {
            buffer name = {0};
            buffer_add(&name, slice_from(slice_next(&rest, ')'), 2));
            expand_variable(out, now, name.data);
            buffer_free(&name);
        } else {
            buffer_byte(out, (char)(*rest.data == '\'' ? '"' : *rest.data));
            rest = slice_from(rest, 1);
        }
    }
}

// PLACE, PLACE=TEXT, PLACE^PART or PLACE:TYPE.
static bool value_holds(const moment *now, char *word) {
    char *sign = word + strcspn(word, "=^:");
    char test = *sign;
    *sign = '\0';
    const cJSON *value = look_up(now, word);
    if (!value || !test) {
        return value != NULL;
    }
    return test == '='
               ? text_is(cJSON_IsBool(value) ? (cJSON_IsTrue(value) ? "true" : "false")
                                             : value->valuestring,
                         sign + 1)
               : slice_contains(slice_of(test == ':' ? json_kind(value) : value->valuestring),
                                sign + 1);
}

static bool is_outgoing(const moment *now) {
    return now->at >= AT_MESSAGE;
}

static bool names_message(const moment *now, const char *word) {
    const cJSON *message = is_outgoing(now) ? now->message : NULL;
    const char *method = json_get_text(message, "method");
    const cJSON *code = json_at(message, "/error/code");
    bool interim = text_is(json_text(json_at(message, "/result/resultType")), "input_required");
    if (method) {
        return text_is(word, json_get(message, "id") ? "request" : "notification") ||
               text_is(word,
                       method +
                           (text_starts(method, "notifications/") ? strlen("notifications/") : 0));
    }
    if (json_get(message, "result")) {
        return text_among(word, "response result") ||
               text_is(word, interim ? "interim" : "complete");
    }
    return json_get(message, "error") &&
           (text_among(word, "response error") || (code && text_is(word, code->valuestring)));
}

static bool names_call(const call *self, const char *word) {
    return self && (text_is(word, self->method) || text_is(word, self->target) ||
                    text_is(word, self->refusal) || text_is(word, self->parameter) ||
                    text_is(word, revision_name(self->revision)) ||
                    text_is(word, call_is_modern(self) ? "modern" : "legacy") ||
                    text_is(word, self->expects_answer ? "two-way" : "one-way"));
}

static bool names_exchange(const moment *now, const char *word) {
    const exchange *http = moment_http(now);
    if (!http) {
        return false;
    }
    if (text_starts(word, "path:")) {
        return slice_contains(slice_of(http->path), word + strlen("path:"));
    }
    return text_is(word, http->verb) || text_is(word, http->refusal) ||
           (now->status && strtol(word, NULL, 10) == now->status) ||
           (http->streaming && text_is(word, "stream")) ||
           (!http->connection && text_is(word, "gone"));
}

static bool other_call_waits(const moment *now, const char *method) {
    const call *other = NULL;
    TAILQ_FOREACH(other, &now->server->calls, link) {
        if (other != now->call && text_is(other->method, method)) {
            return true;
        }
    }
    return false;
}

static bool word_holds(const moment *now, char *word) {
    slice bytes = now->bytes           ? buffer_slice(now->bytes)
                  : now->at == AT_HTTP ? now->http->body
                                       : (slice){0};
    const char *operand = strchr(word, ':') ? strchr(word, ':') + 1 : "";
    if (*word && strchr("/>@", *word)) {
        return value_holds(now, word);
    }
    if (*word == '^') {
        return slice_contains(bytes, word + 1);
    }
    if (text_starts(word, "longer:")) {
        return bytes.len > strtoul(operand, NULL, 10);
    }
    if (text_starts(word, "after:")) {
        const bool *mark = table_get(&now->server->fault_marks, slice_of(operand));
        return mark && *mark;
    }
    if (text_starts(word, "during:")) {
        return other_call_waits(now, operand);
    }
    return text_is(word, now->label) ||
           text_is(word, now->server->received > 1 ? "used" : "fresh") ||
           names_message(now, word) || names_call(now->call, word) || names_exchange(now, word);
}

static bool any_holds(const moment *now, slice choices) {
    bool holds = false;
    while (choices.len && !holds) {
        buffer pattern = {0};
        buffer word = {0};
        buffer_add(&pattern, slice_next(&choices, '|'));
        fault_expand(&word, now, pattern.data);
        holds = word_holds(now, word.data);
        buffer_free(&pattern);
        buffer_free(&word);
    }
    return holds;
}

bool fault_applies(const moment *now, const char *when) {
    for (slice rest = slice_trim(slice_of(when)); rest.len;) {
        slice term = slice_word(&rest);
        bool negated = slice_starts(term, "!");
        if (any_holds(now, slice_from(term, negated)) == negated) {
            return false;
        }
    }
    return true;
}
