// Mutation of bytes and framing. It works on whole tokens and never cuts into a string, which
// could turn a reserved address into a real one.
#include "campaign/mutate.h"

#include <ctype.h>

#define BYTES(literal) {literal, sizeof(literal) - 1}

// clang-format off
static const slice between_tokens[] = {
    BYTES("{"), BYTES("}"), BYTES("["), BYTES("]"), BYTES(","), BYTES(":"), BYTES("\n"), BYTES("\r"),
    BYTES("\r\n"), BYTES("\t"), BYTES(" "), BYTES("\0"), BYTES("\x0c"), BYTES("\xff"), BYTES("\xEF\xBB\xBF"),
    BYTES("/**/"), BYTES("null"), BYTES("-"), BYTES("0"),
};
static const slice in_strings[] = {
    BYTES("\xff"), BYTES("\x80"), BYTES("\xc3"), BYTES("\xe4\xb8"), BYTES("\xf0\x9f"), BYTES("\xc1\x81"),
    BYTES("\xed\xa0\x80"), BYTES("\0"), BYTES("\t"), BYTES("\\u"), BYTES("\\u12"), BYTES("\\uZZZZ"),
    BYTES("\\q"), BYTES("\\ud800\\u0041"), BYTES("\\u0020"), BYTES("\\"),
};
static const slice as_values[] = {
    BYTES("NaN"), BYTES("Infinity"), BYTES("-Infinity"), BYTES("undefined"), BYTES("True"), BYTES("nul"),
    BYTES("01"), BYTES("+1"), BYTES("1."), BYTES(".5"), BYTES("1e"), BYTES("-"), BYTES("0x10"), BYTES(""),
    BYTES("1e99999999999"),
};
// clang-format on

size_t token_length(slice rest) {
    size_t len = 1;
    if (rest.data[0] == '"') {
        while (len < rest.len && rest.data[len] != '"') {
            len += rest.data[len] == '\\' ? 2 : 1;
        }
        return len < rest.len ? len + 1 : rest.len;
    }
    while (isalnum((unsigned char)rest.data[0]) && len < rest.len &&
           isalnum((unsigned char)rest.data[len])) {
        len++;
    }
    return len;
}

typedef struct {
    slice before, token, after;
} cut;

typedef enum { ANY_TOKEN, A_STRING, A_NAME, A_SCALAR } token_kind;

static cut cut_at_token(const mutator *m, slice text, token_kind wanted) {
    cut chosen = {text, {0}, {0}};
    size_t seen = 0;
    for (size_t at = 0, len = 0; at < text.len; at += len) {
        len = token_length(slice_from(text, at));
        cut here = {slice_part(text, 0, at), slice_part(text, at, len), slice_from(text, at + len)};
        bool name = slice_starts(here.after, ":");
        bool string = text.data[at] == '"';
        bool fits = wanted == A_STRING ? string
                    : wanted == A_NAME ? name
                    : wanted == A_SCALAR
                        ? !name && (string || isalnum((unsigned char)text.data[at]))
                        : true;
        chosen = fits && one_in(m->dice, ++seen) ? here : chosen;
    }
    return chosen;
}

static slice joined(const mutator *m, slice a, slice b, slice c, slice d) {
    buffer out = {0};
    buffer_text(&out, "");
    buffer_add(&out, a);
    buffer_add(&out, b);
    buffer_add(&out, c);
    buffer_add(&out, d);
    return buffer_finish(&out, m->memory);
}

static slice deep_value(const mutator *m) {
    static const size_t depths[] = {200, 200, 600, 1100, 1100, 5000, 20000, 100000};
    size_t depth = depths[rng_below(m->dice, one_in(m->dice, 8) ? COUNT(depths) : 5)];
    bool arrays = one_in(m->dice, 2);
    return joined(m, slice_of(text_repeated(m->memory, arrays ? "[" : "{\"a\":", depth)),
                  slice_of("1"), slice_of(text_repeated(m->memory, arrays ? "]" : "}", depth)),
                  (slice){0});
}

static slice with_repeated_name(const mutator *m, slice text) {
    cut at = cut_at_token(m, text, A_NAME);
    const char *first = arena_format(m->memory, "%.*s:%s,", SLICE_ARG(at.token),
                                     json_print(m->memory, odd_value(&m->values)));
    return joined(m, at.before, slice_of(first), at.token, at.after);
}

static slice reframed(const mutator *m, slice text) {
    static const char *const around[][2] = {{"", "\r"},       {"\xEF\xBB\xBF", ""},
                                            {"\n\n", ""},     {" \t", " \t"},
                                            {"", "}"},        {"", ","},
                                            {"data: ", ""},   {"[", ""},
                                            {"", " example"}, {"Content-Length: 2\r\n\r\n", ""}};
    static const char *const alone[] = {"", " ", "\r", "{", "\"", "example"};
    size_t choice = rng_below(m->dice, COUNT(around) + 2);
    return choice < COUNT(around)    ? joined(m, slice_of(around[choice][0]), text,
                                              slice_of(around[choice][1]), (slice){0})
           : choice == COUNT(around) ? joined(m, text, text, (slice){0}, (slice){0})
                                     : slice_of(PICK(m->dice, alone));
}

static slice damaged(const mutator *m, slice text) {
    const slice nothing = {0};
    size_t choice = rng_below(m->dice, 16);
    if (choice < 4) {
        return choice < 2 ? with_repeated_name(m, text) : reframed(m, text);
    }
    if (choice < 7) {
        cut at = cut_at_token(m, text, A_SCALAR);
        return joined(m, at.before, choice == 4 ? deep_value(m) : PICK(m->dice, as_values),
                      at.after, nothing);
    }
    if (choice < 10) {
        cut at = cut_at_token(m, text, A_STRING);
        size_t end = at.before.len + at.token.len - (at.token.len > 0);
        return joined(m, slice_part(text, 0, end), PICK(m->dice, in_strings), slice_from(text, end),
                      nothing);
    }
    cut at = cut_at_token(m, text, ANY_TOKEN);
    return choice < 12   ? joined(m, at.before, nothing, nothing, nothing)
           : choice < 13 ? joined(m, at.before, at.after, nothing, nothing)
                         : joined(m, at.before, PICK(m->dice, between_tokens), at.token, at.after);
}

void mutate_bytes(const mutator *m, move *one) {
    if (m->era->channel == CHANNEL_STDIO && one_in(m->dice, 400)) { // each piece costs a wait
        one->pieces = 2 + rng_below(m->dice, 2);
        return;
    }
    if (json_get(one->body, "id")) { // an unusual one might be a valid request's too
        json_set(m->memory, one->body, "id",
                 json_build(m->memory, "%z", FIRST_PLAIN_ID + rng_below(m->dice, 100)));
    }
    const char *method = method_known(move_method(one));
    // No standard header can be derived from bytes that do not parse.
    if (method && m->era->channel == CHANNEL_HTTP && m->era->revision == REVISION_MODERN &&
        !headers_get(&one->headers, "Mcp-Method")) {
        LIST_ADD(m->memory, one->headers, (header){"Mcp-Method", method});
    }
    one->raw = damaged(m, slice_of(json_print(m->memory, one->body)));
    one->body = NULL;
    one->borrowings.count = 0;
}
