// A sound x-mcp-header annotation names a header and an argument; under `items` none is reachable,
// and as data none is found.
#include "harness.h"

#include "codec/header_value.h"
#include "schema/mirror.h"

static const cJSON *property_at(arena *memory, const cJSON *schema, const char *argument) {
    while (*argument) {
        schema = json_get(json_get(schema, "properties"), json_pointer_next(memory, &argument));
    }
    return schema;
}

static mirrors found_under(arena *memory, const char *keyword, const cJSON *schema) {
    cJSON *outer = json_new(memory, cJSON_Object);
    json_append(outer, keyword, json_copy(memory, schema));
    return mirrors_find(memory, outer);
}

void fuzz_one(arena *memory, slice input, rng *dice) {
    json_document document = json_parse(memory, input);
    mirrors found = mirrors_find(memory, document.value);
    for (size_t i = 0; i < found.count; i++) {
        const mirror *one = &found.items[i];
        REQUIRE(json_get(one->property, "x-mcp-header") == one->annotation);
        REQUIRE(!(one->offences & MIRROR_BAD_TOKEN) == header_is_token(slice_of(one->name)));
        REQUIRE(!(one->offences & MIRROR_UNREACHABLE) == (one->argument != NULL));
        REQUIRE(!one->argument || document.flaws ||
                property_at(memory, document.value, one->argument) == one->property);
    }
    if (cJSON_IsObject(document.value)) {
        mirrors nested = found_under(memory, rng_below(dice, 2) ? "items" : "not", document.value);
        REQUIRE(nested.count == found.count);
        REQUIRE(!nested.count || !nested.items[rng_below(dice, nested.count)].argument);
        REQUIRE(found_under(memory, "default", document.value).count == 0);
    }
}
