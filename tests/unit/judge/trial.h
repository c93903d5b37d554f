// Runs the judges on the samples of samples.json: flawless messages that use every member.
#ifndef TESTS_JUDGE_TRIAL_H
#define TESTS_JUDGE_TRIAL_H

#include "../unit.h"
#include "base/file.h"
#include "judge/judge.h"

typedef struct {
    arena *memory;
    LIST(observation) seen;
} trial;

static inline slice trial_file(const char *name) {
    slice text;
    const char *path = arena_format(scratch, SOURCE_DIR "/tests/unit/judge/%s", name);
    ck_assert_pstr_eq(file_read(scratch, path, &text), NULL);
    return text;
}

static inline bool sample_is(const cJSON *sample, const char *kind) {
    return text_is(json_get_text(sample, "kind"), kind);
}

static inline unsigned sample_revisions(const cJSON *sample) {
    return revision_parse_range(slice_of(json_get_text(sample, "revisions")));
}

static inline void fill_in(cJSON *object, const cJSON *defaults) {
    JSON_EACH (member, defaults) {
        if (!json_get(object, member->string)) {
            json_set(scratch, object, member->string, json_copy(scratch, member));
        }
    }
}

// A copy with capabilities and what every result needs. A modern request becomes an input request.
static inline cJSON *sample_for(const cJSON *original, revision in) {
    cJSON *sample = json_copy(scratch, original);
    fill_in(sample,
            json_build(scratch, "{'client':{'roots':{},'sampling':{'tools':{},'context':{}},"
                                "'elicitation':{'form':{},'url':{}}},"
                                "'server':{'logging':{},'tools':{'listChanged':true},"
                                "'prompts':{'listChanged':true},"
                                "'resources':{'listChanged':true,'subscribe':true}}}"));
    if (in == REVISION_MODERN && sample_is(sample, "request")) {
        cJSON *wrapped = json_build(scratch,
                                    "{'kind':'result','method':'tools/call','wrapped':true,"
                                    "'definition':'InputRequiredResult','value':{"
                                    "'resultType':'input_required','inputRequests':{'r':%j}}}",
                                    json_get(sample, "value"));
        fill_in(wrapped, sample);
        sample = wrapped;
    }
    if (in == REVISION_MODERN && sample_is(sample, "result")) {
        fill_in(json_get(sample, "value"),
                json_build(scratch,
                           "{'resultType':'complete','_meta':{"
                           "'io.modelcontextprotocol/serverInfo':{'name':'','version':''}}}"));
    }
    return sample;
}

static inline void trial_observe(void *context, const observation *seen) {
    trial *run = context;
    LIST_ADD(run->memory, run->seen, *seen);
}

static inline void judge_whole_result(const judge *by, const cJSON *sample) {
    const char *method = json_get_text(sample, "method");
    const cJSON *value = json_get(sample, "value");
    judge_result(by, method, json_get(sample, "params"), value);
    judge_tool_result(by, json_get(sample, "tool"), value);
    slice path = slice_of(method);
    LIST(const cJSON *) entries = {0};
    JSON_EACH (entry, json_get(value, arena_text(by->memory, slice_next(&path, '/')))) {
        LIST_ADD(by->memory, entries, entry);
    }
    judge_listing(by, method, entries.items, entries.count);
}

static inline trial trial_run(arena *memory, const cJSON *sample, revision in) {
    trial run = {.memory = memory};
    judge by = {memory,        in,  json_get(sample, "client"), json_get(sample, "server"),
                trial_observe, &run};
    const cJSON *value = json_get(sample, "value");
    if (sample_is(sample, "result")) {
        judge_whole_result(&by, sample);
    } else if (sample_is(sample, "error")) {
        judge_error(&by, value);
    } else if (sample_is(sample, "request")) {
        judge_server_request(&by, value);
    } else {
        judge_notification(&by, value);
    }
    return run;
}

#endif
