// Every file is written in one step and named by its content or its bug, so a kill leaves nothing
// half done and the folders of several campaigns merge by copying.
#include "base/file.h"
#include "campaign/worker.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *make_folder(arena *memory, const char *path) {
    for (const char *end = path; *end;) {
        end += 1 + strcspn(end + 1, "/");
        const char *part = arena_text(memory, (slice){path, (size_t)(end - path)});
        if (mkdir(part, 0777) != 0 && errno != EEXIST) {
            return arena_format(memory, "cannot make the folder %s: %s", part, strerror(errno));
        }
    }
    return access(arena_format(memory, "%s/.", path), W_OK) == 0
               ? NULL
               : arena_format(memory, "cannot write in %s: %s", path, strerror(errno));
}

const char *archive_open(arena *memory, const campaign_options *options, seed_cases *cases) {
    static const char *const folders[] = {"findings", "corpus"};
    const char *error = NULL;
    for (size_t i = 0; i < COUNT(folders) && !error; i++) {
        const char *folder = arena_format(memory, "%s/%s", options->out, folders[i]);
        error = make_folder(memory, folder);
        error = error ? error
                      : cases_load_any(memory, options->rules, folder,
                                       i ? &cases->others : &cases->findings);
    }
    return error;
}

// Frees `text`. A campaign that cannot save what it finds stops.
static void save(worker *self, const char *path, buffer *text) {
    const char *error = file_write(path, buffer_slice(text));
    if (error) {
        loop_halt(self->stage.client->events, "cannot write %s: %s", path, error);
    }
    buffer_free(text);
}

static const char *path_by_content(const worker *self, arena *memory, const char *folder,
                                   const buffer *text) {
    return arena_format(memory, "%s/%s/%016" PRIx64 ".case", self->options->out, folder,
                        slice_hash(buffer_slice(text)));
}

void archive_entry(worker *self, const script *moves) {
    arena *memory = arena_new();
    buffer text = {0};
    buffer_format(&text, "case   a corpus entry\nwhen   %s\nrule   jsonrpc.response.sent\n",
                  script_condition(self->pool->era));
    script_write(&text, self->pool->era, self->options->secrets, moves);
    const char *path = path_by_content(self, memory, "corpus", &text);
    access(path, F_OK) == 0 ? buffer_free(&text) : save(self, path, &text);
    arena_free(memory);
}

const char *archive_draft(worker *self, arena *memory, const char *folder, const script *moves,
                          const symptom *seen, double linger) {
    buffer text = {0};
    make_folder(memory, arena_format(memory, "%s/%s", self->options->out, folder));
    finding_write(&text, self, moves, seen, linger);
    const char *path = path_by_content(self, memory, folder, &text);
    save(self, path, &text);
    return path;
}

// The first record of all workers that has the name, or the last words unless they are 0.
static const finding_record *first_like(const crew *all, const char *name, uint64_t last_words) {
    for (size_t i = 0; i < all->count; i++) {
        for (size_t k = 0; k < all->tallies[i].finding_count; k++) {
            const finding_record *each = &all->tallies[i].findings[k];
            if (text_is(each->name, name) || (last_words && each->last_words == last_words)) {
                return each;
            }
        }
    }
    return NULL;
}

static uint64_t last_words_of(const symptom *seen) {
    return seen->kind == SYMPTOM_CRASH && slice_trim(seen->last_words).len
               ? finding_signature(seen, SIGNATURE_WORDS)
               : 0;
}

bool archive_knows(const worker *self, const script *moves, const symptom *seen) {
    arena *memory = arena_new();
    description what = finding_describe(self, memory, moves, seen);
    // Invalid input that reaches a known crash tells nothing new.
    bool known = first_like(self->crew, what.name, what.robustness ? last_words_of(seen) : 0);
    arena_free(memory);
    return known;
}

void archive_finding(worker *self, const script *moves, const symptom *seen, double linger) {
    if (self->tally->finding_count == MOST_FINDINGS || archive_knows(self, moves, seen)) {
        return;
    }
    const campaign_options *options = self->options;
    arena *memory = arena_new();
    description what = finding_describe(self, memory, moves, seen);
    buffer text = {0};
    const char *path = arena_format(memory, "%s/findings/%s", options->out, what.name);
    finding_write(&text, self, moves, seen, linger);
    save(self, path, &text);
    finding_record *record = &self->tally->findings[self->tally->finding_count];
    snprintf(record->name, sizeof record->name, "%s", what.name);
    snprintf(record->rule, sizeof record->rule, "%s", what.rule);
    snprintf(record->title, sizeof record->title, "%s", what.title);
    record->last_words = last_words_of(seen);
    if (++self->tally->finding_count == MOST_FINDINGS) {
        loop_halt(self->stage.client->events, "it has reached its limit of %d findings",
                  MOST_FINDINGS);
    }
    options->found(options->context, &(campaign_finding){path, what.rule, what.title});
    arena_free(memory);
}

static cJSON *distinct_findings(arena *memory, const crew *all) {
    cJSON *list = json_new(memory, cJSON_Array);
    for (size_t i = 0; i < all->count; i++) {
        for (size_t k = 0; k < all->tallies[i].finding_count; k++) {
            const finding_record *each = &all->tallies[i].findings[k];
            if (first_like(all, each->name, 0) == each) {
                json_append(list, NULL,
                            json_build(memory, "{'file':%s,'rule':%s,'title':%s}",
                                       arena_format(memory, "findings/%s", each->name), each->rule,
                                       each->title));
            }
        }
    }
    return list;
}

campaign_totals archive_totals(const crew *all, double seconds) {
    arena *memory = arena_new();
    campaign_totals sum = {.seconds = seconds,
                           .findings = json_count(distinct_findings(memory, all))};
    for (size_t i = 0; i < all->count; i++) {
        const tally *each = &all->tallies[i];
        sum.inputs += each->inputs;
        sum.blocked += each->blocked;
        sum.corpus += each->corpus;
        sum.suspects += each->suspects;
        sum.slow_calls += each->slow_calls;
    }
    arena_free(memory);
    return sum;
}

const char *archive_summary(const campaign_options *options, const crew *all, double seconds) {
    arena *memory = arena_new();
    campaign_totals sum = archive_totals(all, seconds);
    buffer text = {0};
    json_write_indented(
        &text,
        json_build(memory,
                   "{'format':1,'target':%s,'seed':%z,'inputs':%z,'seconds':%f,'findings':%z,"
                   "'corpus':%z,'suspects':%z,'slow_calls':%z,'blocked':%z,'details':%j}",
                   options->target_name, (size_t)options->seed, sum.inputs,
                   round(seconds * 1000) / 1000, sum.findings, sum.corpus, sum.suspects,
                   sum.slow_calls, sum.blocked, distinct_findings(memory, all)));
    buffer_text(&text, slice_ends(buffer_slice(&text), "\n") ? "" : "\n");
    const char *error =
        file_write(arena_format(memory, "%s/summary.json", options->out), buffer_slice(&text));
    buffer_free(&text);
    arena_free(memory);
    return error;
}
