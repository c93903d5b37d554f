// SARIF 2.1.0, within what GitHub code scanning takes.
#include "report/writers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

// In a SARIF message braces are placeholders and brackets are links.
static void write_message_text(buffer *out, slice bytes) {
    buffer visible = {0};
    report_write_visible(&visible, bytes);
    for (size_t i = 0; i < visible.len; i++) {
        char c = visible.data[i];
        if (strchr("{}[]\\", c)) {
            buffer_byte(out, (char)(c == '{' || c == '}' ? c : '\\'));
        }
        buffer_byte(out, c);
    }
    buffer_free(&visible);
}

static const char *message_text(arena *memory, const char *text) {
    buffer out = {0};
    write_message_text(&out, slice_of(text));
    return buffer_finish(&out, memory).data;
}

static bool is_file_of_checkout(const char *path) {
    for (const char *at = path; *at; at++) {
        if (!isalnum((unsigned char)*at) && !strchr("._-/", *at)) {
            return false; // not a URI as it stands
        }
    }
    struct stat found;
    return *path != '/' && !strstr(path, "..") && stat(path, &found) == 0 && S_ISREG(found.st_mode);
}

// Code scanning shows only results that have a file, and a server's behaviour has none. The
// nearest is a file that the target names, and then the workflow that ran the check.
static const char *blamed_file(const digest *view) {
    for (slice rest = slice_of(view->report->target); rest.len;) {
        const char *word = arena_text(view->memory, slice_word(&rest));
        if (is_file_of_checkout(word)) {
            return word + (text_starts(word, "./") ? 2 : 0);
        }
    }
    slice workflow = slice_of(getenv("GITHUB_WORKFLOW_REF")); // OWNER/REPO/PATH@REF
    slice_next(&workflow, '/');
    slice_next(&workflow, '/');
    const char *path = arena_text(view->memory, slice_next(&workflow, '@'));
    return is_file_of_checkout(path) ? path : "README.md";
}

static const char *level_of(verdict which) {
    return which == VERDICT_FAIL ? "error" : which == VERDICT_WARN ? "warning" : "note";
}

static cJSON *rule_json(arena *memory, const problem *found) {
    const result *item = found->first;
    const char *text = message_text(memory, item->requirement ? item->requirement : item->id);
    cJSON *object = json_build(
        memory,
        "{'id':%s,'shortDescription':{'text':%s},'fullDescription':{'text':%s},'help':{'text':%s},"
        "'defaultConfiguration':{'level':%s},'properties':{'tags':['mcp',%s]}}",
        visible_text(memory, item->id), text, text,
        found->fix ? message_text(memory, found->fix) : text,
        level_of(VERDICT_FAIL - (unsigned)item->level), rule_level_name(item->level));
    const char *url = section_url(memory, item->section);
    if (url) {
        json_append(object, "helpUri", json_string(memory, url));
    }
    return object;
}

static cJSON *result_json(const digest *view, const problem *found, const char *file) {
    arena *memory = view->memory;
    const result *item = found->first;
    const char *id = visible_text(memory, item->id);
    buffer text = {0};
    write_escaped(&text, write_message_text, "%t\n\n", result_message(item));
    write_problem_quoted(&text, view, found, write_message_text, "\n");
    cJSON *object = json_build(
        memory,
        "{'ruleId':%s,'level':%s,'message':{'text':%s},'locations':[{'physicalLocation':"
        "{'artifactLocation':{'uri':%s},'region':{'startLine':1}}}],"
        "'partialFingerprints':{'rule/v1':%s},'properties':{'revisions':%j}}",
        id, level_of(item->verdict), text.data, file, id, revisions_json(memory, found->revisions));
    buffer_free(&text);
    if (item->known) {
        json_append(object, "suppressions",
                    json_build(memory, "[{'kind':'external','justification':'In the baseline'}]"));
    }
    return object;
}

static cJSON *invocation_json(arena *memory, const run_report *report) {
    cJSON *notices = json_new(memory, cJSON_Array);
    for (size_t i = 0; i < report->stale.count + (report->incomplete != NULL); i++) {
        const char *text = i < report->stale.count
                               ? arena_format(memory, STALE_TITLE ": %s", report->stale.items[i])
                               : report->incomplete;
        json_append(notices, NULL,
                    json_build(memory, "{'level':'error','message':{'text':%s}}",
                               message_text(memory, text)));
    }
    return json_build(memory,
                      "{'executionSuccessful':%b,'exitCode':%d,'toolExecutionNotifications':%j}",
                      !report->incomplete, (int)report->status, notices);
}

void write_sarif(buffer *out, const digest *view) {
    arena *memory = view->memory;
    cJSON *root = json_build(
        memory,
        "{'$schema':'https://json.schemastore.org/sarif-2.1.0.json','version':'2.1.0','runs':[{"
        "'tool':{'driver':{'name':'mcpassay','semanticVersion':%s,'rules':[]}},"
        "'invocations':[%j],'results':[]}]}",
        MCPASSAY_VERSION, invocation_json(memory, view->report));
    const char *file = blamed_file(view);
    table described = {0};
    for (size_t i = 0; i < view->problems.count; i++) {
        const problem *found = view->problems.items[i];
        if (!table_put(&described, memory, slice_of(found->first->id), found)) {
            json_append(json_at(root, "/runs/0/tool/driver/rules"), NULL, rule_json(memory, found));
        }
        json_append(json_at(root, "/runs/0/results"), NULL, result_json(view, found, file));
    }
    write_json_document(out, root);
}
