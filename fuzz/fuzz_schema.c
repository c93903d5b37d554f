// The input is [schema, value]. `not` turns a verdict round, a generated value fits, and a
// counterexample does not.
#include "harness.h"

#include "schema/schema.h"

static unsigned answer(arena *memory, schema_outcome outcome, const cJSON *root) {
    REQUIRE((outcome.answer == SCHEMA_YES) == !outcome.why);
    REQUIRE(outcome.answer != SCHEMA_NO || json_pointer_to(memory, root, outcome.at));
    return outcome.answer;
}

static unsigned fits(arena *memory, const cJSON *schema, schema_dialect dialect,
                     const cJSON *value) {
    return answer(memory, schema_validate(memory, schema, dialect, value), value);
}

static void require_negation(arena *memory, const cJSON *schema, schema_dialect dialect,
                             const cJSON *value) {
    unsigned plain = fits(memory, schema, dialect, value);
    if (plain == SCHEMA_UNDECIDED || slice_contains(slice_of(json_print(memory, schema)), "\"$")) {
        return; // references and dialects depend on where the schema stands
    }
    cJSON *negated = json_new(memory, cJSON_Object);
    json_append(negated, "not", json_copy(memory, schema));
    REQUIRE(fits(memory, negated, dialect, value) != plain);
}

static void require_examples(arena *memory, const cJSON *schema, rng *dice) {
    schema_extent extent = rng_below(dice, 2) ? SCHEMA_FULL : SCHEMA_MINIMAL;
    const cJSON *example = schema_example(memory, schema, extent, rng_below(dice, 2) ? dice : NULL);
    if (!example) {
        return;
    }
    REQUIRE(fits(memory, schema, SCHEMA_2020_12, example) != SCHEMA_NO ||
            fits(memory, schema, SCHEMA_DRAFT_7, example) != SCHEMA_NO);
    schema_counterexamples broken = schema_just_invalid(memory, schema, example, 8);
    REQUIRE(broken.count <= 8);
    for (size_t i = 0; i < broken.count; i++) {
        REQUIRE(fits(memory, schema, SCHEMA_2020_12, broken.items[i].value) != SCHEMA_YES);
    }
}

void fuzz_one(arena *memory, slice input, rng *dice) {
    const cJSON *pair = json_parse(memory, input).value;
    const cJSON *schema = json_first(pair);
    if (!schema) {
        return;
    }
    schema_dialect dialect = rng_below(dice, 4) ? SCHEMA_2020_12 : SCHEMA_DRAFT_7;
    unsigned validity = answer(memory, schema_check(memory, schema, dialect), schema);
    if (schema->next) {
        const char *why = schema_validate(memory, schema, dialect, schema->next).why;
        // A valid schema has no malformed keyword, unless a reference leads into data.
        REQUIRE(validity != SCHEMA_YES || !text_starts(why, "the schema has a malformed") ||
                slice_contains(slice_of(json_print(memory, schema)), "\"$"));
        require_negation(memory, schema, dialect, schema->next);
    }
    require_examples(memory, schema, dice);
}
