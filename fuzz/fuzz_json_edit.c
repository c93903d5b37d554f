// A JSON pointer on the first line, then a document. Pointers lead back to their nodes, what is
// set can be read, and a template gives back what was put in.
#include "harness.h"

#include "codec/json.h"

static void require_template(arena *memory, const cJSON *root, const cJSON *node) {
    const char *text = json_text(node);
    cJSON *built = json_build(memory, "{'all':%j,'text':%s,'count':%z,'rest':[%f,%d,%b,'%%']}",
                              root, text, json_count(root), node->valuedouble, -1, true);
    REQUIRE(json_equal(json_get(built, "all"), root));
    REQUIRE(text ? text_is(json_get_text(built, "text"), text)
                 : cJSON_IsNull(json_get(built, "text")));
    REQUIRE(json_get(built, "count")->valuedouble == (double)json_count(root));
    const cJSON *number = json_at(built, "/rest/0");
    REQUIRE(cJSON_IsNull(number) || number->valuedouble == node->valuedouble);
    json_set(memory, built, "text", NULL);
    json_set(memory, built, "added", json_string(memory, text));
    REQUIRE(!json_get(built, "text") && json_count(built) == 4);
}

void fuzz_one(arena *memory, slice input, rng *dice) {
    const char *pointer = arena_text(memory, slice_next(&input, '\n'));
    json_document document = json_parse(memory, slice_part(input, 0, 2 * JSON_MAX_DEPTH - 2));
    cJSON *root = document.value;
    if (document.flaws) {
        return;
    }
    const cJSON *node = root;
    while (node->child && rng_below(dice, 4)) {
        node = cJSON_GetArrayItem(node, (int)rng_below(dice, json_count(node)));
    }
    REQUIRE(json_at(root, json_pointer_to(memory, root, node)) == node);
    require_template(memory, root, node);

    const cJSON *before = json_copy(memory, root);
    const cJSON *old = json_copy(memory, json_at(root, pointer));
    if (!json_set_at(memory, root, pointer, json_string(memory, "new"))) {
        REQUIRE(json_equal(root, before));
    } else if (old || !slice_contains(slice_of(pointer), "/-")) {
        REQUIRE(text_is(json_text(json_at(root, pointer)), "new"));
        REQUIRE(json_set_at(memory, root, pointer, (cJSON *)old));
        REQUIRE(old ? json_equal(root, before) : !json_at(root, pointer));
    }
}
