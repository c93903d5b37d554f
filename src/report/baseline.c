#include "report/baseline.h"

#include "base/file.h"
#include "report/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *id;
    revision revision; // REVISION_COUNT: any
    verdict allowed;   // the worst verdict that it excuses
    slice above;       // the comment lines before it
    slice beside;      // the comment on its line
    size_t order;
} entry;

struct baseline {
    const catalogue *rules;
    const char *path;
    bool crlf;
    slice head, foot; // comments that belong to no entry
    LIST(entry) entries;
};

// A report's results for one rule, by revision.
typedef struct {
    result *in[REVISION_COUNT + 1];
} outcomes;

static const char *parse_id(const baseline *known, arena *memory, slice word, entry *parsed) {
    const rule *named = catalogue_find_typed(known->rules, word);
    parsed->id = named ? named->id : NULL;
    return named ? NULL
                 : catalogue_complaint(known->rules, memory,
                                       visible_text(memory, arena_text(memory, word)));
}

static const char *parse_entry(const baseline *known, arena *memory, slice line, entry *parsed) {
    size_t comment = slice_find(line, slice_of("#"));
    slice words = slice_part(line, 0, comment);
    *parsed = (entry){.revision = REVISION_COUNT,
                      .allowed = VERDICT_FAIL,
                      .beside = slice_from(line, comment),
                      .order = known->entries.count};
    const char *error = parse_id(known, memory, slice_word(&words), parsed);
    while (!error && words.len) {
        slice word = slice_word(&words);
        verdict named = verdict_parse(word);
        if (parsed->revision == REVISION_COUNT && revision_parse(word) != REVISION_COUNT) {
            parsed->revision = revision_parse(word);
        } else if (named != VERDICT_COUNT && verdict_reaches(named, VERDICT_UNTESTED)) {
            parsed->allowed = named;
        } else {
            error = arena_format(
                memory,
                "unexpected \"%s\"; a line is RULE [REVISION] [warn|untested] [# comment], with a "
                "revision such as %s",
                visible_text(memory, arena_text(memory, slice_part(word, 0, 200))),
                revision_name(REVISION_MODERN));
        }
    }
    return error;
}

static const char *parse(baseline *known, arena *memory, slice text) {
    size_t comments = 0; // where the lines that no entry has taken yet begin
    slice rest = text;
    for (size_t number = 1; rest.len; number++) {
        size_t start = text.len - rest.len;
        slice line = slice_trim(slice_next(&rest, '\n'));
        if (!line.len && !known->entries.count) {
            known->head = slice_part(text, 0, start);
            comments = start;
        } else if (line.len && line.data[0] != '#') {
            entry parsed;
            const char *error = parse_entry(known, memory, line, &parsed);
            if (error) {
                return arena_format(memory, "%s:%zu: %s", known->path, number, error);
            }
            parsed.above = slice_trim(slice_part(text, comments, start - comments));
            comments = text.len - rest.len;
            LIST_ADD(memory, known->entries, parsed);
        }
    }
    known->head = slice_trim(known->head);
    slice last = slice_trim(slice_from(text, comments));
    *(known->entries.count || known->head.len ? &known->foot : &known->head) = last;
    return NULL;
}

baseline *baseline_load(arena *memory, const catalogue *rules, const char *path,
                        bool may_be_missing, const char **error) {
    baseline *known = ARENA_NEW(memory, baseline);
    *known = (baseline){.rules = rules, .path = path};
    bool missing = access(path, F_OK) != 0 && errno == ENOENT;
    if (missing && may_be_missing) {
        known->head = slice_of("# Known failures, for `mcpassay check --baseline`. "
                               "A line is RULE [REVISION] [# comment].");
        return known;
    }
    slice text = {0};
    const char *cause = file_read(memory, path, &text);
    known->crlf = slice_contains(text, "\r\n");
    for (size_t i = 0; i < text.len; i++) {
        if (text.data[i] == '\r' && text.data[i + 1] != '\n') {
            ((char *)text.data)[i] = '\n'; // or the first comment would swallow the file
        }
    }
    *error = cause ? arena_format(memory, "%s: %s%s", path, cause,
                                  missing ? "; --update-baseline creates it" : "")
                   : parse(known, memory, text);
    return *error ? NULL : known;
}

static table index_results(arena *memory, const run_report *report) {
    table by_id = {0};
    for (size_t i = 0; i < report->results.count; i++) {
        result *item = &report->results.items[i];
        outcomes *found = table_get(&by_id, slice_of(item->id));
        if (!found) {
            found = ARENA_NEW(memory, outcomes);
            table_put(&by_id, memory, slice_of(item->id), found);
        }
        found->in[item->revision] = item;
    }
    return by_id;
}

// The result in revision `which` that the entry speaks of, or NULL.
static result *result_of(const entry *line, const table *by_id, unsigned which) {
    const outcomes *found = table_get(by_id, slice_of(line->id));
    bool meant = line->revision == REVISION_COUNT || line->revision == which;
    return found && meant ? found->in[which] : NULL;
}

static bool excuses(const entry *line, const result *item) {
    return item && verdict_reaches(item->verdict, VERDICT_UNTESTED) &&
           item->verdict <= line->allowed;
}

// An entry without a revision may be about one that --revision left out of this run.
static bool left_out_an_era(const baseline *known, const entry *line, const run_report *report) {
    const unsigned modern = REVISION_BIT(REVISION_MODERN);
    unsigned due = report->revisions_spoken & catalogue_find(known->rules, line->id)->revisions;
    return line->revision == REVISION_COUNT &&
           ((due & modern & ~report->revisions_tested) ||
            ((due & ~modern) && !(due & ~modern & report->revisions_tested)));
}

// A run that was cut short proves no pass: the offending message may not have come yet.
static bool now_passes(const baseline *known, const entry *line, const table *by_id,
                       const run_report *report) {
    bool passed = false;
    for (unsigned which = 0; which <= REVISION_COUNT; which++) {
        const result *item = result_of(line, by_id, which);
        if (item && verdict_reaches(item->verdict, VERDICT_UNTESTED)) {
            return false;
        }
        passed |= item && item->verdict >= VERDICT_PASS;
    }
    return passed && !report->incomplete && !report->locked_out &&
           !left_out_an_era(known, line, report);
}

static const char *entry_text(arena *memory, const entry *line) {
    bool dated = line->revision != REVISION_COUNT;
    bool graded = line->allowed != VERDICT_FAIL;
    return arena_format(memory, "%s%s%s%s%s", line->id, dated ? " " : "",
                        dated ? revision_name(line->revision) : "", graded ? " " : "",
                        graded ? verdict_name(line->allowed) : "");
}

void baseline_apply(const baseline *known, arena *memory, run_report *report) {
    table by_id = index_results(memory, report);
    report->stale = (text_list){0};
    for (size_t i = 0; i < known->entries.count; i++) {
        const entry *line = &known->entries.items[i];
        for (unsigned which = 0; which <= REVISION_COUNT; which++) {
            result *item = result_of(line, &by_id, which);
            if (excuses(line, item)) {
                item->known = true;
            }
        }
        if (now_passes(known, line, &by_id, report)) {
            LIST_ADD(memory, report->stale, entry_text(memory, line));
        }
    }
}

static int compare_entries(const void *left, const void *right) {
    const entry *a = left;
    const entry *b = right;
    int by_id = strcmp(a->id, b->id);
    int by_revision = (int)a->revision - (int)b->revision;
    return by_id ? by_id : by_revision ? by_revision : a->order < b->order ? -1 : 1;
}

static void write_lines(buffer *out, const baseline *known, slice lines) {
    while (lines.len) {
        buffer_add(out, next_text_line(&lines));
        buffer_text(out, known->crlf ? "\r\n" : "\n");
    }
}

static const char *save(baseline *known, arena *memory) {
    if (known->entries.count) {
        qsort(known->entries.items, known->entries.count, sizeof(entry), compare_entries);
    }
    buffer out = {0};
    write_lines(&out, known, known->head);
    write_lines(&out, known, slice_of(known->head.len ? "\n" : ""));
    for (size_t i = 0; i < known->entries.count; i++) {
        const entry *line = &known->entries.items[i];
        write_lines(&out, known, line->above);
        write_lines(&out, known,
                    slice_of(arena_format(memory, "%s%s%.*s", entry_text(memory, line),
                                          line->beside.len ? "  " : "", SLICE_ARG(line->beside))));
    }
    write_lines(&out, known, slice_of(known->foot.len && known->entries.count ? "\n" : ""));
    write_lines(&out, known, known->foot);
    const char *cause = file_write(known->path, buffer_slice(&out));
    buffer_free(&out);
    return cause ? arena_format(memory, "cannot write %s: %s", known->path, cause) : NULL;
}

// Drops the entries that pass. Their comments move to the end of the file.
static void drop_passing(baseline *known, arena *memory, const table *by_id,
                         const run_report *report) {
    buffer foot = {0};
    write_lines(&foot, known, known->foot);
    size_t kept = 0;
    for (size_t i = 0; i < known->entries.count; i++) {
        entry line = known->entries.items[i];
        if (now_passes(known, &line, by_id, report)) {
            write_lines(&foot, known, line.above);
            write_lines(&foot, known, line.beside);
        } else {
            known->entries.items[kept++] = line;
        }
    }
    known->entries.count = kept;
    known->foot = buffer_finish(&foot, memory);
}

const char *baseline_update(baseline *known, arena *memory, const run_report *report,
                            verdict fail_on) {
    table by_id = index_results(memory, report);
    drop_passing(known, memory, &by_id, report);
    bool *listed = arena_alloc(memory, report->results.count * sizeof(bool));
    for (size_t i = 0; i < known->entries.count; i++) {
        entry *line = &known->entries.items[i];
        for (unsigned which = 0; which <= REVISION_COUNT; which++) {
            const result *item = result_of(line, &by_id, which);
            if (item && verdict_reaches(item->verdict, fail_on)) {
                line->allowed = excuses(line, item) ? line->allowed : item->verdict;
                listed[item - report->results.items] = true;
            }
        }
    }
    for (size_t i = 0; i < report->results.count; i++) {
        const result *item = &report->results.items[i];
        bool unreached = item->verdict == VERDICT_UNTESTED && report->incomplete;
        if (!listed[i] && !unreached && verdict_reaches(item->verdict, fail_on) &&
            catalogue_find(known->rules, item->id)) {
            LIST_ADD(memory, known->entries,
                     (entry){.id = item->id, .revision = item->revision, .allowed = item->verdict});
        }
    }
    return save(known, memory);
}
