// Letter case and further parameters change neither validity nor the type.
#include "harness.h"

#include "codec/header_value.h"
#include "codec/media_type.h"

#include <ctype.h>

void fuzz_one(arena *memory, slice input, rng *dice) {
    char *recased = arena_text(memory, input);
    for (size_t i = 0; i < input.len; i++) {
        recased[i] = (char)(rng_below(dice, 2) ? toupper : tolower)((unsigned char)recased[i]);
    }
    slice other = {recased, input.len};
    REQUIRE(media_type_valid(input) == media_type_valid(other));
    REQUIRE(media_type_is(input, "application/json") == media_type_is(other, "application/json"));
    if (media_type_valid(input)) {
        slice longer = slice_of(arena_format(memory, "%s; a=\"b;c\"", recased));
        REQUIRE(media_type_valid(longer) && media_type_same(input, longer));
        REQUIRE(header_is_token(header_trim(slice_next(&input, '/'))));
    }
}
