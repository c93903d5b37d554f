// The JSON report; reports/report.schema.json describes it, and json_in.c reads it back.
#include "codec/base64.h"
#include "codec/utf8.h"
#include "report/writers.h"

#include <math.h>

// JSON cannot hold invalid UTF-8, so such bytes are spelled \xNN, as the other formats show them.
static const char *valid_bytes(arena *memory, slice rest) {
    buffer out = {0};
    for (size_t len; rest.len; rest = slice_from(rest, len ? len : 1)) {
        len = slice_starts(rest, "\xC0\x80") ? 2 : utf8_decode(rest, NULL);
        if (len && rest.data[0]) {
            buffer_add(&out, slice_part(rest, 0, len));
        } else {
            buffer_format(&out, "\\x%02x", (unsigned char)rest.data[0]);
        }
    }
    return buffer_finish(&out, memory).data;
}

static const char *valid(arena *memory, const char *text) {
    return !text || utf8_valid(slice_of(text)) ? text : valid_bytes(memory, slice_of(text));
}

// `text`, and also `base64` where the text is not the exact bytes.
static cJSON *with_bytes(arena *memory, cJSON *object, slice bytes) {
    json_append(object, "text", json_string(memory, valid_bytes(memory, bytes)));
    if (!utf8_valid(bytes) || slice_find(bytes, (slice){"", 1}) != SIZE_MAX) {
        buffer digits = {0};
        base64_encode(&digits, bytes);
        json_append(object, "base64", json_string(memory, digits.data));
        buffer_free(&digits);
    }
    return object;
}

static double microseconds(double seconds) {
    return isfinite(seconds) ? round(seconds * 1e6) / 1e6 : 0;
}

static cJSON *evidence_json(arena *memory, const evidence *proof) {
    if (!proof) {
        return json_new(memory, cJSON_NULL);
    }
    cJSON *object = json_build(
        memory, "{'case':%s,'expected':%s,'actual':%s,'command':%s,'rerun':%s,'wire':[]}",
        valid(memory, proof->case_name), valid(memory, proof->expected),
        valid(memory, proof->actual), valid(memory, proof->command), valid(memory, proof->rerun));
    for (size_t i = 0; i < proof->wire.count; i++) {
        const wire_line *line = &proof->wire.items[i];
        cJSON *entry = json_build(memory,
                                  "{'direction':%s,'time':%f,'mark':%z,'mark_length':%z,"
                                  "'cut_before':%z,'cut_after':%z}",
                                  wire_direction_name(line->direction), microseconds(line->time),
                                  line->mark_len ? line->mark : 0, line->mark_len, line->cut_before,
                                  line->cut_after);
        json_append(json_get(object, "wire"), NULL, with_bytes(memory, entry, line->bytes));
    }
    return object;
}

static const char *or_empty(arena *memory, const char *text) {
    return text ? valid(memory, text) : "";
}

static cJSON *result_json(arena *memory, const result *item) {
    cJSON *object =
        json_build(memory,
                   "{'id':%s,'revision':%s,'level':%s,'verdict':%s,'message':%s,'requirement':%s,"
                   "'section':%s,'occurrences':%z,'known':%b}",
                   valid(memory, item->id), revision_name(item->revision),
                   rule_level_name(item->level), verdict_name(item->verdict),
                   or_empty(memory, item->message), or_empty(memory, item->requirement),
                   or_empty(memory, item->section), item->occurrences, item->known);
    json_append(object, "evidence", evidence_json(memory, item->evidence));
    return object;
}

static cJSON *texts_json(arena *memory, const text_list *texts) {
    cJSON *array = json_new(memory, cJSON_Array);
    for (size_t i = 0; i < texts->count; i++) {
        json_append(array, NULL, json_string(memory, valid(memory, texts->items[i])));
    }
    return array;
}

static cJSON *summary_json(arena *memory, const digest *view) {
    const run_report *report = view->report;
    size_t of[VERDICT_COUNT] = {0}; // unlike a tally, by verdict alone
    for (size_t i = 0; i < report->results.count; i++) {
        of[report->results.items[i].verdict]++;
    }
    return json_build(
        memory,
        "{'exit':%d,'fail_on':%s,'pass':%z,'fail':%z,'warn':%z,'note':%z,'untested':%z,'skip':%z,'"
        "known':%z,"
        "'requests':%z,'seconds':%f,'incomplete':%s,'locked_out':%b,'server_stderr':%j,"
        "'stale':%j,'remarks':%j,'migration':%j}",
        (int)report->status, verdict_name(view->fail_on), of[VERDICT_PASS], of[VERDICT_FAIL],
        of[VERDICT_WARN], of[VERDICT_NOTE], of[VERDICT_UNTESTED], of[VERDICT_SKIP],
        view->counts.known, report->requests, microseconds(report->seconds),
        valid(memory, report->incomplete), report->locked_out,
        with_bytes(memory, json_new(memory, cJSON_Object), report->server_stderr),
        texts_json(memory, &report->stale), texts_json(memory, &report->remarks),
        texts_json(memory, &report->migration));
}

void write_json(buffer *out, const digest *view) {
    arena *memory = view->memory;
    const run_report *report = view->report;
    cJSON *root = json_build(
        memory,
        "{'format':1,'target':{'name':%s,'transport':%s,'era':%s,'server_name':%s,"
        "'server_version':%s,'revisions_spoken':%j,'revisions_tested':%j},'summary':%j,"
        "'results':[]}",
        or_empty(memory, report->target), valid(memory, report->transport),
        valid(memory, report->era), valid(memory, report->server_name),
        valid(memory, report->server_version), revisions_json(memory, report->revisions_spoken),
        revisions_json(memory, report->revisions_tested), summary_json(memory, view));
    cJSON *results = json_get(root, "results");
    for (size_t i = 0; i < report->results.count; i++) {
        json_append(results, NULL, result_json(memory, &report->results.items[i]));
    }
    write_json_document(out, root);
}
