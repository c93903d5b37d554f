#include "suite/lint.h"

#include "base/file.h"
#include "suite/ledger.h"

typedef struct {
    arena *memory;
    reporter book;
    revision revision;
    slice text;
} linter;

static void observe(void *context, const observation *seen) {
    linter *self = context;
    // The file need not be a whole result.
    if (!rule_matches_any("tools.* jsonschema.* icons.* meta.key.* advice.header.*", seen->rule)) {
        return;
    }
    finding what = {.seen = *seen, .revision = self->revision};
    if (seen->grade > GRADE_UNDECIDED && seen->at) {
        what.bytes = self->text;
        what.seen.message =
            arena_format(self->memory, "line %zu: %s",
                         file_line_at(self->text, json_offset(seen->at)), seen->message);
    }
    reporter_tell(&self->book, &what);
}

// The array of tools, in whichever wrapping it was saved.
static cJSON *find_tools(arena *memory, cJSON *root) {
    cJSON *inner = cJSON_IsObject(json_get(root, "result")) ? json_get(root, "result") : root;
    if (json_get(inner, "inputSchema")) {
        cJSON *one = json_new(memory, cJSON_Array);
        json_append(one, NULL, json_copy(memory, inner));
        return one;
    }
    cJSON *tools = cJSON_IsArray(inner) ? inner : json_get(inner, "tools");
    return cJSON_IsArray(tools) ? tools : NULL;
}

const char *lint_tools(arena *memory, slice text, revision in, run_report *report) {
    const char *error = NULL;
    cJSON *root = json_read_file(memory, text, false, &error);
    cJSON *tools = find_tools(memory, root);
    if (!tools) {
        return error ? error
                     : "expected a tools/list response or result, an array of tools, or one tool";
    }
    catalogue *rules = catalogue_load(memory);
    ledger *book = ledger_new(memory, rules, NULL, NULL);
    linter self = {memory, ledger_reporter(book), in, text};
    judge by = {.memory = memory, .revision = in, .observe = observe, .context = &self};
    LIST(const cJSON *) entries = {0};
    JSON_EACH (tool, tools) {
        LIST_ADD(memory, entries, tool);
    }
    cJSON *page = json_build(memory, "{'resultType':'complete','tools':[]}");
    json_get(page, "tools")->child = tools->child;
    judge_result(&by, "tools/list", NULL, page);
    judge_listing(&by, "tools/list", entries.items, entries.count);
    for (size_t i = 0; i < rules->rules.count; i++) {
        const result *found = ledger_get(book, rules->rules.items[i], in);
        if (found) {
            LIST_ADD(memory, report->results, *found);
        }
    }
    return NULL;
}
