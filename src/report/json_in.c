// Reads a saved JSON report. Members that it does not know are left for later releases.
#include "codec/base64.h"
#include "codec/json.h"
#include "report/report.h"

typedef struct {
    arena *memory;
    const cJSON *root;
    const char *error; // the first one
} reader;

static void reject(reader *in, const cJSON *object, const char *name, const char *expected) {
    if (!in->error) {
        const char *pointer = json_pointer_to(in->memory, in->root, object);
        in->error =
            arena_format(in->memory, "%s/%s must be %s", pointer ? pointer : "", name, expected);
    }
}

// NULL when the member is absent or null.
static const cJSON *member(reader *in, const cJSON *object, const char *name, int types,
                           const char *expected) {
    const cJSON *value = json_get(object, name);
    if (value && !(value->type & (types | cJSON_NULL))) {
        reject(in, object, name, expected);
    }
    return value && value->type & types ? value : NULL;
}

// An empty text is NULL too.
static const char *read_text(reader *in, const cJSON *object, const char *name) {
    const char *text = json_text(member(in, object, name, cJSON_String, "a string"));
    return text && *text ? arena_text(in->memory, slice_of(text)) : NULL;
}

static bool read_flag(reader *in, const cJSON *object, const char *name) {
    return cJSON_IsTrue(member(in, object, name, cJSON_True | cJSON_False, "true or false"));
}

static double read_number(reader *in, const cJSON *object, const char *name) {
    const cJSON *value = member(in, object, name, cJSON_Number, "a number");
    if (value && !(value->valuedouble >= 0 && value->valuedouble <= JSON_MAX_SAFE_INTEGER)) {
        reject(in, object, name, "between 0 and 2^53");
        return 0;
    }
    return value ? value->valuedouble : 0;
}

static size_t read_count(reader *in, const cJSON *object, const char *name) {
    return (size_t)read_number(in, object, name);
}

static text_list read_texts(reader *in, const cJSON *object, const char *name) {
    text_list texts = {0};
    JSON_EACH (item, member(in, object, name, cJSON_Array, "an array")) {
        if (!json_text(item)) {
            reject(in, object, name, "an array of strings");
        }
        LIST_ADD(in->memory, texts, arena_text(in->memory, slice_of(json_text(item))));
    }
    return texts;
}

static unsigned read_revisions(reader *in, const cJSON *object, const char *name) {
    text_list names = read_texts(in, object, name);
    unsigned revisions = 0;
    for (size_t i = 0; i < names.count; i++) {
        revisions |= REVISION_BIT(revision_parse(slice_of(names.items[i])));
    }
    return revisions & REVISIONS_ALL;
}

static slice read_bytes(reader *in, const cJSON *object) {
    const char *digits = read_text(in, object, "base64");
    if (!digits) {
        const char *text = read_text(in, object, "text");
        return json_text_bytes(in->memory, text ? text : "");
    }
    buffer bytes = {0};
    if (base64_decode(&bytes, slice_of(digits)) == BASE64_INVALID) {
        reject(in, object, "base64", "Base64");
    }
    return buffer_finish(&bytes, in->memory);
}

static wire_line read_wire_line(reader *in, const cJSON *object) {
    wire_line line = {.time = read_number(in, object, "time"),
                      .bytes = read_bytes(in, object),
                      .mark = read_count(in, object, "mark"),
                      .mark_len = read_count(in, object, "mark_length"),
                      .cut_before = read_count(in, object, "cut_before"),
                      .cut_after = read_count(in, object, "cut_after")};
    const char *direction = json_get_text(object, "direction");
    while (line.direction < WIRE_EVENT &&
           !text_is(direction, wire_direction_name(line.direction))) {
        line.direction++;
    }
    if (!text_is(direction, wire_direction_name(line.direction))) {
        reject(in, object, "direction", "sent, received or event");
    }
    return line;
}

static evidence *read_evidence(reader *in, const cJSON *object) {
    if (!object) {
        return NULL;
    }
    evidence *proof = ARENA_NEW(in->memory, evidence);
    *proof = (evidence){.case_name = read_text(in, object, "case"),
                        .expected = read_text(in, object, "expected"),
                        .actual = read_text(in, object, "actual"),
                        .command = read_text(in, object, "command"),
                        .rerun = read_text(in, object, "rerun")};
    JSON_EACH (line, member(in, object, "wire", cJSON_Array, "an array")) {
        LIST_ADD(in->memory, proof->wire, read_wire_line(in, line));
    }
    return proof;
}

static result read_result(reader *in, const cJSON *object) {
    const char *revision_text = json_get_text(object, "revision");
    result item = {.id = read_text(in, object, "id"),
                   .revision = revision_parse(slice_of(revision_text)),
                   .verdict = verdict_parse(slice_of(json_get_text(object, "verdict"))),
                   .requirement = read_text(in, object, "requirement"),
                   .section = read_text(in, object, "section"),
                   .message = read_text(in, object, "message"),
                   .evidence =
                       read_evidence(in, member(in, object, "evidence", cJSON_Object, "an object")),
                   .occurrences = read_count(in, object, "occurrences"),
                   .known = read_flag(in, object, "known")};
    if (!item.id) {
        reject(in, object, "id", "a rule's id");
    }
    if (!text_is(revision_text, revision_name(item.revision))) {
        reject(in, object, "revision", "a revision that this release knows");
    }
    if (!rule_level_parse(slice_of(json_get_text(object, "level")), &item.level)) {
        reject(in, object, "level", "MUST, SHOULD or ADVICE");
    }
    if (item.verdict == VERDICT_COUNT) {
        reject(in, object, "verdict", "pass, fail, warn, note, skip or untested");
    }
    return item;
}

static run_report *read_report(reader *in) {
    const cJSON *target = member(in, in->root, "target", cJSON_Object, "an object");
    const cJSON *summary = member(in, in->root, "summary", cJSON_Object, "an object");
    run_report *report = ARENA_NEW(in->memory, run_report);
    *report = (run_report){.target = read_text(in, target, "name"),
                           .transport = read_text(in, target, "transport"),
                           .era = read_text(in, target, "era"),
                           .server_name = read_text(in, target, "server_name"),
                           .server_version = read_text(in, target, "server_version"),
                           .revisions_spoken = read_revisions(in, target, "revisions_spoken"),
                           .revisions_tested = read_revisions(in, target, "revisions_tested"),
                           .remarks = read_texts(in, summary, "remarks"),
                           .migration = read_texts(in, summary, "migration"),
                           .stale = read_texts(in, summary, "stale"),
                           .incomplete = read_text(in, summary, "incomplete"),
                           .locked_out = read_flag(in, summary, "locked_out"),
                           .server_stderr = read_bytes(
                               in, member(in, summary, "server_stderr", cJSON_Object, "an object")),
                           .fail_on = verdict_parse(slice_of(read_text(in, summary, "fail_on"))),
                           .requests = read_count(in, summary, "requests"),
                           .seconds = read_number(in, summary, "seconds")};
    size_t status = read_count(in, summary, "exit");
    if (!cJSON_IsNumber(json_get(summary, "exit")) || status > EXIT_UNTESTED) {
        reject(in, in->root, "summary/exit", "0, 1 or 3");
    }
    report->status = (exit_status)(status & 3U);
    if (!cJSON_IsArray(json_get(in->root, "results"))) {
        reject(in, in->root, "results", "an array");
    }
    JSON_EACH (item, json_get(in->root, "results")) {
        LIST_ADD(in->memory, report->results, read_result(in, item));
    }
    return report;
}

run_report *report_read(arena *memory, slice text, const char **error) {
    arena *tree = arena_new();
    reader in = {.memory = memory};
    const char *syntax = NULL;
    in.root = json_read_file(tree, text, false, &syntax);
    const cJSON *format = json_get(in.root, "format");
    run_report *report = NULL;
    if (!in.root) {
        in.error = arena_text(memory, slice_of(syntax));
    } else if (!cJSON_IsNumber(format)) {
        in.error = "not a report that `mcpassay check --json` wrote: it has no \"format\" number";
    } else if (format->valuedouble != 1) {
        in.error = arena_format(memory, "the report has format %.20s; this release reads format 1",
                                format->valuestring);
    } else {
        report = read_report(&in);
    }
    arena_free(tree);
    *error = in.error;
    return in.error ? NULL : report;
}
