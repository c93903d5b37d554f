// Mutation of HTTP headers. Credentials, Host and the headers that frame a body are left alone.
#include "campaign/mutate.h"
#include "client/mirroring.h"
#include "suite/probes/header_trials.h"
#include "suite/probes/probes.h"

#include <string.h>

static const header others[] = {
    {"Accept", NULL},
    {"Accept", "*/*"},
    {"Accept", "application/json"},
    {"Accept", "text/event-stream"},
    {"Accept", "application/json;q=a, text/event-stream;q=0"},
    {"Content-Type", NULL},
    {"Content-Type", "text/plain"},
    {"Content-Type", "APPLICATION/JSON; charset=utf-8"},
    {"Content-Type", "application/json; charset=utf-16"},
    {"Content-Type", "application/json; charset=example"},
    {"Content-Type", "application/json; charset"},
    {"Content-Encoding", "gzip"},
    {"Origin", "null"},
    {"Origin", "https://example.invalid"},
    {"Origin", "https://example.invalid:a"},
    {"Origin", "http://[2001:db8::1"},
    {"Last-Event-ID", "0"},
    {HEADER_SESSION, NULL},
    {HEADER_SESSION, "mcpassay-session"},
    {HEADER_VERSION, NULL},
    {HEADER_VERSION, "2099-01-01"},
    {HEADER_VERSION, "2025-03-26"},
    {"Mcp-Name", "mcpassay"},
    {"Mcp-Param-Mcpassay", "example"},
};

// What a header can carry of `text`, which may still be what no client may send.
static const char *sendable(const char *text) {
    constexpr int LONGEST = 70000;
    return strpbrk(text, "\r\n") || strlen(text) > LONGEST ? "" : text;
}

static const char *respelled(const mutator *m, const char *value) {
    const char *wrapped = header_wrapped(m->memory, slice_of(value));
    const char *digits = wrapped + strlen("=?base64?");
    switch (rng_below(m->dice, 12)) {
    case 0:
        return NULL;
    case 1:
        return text_starts(value, "=?") ? value : wrapped;
    case 2:
        return arena_format(m->memory, " \t%s ", value);
    case 3:
        return swap_case(m->memory, slice_of(value));
    case 4:
        return arena_format(m->memory, "=?BASE64?%s", digits);
    case 5:
        return arena_format(m->memory, "=?base64?%.*s?=", (int)strcspn(digits, "=?"), digits);
    case 6:
        return arena_format(m->memory, "=?base64?%s%s", one_in(m->dice, 2) ? "!" : "=", digits);
    case 7:
        return one_in(m->dice, 2) ? "=?base64?/w==?=" : "=?base64?=";
    case 8:
        return header_wrapped(m->memory, json_text_bytes(m->memory, odd_text(&m->values)));
    case 9:
        return odd_number(&m->values)->valuestring;
    default:
        return text_changed(&m->values, value);
    }
}

// The headers that mirror the body, as a conforming client would send them.
static header_list mirrored(const mutator *m, const move *one) {
    const cJSON *params = json_get(one->body, "params");
    header_list all = mirroring_headers(&(exchange){.session = (session *)m->era,
                                                    .memory = m->memory,
                                                    .method = move_method(one),
                                                    .params = params,
                                                    .meta = json_get(params, "_meta")});
    headers_remove(&all, "Accept");
    headers_remove(&all, "Content-Type");
    headers_remove(&all, HEADER_SESSION);
    return all;
}

static header any_change(const mutator *m, const move *one) {
    header_list standard = one_in(m->dice, 4) ? (header_list){0} : mirrored(m, one);
    if (!standard.count || (m->era->revision != REVISION_MODERN && one_in(m->dice, 2))) {
        header field = PICK(m->dice, others);
        field.value = one_in(m->dice, 4) ? odd_text(&m->values) : field.value;
        return field;
    }
    // The later ones, Mcp-Name and Mcp-Param-*, have more to get wrong.
    size_t back = rng_below(m->dice, 1 + rng_below(m->dice, standard.count + 1));
    header field = standard.items[standard.count - 1 - back % standard.count];
    if (one_in(m->dice, 10)) {
        field.name = swap_case(m->memory, slice_of(field.name));
    } else {
        field.value = respelled(m, field.value);
    }
    return field;
}

void mutate_headers(const mutator *m, move *one) {
    constexpr int MOST_CHANGES = 4;
    header field = any_change(m, one);
    field.value = field.value ? sendable(field.value) : NULL;
    if (one->headers.count >= MOST_CHANGES) {
        one->headers.count = 0;
    } else if (!one_in(m->dice, 8)) { // otherwise it may be sent twice
        headers_remove(&one->headers, field.name);
    }
    LIST_ADD(m->memory, one->headers, field);
}
