// An encoded value is always header-safe and decodes to what was encoded. The second line, if it
// is JSON, is a value that the first line may mirror.
#include "harness.h"

#include "codec/base64.h"
#include "codec/header_value.h"
#include "codec/utf8.h"

static void require_base64(arena *memory, slice input) {
    buffer out = {0};
    base64_form form = base64_decode(&out, input);
    REQUIRE(form == base64_decode(NULL, input));
    base64_encode(&out, buffer_finish(&out, memory));
    REQUIRE((form == BASE64_CANONICAL) == slice_equal(buffer_finish(&out, memory), input));
}

static void require_utf8(slice input) {
    uint32_t code = 0;
    char bytes[4];
    size_t len = utf8_decode(input, &code);
    REQUIRE(!len ||
            slice_equal((slice){bytes, utf8_encode(code, bytes)}, slice_part(input, 0, len)));
}

static void require_round_trip(arena *memory, slice input, void encode(buffer *, slice)) {
    buffer out = {0};
    encode(&out, input);
    slice header = buffer_finish(&out, memory);
    REQUIRE(header_is_safe(header) && header_trim(header).len == header.len);
    REQUIRE(header_value_decode(&out, header) == HEADER_AGREES);
    REQUIRE(slice_equal(buffer_finish(&out, memory), input));
}

void fuzz_one(arena *memory, slice input, rng *dice) {
    require_base64(memory, input);
    require_utf8(slice_from(input, rng_below(dice, input.len)));
    require_round_trip(memory, input, header_value_encode);
    require_round_trip(memory, input, header_value_wrap);

    slice header = slice_next(&input, '\n');
    REQUIRE(!header_is_token(header) || header_is_safe(header));
    const cJSON *value = json_read(memory, input);
    const char *mirrored = header_value_of(memory, value);
    REQUIRE(header_value_agrees(slice_of(mirrored), value) != HEADER_DIFFERS);
    if (header_value_agrees(header, value) == HEADER_AGREES) {
        buffer theirs = {0};
        buffer ours = {0};
        header_value_decode(&theirs, header);
        header_value_decode(&ours, slice_of(mirrored));
        slice text = buffer_finish(&ours, memory);
        REQUIRE(slice_equal(buffer_finish(&theirs, memory), text));
        REQUIRE(!json_text(value) || utf8_length(value->valuestring) <= text.len);
    }
}
