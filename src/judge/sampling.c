// Tool uses and their results in the messages of a sampling request.
#include "base/table.h"
#include "judge/checks.h"

#define BALANCED "sampling.tool-results.balanced"

typedef LIST(const cJSON *) blocks;

// The blocks of one type in a message of one role; its content is a block or an array of them.
static blocks blocks_of(hearing *on, const cJSON *message, const char *role, const char *type) {
    blocks found = {0};
    const cJSON *content = json_get(message, "content");
    if (!text_is(json_get_text(message, "role"), role)) {
        return found;
    }
    bool several = cJSON_IsArray(content);
    for (const cJSON *block = several ? content->child : content; block;
         block = several ? block->next : NULL) {
        if (text_is(json_get_text(block, "type"), type)) {
            LIST_ADD(on->by->memory, found, block);
        }
    }
    return found;
}

static slice text_of(const cJSON *object, const char *name) {
    return slice_of(json_get_text(object, name));
}

static table index_by(hearing *on, blocks all, const char *name) {
    table index = {0};
    for (size_t i = 0; i < all.count; i++) {
        table_put(&index, on->by->memory, text_of(all.items[i], name), all.items[i]);
    }
    return index;
}

static void judge_structured(hearing *on, const cJSON *tool, const cJSON *result) {
    const cJSON *structured = json_get(result, "structuredContent");
    if (structured && json_get(tool, "outputSchema") &&
        !cJSON_IsTrue(json_get(result, "isError"))) {
        check_output(on, "sampling.tool-results.structured", tool, structured);
    }
}

// Either message may be NULL, at the ends of the conversation.
static void judge_turn(hearing *on, const table *tools, const cJSON *asking, const cJSON *answer) {
    blocks uses = blocks_of(on, asking, "assistant", "tool_use");
    blocks results = blocks_of(on, answer, "user", "tool_result");
    table asked = index_by(on, uses, "id");
    table answered = index_by(on, results, "toolUseId");
    for (size_t i = 0; i < uses.count; i++) {
        hearing_require(on, BALANCED, table_get(&answered, text_of(uses.items[i], "id")),
                        uses.items[i], "is a tool use with no result in the next, user, message");
    }
    for (size_t i = 0; i < results.count; i++) {
        const cJSON *use = table_get(&asked, text_of(results.items[i], "toolUseId"));
        if (hearing_require(on, BALANCED, use, results.items[i],
                            "is the result of no tool use in the message before")) {
            judge_structured(on, table_get(tools, text_of(use, "name")), results.items[i]);
        }
    }
    if (results.count) {
        const cJSON *content = json_get(answer, "content");
        hearing_require(on, "sampling.tool-results.unmixed",
                        !cJSON_IsArray(content) || json_count(content) == results.count, content,
                        "mixes tool results with other content");
    }
}

void check_tool_results(hearing *on, const char *, const cJSON *value) {
    table tools = {0};
    JSON_EACH (tool, json_get(value, "tools")) {
        table_put(&tools, on->by->memory, text_of(tool, "name"), tool);
    }
    const cJSON *previous = NULL;
    JSON_EACH (message, json_get(value, "messages")) {
        judge_turn(on, &tools, previous, message);
        previous = message;
    }
    judge_turn(on, &tools, previous, NULL);
}
