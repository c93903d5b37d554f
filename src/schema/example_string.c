#include "codec/utf8.h"
#include "schema/example.h"
#include "schema/pattern.h"

#include <string.h>

constexpr int PATTERN_GUESSES = 6;
constexpr int LONGEST_BOUNDARY = 4096;

typedef struct {
    const scalar_request *request;
    const string_hint *hint;
    size_t least, most;
    size_t variant;
} wish;

// The text, if it is inert and meets the lengths and the patterns.
static const char *acceptable(const wish *w, const char *text) {
    size_t length = text ? utf8_length(text) : 0;
    if (!text || length < w->least || length > w->most) {
        return NULL;
    }
    PART_EACH (part, w->request->parts) {
        const char *pattern = json_text(node_get(part, KW_PATTERN));
        if (pattern && pattern_search(w->request->doc, pattern, text, NULL) != PATTERN_MATCHES) {
            return NULL;
        }
    }
    return is_inert(text) ? text : NULL;
}

static const char *authors_own(const wish *w) {
    if (w->variant || (w->hint && w->hint->kind != HINT_PLAIN)) {
        return NULL;
    }
    const char *text = NULL;
    JSON_EACH (example, parts_get(w->request->parts, KW_EXAMPLES)) {
        text = text ? text : acceptable(w, json_text(example));
    }
    const char *usual = json_text(parts_get(w->request->parts, KW_DEFAULT));
    return text ? text : acceptable(w, usual && *usual ? usual : NULL);
}

// The variant, and any padding up to the least length, go where the sample has its #.
static const char *from_sample(const wish *w, const char *sample) {
    const char *mark = strchr(sample, '#');
    if (!mark) {
        return w->variant ? NULL : acceptable(w, sample);
    }
    buffer text = {0};
    buffer_add(&text, (slice){sample, (size_t)(mark - sample)});
    if (w->variant) {
        buffer_format(&text, "%zu", w->variant);
    }
    for (size_t len = text.len + strlen(mark + 1); len < w->least; len++) {
        buffer_byte(&text, 'a');
    }
    buffer_text(&text, mark + 1);
    return acceptable(w, buffer_finish(&text, w->request->doc->memory).data);
}

// Dates and UUIDs vary in their last digits; a date becomes one of the 28 that every month has.
static const char *from_hint(const wish *w, const string_hint *hint) {
    arena *memory = w->request->doc->memory;
    if (w->variant && text_starts(hint->sample, "2025-01-15")) {
        return acceptable(w, arena_format(memory, "2025-%02zu-%02zu%s", 2 + w->variant / 28 % 11,
                                          1 + w->variant % 28, hint->sample + 10));
    }
    if (w->variant && text_starts(hint->formats, "uuid")) {
        return acceptable(w, arena_format(memory, "%.24s%012zu", hint->sample, w->variant + 1));
    }
    return from_sample(w, hint->sample);
}

// Letters that count the variant, for lengths too short for a word.
static const char *letters(const wish *w) {
    size_t length = w->most < 3 ? w->most : w->least > 3 ? w->least : 3;
    char *text = arena_alloc(w->request->doc->memory, length + 1);
    for (size_t i = 0, rest = w->variant; i < length; i++, rest /= 26) {
        text[i] = (char)('a' + rest % 26);
    }
    return acceptable(w, text);
}

static const char *from_patterns(const wish *w, rng *dice) {
    rng own = {w->variant};
    for (size_t guess = 0; guess < PATTERN_GUESSES; guess++) {
        rng *chosen = dice && !guess ? dice : guess || w->variant ? &own : NULL;
        PART_EACH (part, w->request->parts) {
            const char *pattern = json_text(node_get(part, KW_PATTERN));
            const char *text =
                pattern ? acceptable(w, pattern_example(w->request->doc, pattern, w->least, chosen))
                        : NULL;
            if (text) {
                return text;
            }
        }
    }
    return NULL;
}

// Several patterns often speak of different parts of a text: its start, its middle and its end.
static const char *from_joined_patterns(const wish *w) {
    document *doc = w->request->doc;
    const char *places[] = {"", "", ""};
    PART_EACH (part, w->request->parts) {
        const char *pattern = json_text(node_get(part, KW_PATTERN));
        const char *text = pattern ? pattern_example(doc, pattern, 0, NULL) : NULL;
        if (text && document_spend(doc, strlen(text))) {
            size_t place = *pattern == '^' ? 0 : 1 + slice_ends(slice_of(pattern), "$");
            places[place] = arena_format(doc->memory, "%s%s", places[place], text);
        }
    }
    return acceptable(w, arena_format(doc->memory, "%s%s%s", places[0], places[1], places[2]));
}

static const char *from_any_sample(const wish *w) {
    static const char *const others[] = {
        "/example#",     "https://example#.test",    "user#@example.test",
        "example#.test", "http://example.invalid/#", "example/example#"};
    const char *text = NULL;
    for (size_t i = 0; !text && hint_at(i); i++) {
        text = from_hint(w, hint_at(i));
    }
    for (size_t i = 0; !text && i < COUNT(others); i++) {
        text = from_sample(w, others[i]);
    }
    return text;
}

static const char *boundary_text(const wish *w, rng *dice) {
    static const char *const alphabets[] = {"abcxyz", "ABZ019", "a b_-",
                                            "a\xC3\xA9\xE4\xB8\xAD\xF0\x9F\x99\x82"};
    size_t lengths[] = {w->least, w->most <= LONGEST_BOUNDARY ? w->most : w->least + 200,
                        w->least + rng_below(dice, 12)};
    slice alphabet = slice_of(alphabets[rng_below(dice, COUNT(alphabets))]);
    buffer text = {0};
    for (size_t left = lengths[rng_below(dice, COUNT(lengths))]; left; left--) {
        slice from = slice_from(alphabet, rng_below(dice, alphabet.len));
        size_t size = utf8_decode(from, NULL);
        buffer_add(&text, size ? slice_part(from, 0, size) : slice_of("a"));
    }
    return acceptable(w, buffer_finish(&text, w->request->doc->memory).data);
}

// A format is kept, since servers enforce it; an address or a command is never loose letters.
static const char *varied(wish *w, rng *dice) {
    bool keep_form =
        w->hint && (w->hint->kind != HINT_PLAIN || parts_get(w->request->parts, KW_FORMAT));
    if (keep_form || rng_below(dice, 4) == 0) {
        w->variant += rng_below(dice, 2) * rng_below(dice, 10);
        return NULL;
    }
    return parts_get(w->request->parts, KW_PATTERN) ? from_patterns(w, dice)
                                                    : boundary_text(w, dice);
}

static const char *hinted(const wish *w) {
    const char *text = from_hint(w, w->hint);
    const string_hint *next = hint_at((size_t)(w->hint - hint_at(0)) + 1);
    if (!text && next && !*next->formats && !*next->words) {
        text = from_hint(w, next);
    }
    if (text || !(w->hint->kind == HINT_ADDRESS || parts_get(w->request->parts, KW_FORMAT))) {
        return text;
    }
    wish plain = *w;
    plain.variant = 0;
    text = from_hint(&plain, w->hint);
    return text || w->hint->kind != HINT_ADDRESS ? text : from_sample(w, "a#.test");
}

cJSON *example_string(const scalar_request *request) {
    wish w = {request, hint_for(request->parts, request->name),
              parts_least(request->parts, KW_MIN_LENGTH), parts_most(request->parts, KW_MAX_LENGTH),
              request->variant};
    if (w.least > w.most || w.least > LONGEST_EXAMPLE_TEXT ||
        !document_spend(request->doc, w.least / 8)) {
        return NULL;
    }
    const char *text = request->dice ? varied(&w, request->dice) : NULL;
    text = text ? text : authors_own(&w);
    text = text || !w.hint ? text : hinted(&w);
    text = text ? text : from_sample(&w, "example#");
    text = text ? text : letters(&w);
    text = text ? text : from_patterns(&w, NULL);
    text = text ? text : from_any_sample(&w);
    text = text ? text : from_joined_patterns(&w);
    return text ? json_string(request->memory, text) : NULL;
}
