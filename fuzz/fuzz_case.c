// A case file is refused with its name, or else every step of it can be built and judged.
#include "harness.h"

#include "suite/case.h"

static const cJSON *any_value(void *context, const char *name) {
    return json_string(context, name);
}

static void exercise(arena *memory, const step *each) {
    client owner = {0};
    session on = {.client = &owner, .revision = REVISION_MODERN};
    for (size_t i = 0; each->kind == STEP_EXPECT && i < each->clauses.count; i++) {
        const char *error = NULL;
        bool held = case_conditions_hold(memory, each->clauses.items[i].rest, NULL, &error);
        REQUIRE(!(held && error));
    }
    request built;
    if (each->kind == STEP_SEND &&
        !case_build_request(&on, memory, each, any_value, memory, &built)) {
        REQUIRE((built.body != NULL) + (built.raw.data != NULL) + (built.http_method != NULL) == 1);
    }
}

void fuzz_one(arena *memory, slice input, rng *) {
    buffer quoted = {0};
    buffer back = {0};
    case_quote(&quoted, input);
    REQUIRE(!slice_contains(buffer_slice(&quoted), "\n") &&
            !slice_contains(buffer_slice(&quoted), "${"));
    REQUIRE(case_unquote(&back, buffer_finish(&quoted, memory)));
    REQUIRE(slice_equal(buffer_finish(&back, memory), input));

    catalogue rules = {0};
    REQUIRE(!catalogue_add_row(&rules, memory,
                               slice_of("a.rule\tall\tany\tMUST\tprobe\tIt holds.\t\t\t")));
    case_list cases = {0};
    const char *error = cases_parse(memory, &rules, "input", input, &cases);
    REQUIRE(error ? text_starts(error, "input: ") : cases.count > 0);
    for (size_t i = 0; !error && i < cases.count; i++) {
        for (size_t k = 0; k < cases.items[i]->steps.count; k++) {
            exercise(memory, &cases.items[i]->steps.items[k]);
        }
    }
}
