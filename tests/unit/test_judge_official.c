// Our verdicts against those of the official schemas, on their examples and on mutations.
#include "base/random.h"
#include "judge/trial.h"
#include "results/catalogue.h"
#include "schema/schema.h"

#include <fnmatch.h>
#include <glob.h>
#include <stdio.h>

#define OFFICIAL SOURCE_DIR "/../shared/data/mcp-schema"

constexpr int ADDITIONS_PER_OBJECT = 40;

typedef struct {
    revision in;
    cJSON *document;
    const char *definitions; // "$defs" or "definitions"
    const catalogue *rules;
    LIST(const char *) errata, names;
    const cJSON *junk;
    rng dice;
    arena *memory; // of one comparison
    cJSON *sample;
    const char *label;
    size_t compared, differing, unexplained;
} comparison;

static cJSON *read_json(const char *path) {
    slice text;
    return file_read(scratch, path, &text) ? NULL : json_read(scratch, text);
}

static void collect_names(comparison *with, const cJSON *node, table *known) {
    JSON_EACH (child, node) {
        if (text_is(node->string, "properties") && child->string &&
            !table_put(known, scratch, slice_of(child->string), child)) {
            LIST_ADD(scratch, with->names, child->string);
        }
        collect_names(with, child, known);
    }
}

static bool begin(comparison *with, revision in) {
    *with = (comparison){.in = in, .dice = {in + 1}, .rules = catalogue_load(scratch)};
    with->document =
        read_json(arena_format(scratch, OFFICIAL "/%s/schema.json", revision_name(in)));
    if (!with->document) {
        puts("skipped: " OFFICIAL " is absent");
        return false;
    }
    with->definitions = json_get(with->document, "$defs") ? "$defs" : "definitions";
    with->junk =
        json_build(scratch, "[null,true,-1,2,0.5,'','x',[],['x'],[1],{},{'x':1},{'x':{}}]");
    with->memory = arena_new();
    collect_names(with, with->document, &(table){0});
    for (slice text = trial_file("errata.txt"); text.len;) {
        slice row = slice_next(&text, '\n');
        if (row.len && !slice_starts(row, "#")) {
            LIST_ADD(scratch, with->errata, arena_text(scratch, row));
        }
    }
    return true;
}

static void end(comparison *with) {
    printf("%s: %zu compared, %zu differ, %zu unexplained\n", revision_name(with->in),
           with->compared, with->differing, with->unexplained);
    fflush(stdout);
    arena_free(with->memory);
    ck_assert_uint_gt(with->compared, 0);
    ck_assert_uint_eq(with->unexplained, 0);
}

static void explain(comparison *with, const char *side, const char *pointer, const char *detail) {
    const char *line = arena_format(with->memory, "%s %s %s %s %s", side, revision_name(with->in),
                                    with->label, pointer, detail);
    for (size_t i = 0; i < with->errata.count; i++) {
        if (fnmatch(with->errata.items[i], line, 0) == 0) {
            return;
        }
    }
    with->unexplained++;
    puts(line);
}

static bool fails(const comparison *with, const observation *seen) {
    const rule *which = catalogue_find(with->rules, seen->rule);
    return seen->grade == GRADE_BROKEN && which && which->level == LEVEL_MUST &&
           which->revisions & REVISION_BIT(with->in);
}

static bool officially_valid(comparison *with) {
    const cJSON *value = json_get(with->sample, "value");
    if (!sample_is(with->sample, "result")) {
        cJSON *message = sample_is(with->sample, "error")
                             ? json_build(with->memory, "{'error':%j}", value)
                             : json_copy(with->memory, value);
        json_set(with->memory, message, "jsonrpc", json_string(with->memory, "2.0"));
        json_set(with->memory, message, "id", json_string(with->memory, "1"));
        value = message;
    }
    schema_outcome outcome = schema_validate(with->memory, with->document, SCHEMA_2020_12, value);
    ck_assert_msg(outcome.answer != SCHEMA_UNDECIDED, "%s: %s", with->label, outcome.why);
    return outcome.answer == SCHEMA_YES;
}

static void compare(comparison *with, const char *pointer, const cJSON *put) {
    bool valid = officially_valid(with);
    trial run = trial_run(with->memory, with->sample, with->in);
    bool passed = true;
    for (size_t i = 0; i < run.seen.count; i++) {
        const observation *seen = &run.seen.items[i];
        passed &= !fails(with, seen);
        if (valid && fails(with, seen)) {
            explain(with, "stricter", pointer,
                    arena_format(with->memory, "%s: %s", seen->rule, seen->message));
        }
    }
    if (passed && !valid) {
        explain(with, "laxer", pointer, put ? json_print(with->memory, put) : "absent");
    }
    with->compared++;
    with->differing += passed != valid;
    arena_clear(with->memory);
}

static void try_value(comparison *with, const char *pointer, const cJSON *put) {
    cJSON *original = with->sample;
    with->sample = json_copy(with->memory, original);
    ck_assert_msg(json_set_at(with->memory, with->sample, pointer, json_copy(with->memory, put)),
                  "%s", pointer);
    compare(with, pointer, put);
    with->sample = original;
}

// Removes each node, puts each piece of junk in its place, and adds members that the schema knows.
static void mutate(comparison *with, const cJSON *node) {
    const char *pointer = json_pointer_to(scratch, with->sample, node);
    for (int i = 0; with->names.count && cJSON_IsObject(node) && i < ADDITIONS_PER_OBJECT; i++) {
        const char *name = with->names.items[rng_below(&with->dice, with->names.count)];
        size_t pick = rng_below(&with->dice, json_count(with->junk));
        if (!slice_contains(slice_of(name), "/")) {
            try_value(with, arena_format(scratch, "%s/%s", pointer, name),
                      json_at(with->junk, arena_format(scratch, "/%zu", pick)));
        }
    }
    JSON_EACH (child, node) {
        const char *place = json_pointer_to(scratch, with->sample, child);
        try_value(with, place, NULL);
        JSON_EACH (junk, with->junk) {
            try_value(with, place, junk);
        }
        mutate(with, child);
    }
}

static void take_up(comparison *with, cJSON *sample, const char *label) {
    // Older schemas describe _meta only on the envelope.
    const char *own = json_get_text(sample, "definition");
    const char *envelope = sample_is(sample, "notification") ? "JSONRPCNotification"
                           : sample_is(sample, "request")    ? "JSONRPCRequest"
                                                             : own;
    json_set(scratch, with->document, "allOf",
             json_build(scratch, "[{'$ref':%s},{'$ref':%s}]",
                        arena_format(scratch, "#/%s/%s", with->definitions, own),
                        arena_format(scratch, "#/%s/%s", with->definitions, envelope)));
    with->sample = sample;
    with->label = label;
    compare(with, "/value", json_get(sample, "value"));
}

START_TEST(agrees_on_mutated_samples) {
    comparison with;
    if (!begin(&with, _i)) {
        return;
    }
    JSON_EACH (sample, json_read(scratch, trial_file("samples.json"))) {
        if (json_get(sample, "definition") && sample_revisions(sample) & REVISION_BIT(_i)) {
            cJSON *ready = sample_for(sample, _i);
            json_set(scratch, ready, "tool", NULL);
            take_up(&with, ready, sample->string);
            mutate(&with, json_get(ready, "value"));
        }
    }
    end(&with);
}
END_TEST

// A folder of examples, the part of each to take, and the place in a sample to put it.
static const struct {
    const char *folder, *part, *sample, *place;
} examples[] = {
    {"DiscoverResult", "", "discover", ""},
    {"ListToolsResult", "", "tools", ""},
    {"CallToolResult", "", "call", ""},
    {"CallToolResultResponse", "/result", "call", ""},
    {"ListResourcesResult", "", "resources", ""},
    {"ListResourceTemplatesResult", "", "templates", ""},
    {"ReadResourceResult", "", "read", ""},
    {"ListPromptsResult", "", "prompts", ""},
    {"GetPromptResult", "", "prompt", ""},
    {"CompleteResult", "", "completion", ""},
    {"InputRequiredResult", "", "input", ""},
    {"InputRequests", "", "input", "/inputRequests"},
    {"ServerCapabilities", "", "discover", "/capabilities"},
    {"ClientCapabilities", "", "incapable", "/data/requiredCapabilities"},
    {"Tool", "", "tools", "/tools/0"},
    {"Resource", "", "resources", "/resources/0"},
    {"{Text,Blob}ResourceContents", "", "read", "/contents/0"},
    {"{TextContent,ImageContent,AudioContent,ResourceLink,EmbeddedResource}", "", "audio",
     "/content/0"},
    {"{CreateMessage,Elicit,ListRoots}Request", "", "input", "/inputRequests/r"},
    {"CreateMessageRequestParams", "", "sampling", "/inputRequests/r/params"},
    {"ElicitRequest*Params", "", "url", "/inputRequests/r/params"},
    {"*Schema", "", "choices", "/inputRequests/r/params/requestedSchema/properties/one"},
    {"ProgressNotification", "/params", "progress", "/params"},
    {"CancelledNotification", "/params", "cancelled", "/params"},
    {"LoggingMessageNotification", "/params", "log", "/params"},
    {"ResourceUpdatedNotification", "/params", "updated", "/params"},
    {"SubscriptionsAcknowledgedNotification", "/params", "ack", "/params"},
    {"UnsupportedProtocolVersionError", "/error", "unsupported", ""},
    {"MissingRequiredClientCapabilityError", "/error", "incapable", ""},
};

START_TEST(agrees_on_official_examples) {
    comparison with;
    if (!begin(&with, REVISION_MODERN)) {
        return;
    }
    const cJSON *samples = json_read(scratch, trial_file("samples.json"));
    for (size_t i = 0; i < COUNT(examples); i++) {
        glob_t found;
        const char *pattern =
            arena_format(scratch, OFFICIAL "/2026-07-28/examples/%s/*.json", examples[i].folder);
        ck_assert_msg(glob(pattern, GLOB_BRACE, NULL, &found) == 0, "%s", pattern);
        for (size_t k = 0; k < found.gl_pathc; k++) {
            cJSON *sample = sample_for(json_get(samples, examples[i].sample), REVISION_MODERN);
            cJSON *part =
                json_copy(scratch, json_at(read_json(found.gl_pathv[k]), examples[i].part));
            json_set(scratch, sample, "tool", NULL);
            const char *place = arena_format(scratch, "/value%s", examples[i].place);
            ck_assert(part && json_set_at(scratch, sample, place, part));
            take_up(&with, sample, examples[i].sample);
            mutate(&with, json_at(sample, place));
        }
        globfree(&found);
    }
    end(&with);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, agrees_on_mutated_samples, 0, REVISION_COUNT);
    tcase_add_test(tests, agrees_on_official_examples);
}
