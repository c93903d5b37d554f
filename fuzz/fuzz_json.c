// What is read, printed and read again is equal; a cut text is known to be cut.
#include "harness.h"

#include "codec/json.h"
#include "codec/utf8.h"

static void require_same(arena *memory, const cJSON *value, slice printed) {
    json_document again = json_parse(memory, printed);
    REQUIRE(utf8_valid(printed) && json_well_formed(&again));
    REQUIRE(json_equal(value, again.value) && json_hash(value) == json_hash(again.value));
}

static void require_order(const cJSON *a, const cJSON *b) {
    REQUIRE(json_equal(a, b) == json_equal(b, a));
    REQUIRE(!json_equal(a, b) ||
            (json_hash(a) == json_hash(b) && text_is(json_kind(a), json_kind(b))));
    if (cJSON_IsNumber(a) && cJSON_IsNumber(b)) {
        REQUIRE(json_compare_numbers(a, b) == -json_compare_numbers(b, a));
        REQUIRE(!json_equal(a, b) || json_is_multiple(a, b) != 0);
        REQUIRE(json_is_multiple(a, b) != 1 || !json_is_integer(b) || json_is_integer(a));
    }
}

void fuzz_one(arena *memory, slice input, rng *dice) {
    buffer text = {0};
    json_write_string(&text, input);
    REQUIRE(cJSON_IsString(json_read(memory, buffer_finish(&text, memory))));

    json_document document = json_parse(memory, input);
    const char *error = NULL;
    const cJSON *from_file = json_read_file(memory, input, rng_below(dice, 2), &error);
    REQUIRE(!from_file != !error);
    REQUIRE(document.flaws || json_equal(from_file, document.value));
    REQUIRE(!json_well_formed(&document) || (document.value && utf8_valid(input)));
    REQUIRE(json_flawed(&document, JSON_SYNTAX) == (document.cause != NULL));
    if (!document.value) {
        return;
    }
    require_same(memory, document.value, slice_of(json_print(memory, document.value)));
    json_write_indented(&text, json_copy(memory, document.value));
    require_same(memory, document.value, buffer_finish(&text, memory));
    JSON_EACH (child, document.value) {
        REQUIRE(json_offset(child) > json_offset(document.value) && json_offset(child) < input.len);
        require_order(child, child->next);
    }
    if (!document.flaws && document.value->child) {
        slice whole = slice_trim(input);
        json_document cut = json_parse(memory, slice_part(whole, 0, rng_below(dice, whole.len)));
        REQUIRE(!cut.value && json_flawed(&cut, JSON_TRUNCATED));
    }
}
