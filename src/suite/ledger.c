#include "suite/ledger.h"

#include "suite/evidence.h"

#include <fnmatch.h>
#include <string.h>

typedef struct {
    result *found;
    bool of_channel; // no exchange is to blame
} entry;

struct ledger {
    arena *memory;
    const catalogue *rules;
    const secrets *known;
    const char *arguments;
    entry (*entries)[REVISION_COUNT];
};

static bool matches(const text_list *globs, const char *id) {
    for (size_t i = 0; i < globs->count; i++) {
        if (fnmatch(globs->items[i], id, FNM_CASEFOLD) == 0) {
            return true;
        }
    }
    return false;
}

bool rule_matches(slice glob, const char *id) {
    bool open_ended = slice_ends(glob, "*");
    glob.len -= open_ended;
    return strncmp(id, glob.data, glob.len) == 0 && (open_ended || !id[glob.len]);
}

bool rule_matches_any(const char *globs, const char *id) {
    for (slice rest = slice_of(globs); rest.len;) {
        if (rule_matches(slice_next(&rest, ' '), id)) {
            return true;
        }
    }
    return false;
}

bool rule_selected(const rule_selection *selection, const char *id) {
    return (!selection->only.count || matches(&selection->only, id)) &&
           !matches(&selection->skip, id);
}

ledger *ledger_new(arena *memory, const catalogue *rules, const secrets *known,
                   const char *arguments) {
    ledger *book = ARENA_NEW(memory, ledger);
    *book = (ledger){memory, rules, known, arguments,
                     arena_alloc(memory, rules->rules.count * sizeof *book->entries)};
    return book;
}

result *ledger_get(const ledger *book, const rule *which, revision in) {
    return book->entries[which->index][in].found;
}

result *ledger_put(ledger *book, const rule *which, revision in, verdict outcome,
                   const char *text) {
    result *made = book->entries[which->index][in].found = ARENA_NEW(book->memory, result);
    *made = (result){.id = which->id,
                     .revision = in,
                     .level = which->level,
                     .verdict = outcome,
                     .requirement = which->requirement,
                     .section = which->section,
                     .message = secrets_redact_text(book->known, book->memory, text)};
    return made;
}

static void record(void *context, const rule *which, const finding *what) {
    ledger *book = context;
    verdict outcome = finding_verdict(which, what->seen.grade);
    result *known = ledger_get(book, which, what->revision);
    if (known && known->verdict >= outcome) {
        known->occurrences += known->verdict == outcome && outcome > VERDICT_PASS;
        return;
    }
    result *made = ledger_put(book, which, what->revision, outcome,
                              outcome == VERDICT_PASS ? NULL : what->seen.message);
    if (outcome > VERDICT_PASS) {
        book->entries[which->index][what->revision].of_channel = !what->about;
        made->occurrences = 1;
        made->evidence = evidence_collect(book->memory, book->known, what);
        if (book->arguments) {
            made->evidence->rerun = arena_format(book->memory, "mcpassay check --only %s %s",
                                                 which->id, book->arguments);
        }
    }
}

reporter ledger_reporter(ledger *book) {
    return (reporter){.rules = book->rules, .found = record, .context = book};
}

void ledger_skip(ledger *book, const char *id, revision in, const char *why) {
    const rule *which = catalogue_find(book->rules, id);
    if (!ledger_get(book, which, in)) {
        ledger_put(book, which, in, VERDICT_SKIP, why);
    }
}

void ledger_move_channel_problems(ledger *book, revision from, revision to) {
    for (size_t i = 0; i < book->rules->rules.count; i++) {
        const rule *which = book->rules->rules.items[i];
        entry *stray = &book->entries[i][from];
        entry *home = &book->entries[i][to];
        // Only what holds in every revision can be wrong whichever is spoken.
        bool binds_all = which->revisions == REVISIONS_ALL || text_starts(which->id, "json.");
        if (stray->of_channel && binds_all && (which->revisions & REVISION_BIT(to)) &&
            (!home->found || home->found->verdict < stray->found->verdict)) {
            *home = *stray;
            home->found->revision = to;
        }
        *stray = (entry){0};
    }
}

size_t ledger_count(const ledger *book, verdict outcome, unsigned revisions) {
    size_t count = 0;
    for (size_t i = 0; i < book->rules->rules.count; i++) {
        for (revision in = 0; in < REVISION_COUNT; in++) {
            const result *found = book->entries[i][in].found;
            count += (revisions & REVISION_BIT(in)) && found && found->verdict == outcome;
        }
    }
    return count;
}
