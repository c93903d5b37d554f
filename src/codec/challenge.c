#include "codec/challenge.h"

#include "base/table.h"
#include "codec/field.h"
#include "codec/uri.h"

typedef struct {
    arena *memory;
    slice rest;
    challenges found;
    table names; // of the last challenge's parameters
} parser;

static bool at_element_end(slice rest) {
    field_blanks(&rest);
    return !rest.len || slice_starts(rest, ",");
}

static const char *take_token68(parser *in) {
    size_t len = uri_span(in->rest, URI_UNRESERVED "+/");
    slice after = slice_from(in->rest, len);
    while (field_mark(&after, '=')) {
    }
    slice token = slice_part(in->rest, 0, in->rest.len - after.len);
    if (!len || slice_contains(token, "%") || !at_element_end(after)) {
        return NULL;
    }
    in->rest = after;
    return arena_text(in->memory, token);
}

static const char *unquote(arena *memory, slice value) {
    char *text = arena_text(memory, value);
    if (slice_starts(value, "\"")) {
        char *end = text;
        for (size_t at = 1; at + 1 < value.len; at++) {
            at += value.data[at] == '\\';
            *end++ = value.data[at];
        }
        *end = '\0';
    }
    return text;
}

static const char *take_value(parser *in) {
    slice after = in->rest;
    slice value = field_value(&after);
    if (value.len && (slice_starts(value, "\"") || at_element_end(after))) {
        in->rest = after;
        return unquote(in->memory, value);
    }
    in->found.well_formed = false;
    value = (slice){in->rest.data, 0};
    for (; in->rest.len && in->rest.data[0] != ',' && in->rest.data[0] != ' '; value.len++) {
        in->rest = slice_from(in->rest, 1);
    }
    return arena_text(in->memory, value);
}

static void add_parameter(parser *in, slice name, bool allowed) {
    field_blanks(&in->rest);
    const char *value = take_value(in);
    challenge *last = in->found.count ? &in->found.items[in->found.count - 1] : NULL;
    in->found.well_formed &= last && !last->token68 && allowed;
    if (!last) {
        return;
    }
    const char *lower = arena_lower(in->memory, name);
    if (table_put(&in->names, in->memory, slice_of(lower), lower)) {
        in->found.repeated = lower;
    }
    LIST_ADD(in->memory, last->parameters, (challenge_parameter){lower, value});
}

challenges challenges_parse(arena *memory, slice header) {
    parser in = {.memory = memory, .rest = header, .found.well_formed = true};
    bool takes_parameters = false; // only after a scheme and a space
    while (field_blanks(&in.rest), in.rest.len) {
        if (field_mark(&in.rest, ',')) {
            continue;
        }
        slice name = field_token(&in.rest);
        bool spaced = field_blanks(&in.rest);
        if (!name.len) {
            in.found.well_formed = false;
            slice_next(&in.rest, ',');
        } else if (field_mark(&in.rest, '=')) {
            add_parameter(&in, name, takes_parameters);
            in.found.well_formed &= at_element_end(in.rest);
        } else {
            challenge next = {.scheme = arena_text(memory, name)};
            next.token68 = spaced ? take_token68(&in) : NULL;
            LIST_ADD(memory, in.found, next);
            in.names = (table){0};
            takes_parameters = spaced;
            // What follows a scheme without a comma is its first parameter.
            slice ahead = in.rest;
            field_token(&ahead);
            field_blanks(&ahead);
            in.found.well_formed &= at_element_end(in.rest) || slice_starts(ahead, "=");
        }
    }
    in.found.well_formed &= in.found.count > 0;
    return in.found;
}

const challenge *challenges_find(const challenges *all, const char *scheme) {
    for (size_t i = 0; i < all->count; i++) {
        if (slice_is_nocase(slice_of(all->items[i].scheme), scheme)) {
            return &all->items[i];
        }
    }
    return NULL;
}

const char *challenge_get(const challenge *offer, const char *name) {
    for (size_t i = 0; offer && i < offer->parameters.count; i++) {
        if (text_is(offer->parameters.items[i].name, name)) {
            return offer->parameters.items[i].value;
        }
    }
    return NULL;
}
