// The conditions of a `<` step.
#include "suite/case.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    arena *memory;
    slice rest;
    const exchange *x;
    const char *error;
} reader;

static const char *argument(reader *r, const char *what) {
    slice word = slice_word(&r->rest);
    if (!word.len) {
        r->error = arena_format(r->memory, "expected %s", what);
    }
    return arena_text(r->memory, word);
}

// A JSON value, if one comes next. Conditions are words, so nothing else starts like one.
static const cJSON *optional_value(reader *r) {
    json_document document = json_parse(r->memory, r->rest);
    if (document.value) {
        bool more = json_flawed(&document, JSON_TRAILING);
        r->rest = slice_from(r->rest, more ? document.flaw_at[JSON_TRAILING] : r->rest.len);
    }
    return document.value;
}

static bool status_is(reader *r) {
    const char *pattern = argument(r, "a status, such as 400 or 4xx");
    const char *status = arena_format(r->memory, "%03d", r->x->status);
    if (strlen(pattern) != 3 || strspn(pattern, "0123456789x") != 3) {
        r->error = "expected a status, such as 400 or 4xx";
        return false;
    }
    bool same = true;
    for (size_t i = 0; i < 3; i++) {
        same &= pattern[i] == 'x' || pattern[i] == status[i];
    }
    // Without a status of its own the condition falls away, so one case serves every transport.
    const session *s = r->x->session;
    return same || !s || s->channel == CHANNEL_STDIO ||
           (s->channel == CHANNEL_SSE && r->x->status < 300 && r->x->kind != SENT_BARE);
}

static bool value_is(reader *r, const cJSON *actual) {
    const cJSON *wanted = optional_value(r);
    return wanted ? json_equal(wanted, actual) : actual != NULL;
}

static bool has_argument(reader *r, const char *word, bool *held) {
    const exchange *x = r->x;
    if (text_is(word, "status")) {
        *held = status_is(r);
    } else if (text_is(word, "error")) {
        const cJSON *code = optional_value(r);
        *held = x->error && (!code || json_equal(code, json_get(x->error, "code")));
    } else if (text_is(word, "has")) {
        *held = value_is(r, json_at(x->response, argument(r, "a JSON pointer")));
    } else if (text_is(word, "header")) {
        const char *value = exchange_header(x, argument(r, "a header name"));
        *held = value_is(r, value ? json_string(r->memory, value) : NULL);
    } else if (text_is(word, "answers")) {
        *held = value_is(r, json_build(r->memory, "%z", x->answers));
    } else if (text_is(word, "event")) {
        *held = slice_contains(x->body, argument(r, "a text at the start of the event stream"));
    } else if (text_is(word, "notified")) {
        *held = exchange_count(x, argument(r, "the method of a notification")) > 0;
    } else {
        return false;
    }
    return true;
}

static bool next_condition(reader *r) {
    const exchange *x = r->x;
    bool negated = false;
    slice word = slice_word(&r->rest);
    for (; slice_is_nocase(word, "not"); word = slice_word(&r->rest)) {
        negated = !negated;
    }
    const struct {
        const char *name;
        bool held;
    } plain[] = {
        {"result", x->result != NULL},
        {"success", exchange_succeeded(x)},
        {"input-required", exchange_needs_input(x)},
        {"refused", exchange_refused(x)},
        {"answered", x->outcome == OUTCOME_ANSWERED || x->outcome == OUTCOME_ENDED},
        {"bare", x->status && !x->answers && x->outcome == OUTCOME_ENDED},
        {"stream", x->streamed && x->status == 200},
        {"silence", x->outcome == OUTCOME_SILENT},
        {"dropped", x->outcome == OUTCOME_DROPPED},
    };
    for (size_t i = 0; i < COUNT(plain); i++) {
        if (slice_is_nocase(word, plain[i].name)) {
            return plain[i].held != negated;
        }
    }
    const char *name = arena_lower(r->memory, word);
    bool held = false;
    if (!has_argument(r, name, &held)) {
        r->error = word.len ? arena_format(r->memory, "`%.40s` is not a condition", name)
                            : "expected a condition, such as `result`";
    }
    return held != negated;
}

bool case_conditions_hold(arena *memory, const char *conditions, const exchange *x,
                          const char **error) {
    static const exchange nothing;
    reader r = {memory, slice_trim(slice_of(conditions)), x ? x : &nothing, NULL};
    bool held = true;
    do {
        held &= next_condition(&r);
    } while (r.rest.len && !r.error);
    *error = r.error;
    return held && !r.error;
}
