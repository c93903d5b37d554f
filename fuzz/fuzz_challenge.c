// A well-formed WWW-Authenticate header that is written out again reads the same.
#include "harness.h"

#include "codec/challenge.h"
#include "codec/header_value.h"

static void write_challenge(buffer *out, const challenge *offer) {
    REQUIRE(header_is_token(slice_of(offer->scheme)));
    buffer_format(out, "%s%s%s", offer->scheme, offer->token68 ? " " : "",
                  offer->token68 ? offer->token68 : "");
    for (size_t i = 0; i < offer->parameters.count; i++) {
        const challenge_parameter *parameter = &offer->parameters.items[i];
        REQUIRE(challenge_get(offer, parameter->name));
        buffer_format(out, "%s %s=\"", i ? "," : "", parameter->name);
        for (const char *at = parameter->value; *at; at++) {
            buffer_format(out, "%s%c", *at == '"' || *at == '\\' ? "\\" : "", *at);
        }
        buffer_byte(out, '"');
    }
}

static slice written(arena *memory, const challenges *all) {
    buffer out = {0};
    for (size_t i = 0; i < all->count; i++) {
        buffer_text(&out, i ? ", " : "");
        write_challenge(&out, &all->items[i]);
    }
    return buffer_finish(&out, memory);
}

void fuzz_one(arena *memory, slice input, rng *dice) {
    challenges first = challenges_parse(memory, input);
    REQUIRE(!first.count ||
            challenges_find(&first, first.items[rng_below(dice, first.count)].scheme));
    REQUIRE(!challenge_get(challenges_find(&first, "no scheme"), "realm"));
    if (first.well_formed) {
        slice header = written(memory, &first);
        challenges second = challenges_parse(memory, header);
        REQUIRE(second.well_formed && second.count == first.count &&
                !second.repeated == !first.repeated);
        REQUIRE(slice_equal(written(memory, &second), header));
    }
}
