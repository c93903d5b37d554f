// A report sorted for reading: what the writers for people have in common.
#ifndef REPORT_DIGEST_H
#define REPORT_DIGEST_H

#include "report/text.h"

#define MIGRATION_TITLE "To serve 2026-07-28"
#define STALE_TITLE "In the baseline but passing now; --update-baseline removes these"

// Known failures and warnings are counted apart from new ones.
typedef struct {
    size_t of[VERDICT_COUNT];
    size_t known;
} tally;

typedef struct {
    const char *name;
    tally counts;
    LIST(const result *) results;
} area;

// One rule's note, warning or failure, in all the revisions that have it.
typedef struct {
    const result *first;
    LIST(const result *) others; // those of other revisions with a lighter verdict or other words
    unsigned revisions;
    const char *fix; // may be NULL
} problem;

// The rules that are untested for one reason.
typedef struct {
    const char *reason;
    text_list ids;
} gap;

typedef struct {
    arena *memory;
    const catalogue *rules;
    const run_report *report;
    const char *server; // its name and version, or else the target
    const char *target; // with its transport
    verdict fail_on;
    tally counts;
    LIST(area *) areas;
    LIST(problem *) problems; // failures, warnings, notes, then known ones
    LIST(gap *) gaps;         // the widest first
} digest;

digest *digest_new(arena *memory, const catalogue *rules, const run_report *report);
// The verdict's name, or "known".
const char *result_label(const result *item);
// One character.
const char *verdict_sign(verdict which);
// The result's message, or else its rule.
const char *result_message(const result *item);
// Whether the result turns the exit status to 1.
bool digest_gates_on(const digest *view, const result *item);
// A problem of this one result.
problem digest_problem_of(const digest *view, const result *item);
// "FAIL", "WARN", "NOTE" or "KNOWN".
const char *problem_title(const problem *found);
// One of the problem's `others`: "warn in 2025-11-25", and its message if that differs.
const char *problem_variant(arena *memory, const problem *found, size_t index);
// "MUST in 2026-07-28, seen 3 times"
const char *problem_scope(arena *memory, const problem *found);
// The heaviest verdict counted; a known failure weighs as a note.
verdict tally_worst(const tally *counts);
// "12 passed, 1 failed"
const char *tally_text(arena *memory, const tally *counts, bool with_skipped);
// "Passed", "Failed" or "Could not test".
const char *digest_outcome(const digest *view);
// The counts, the requests and the time.
const char *digest_total(const digest *view);
// Which revisions the server speaks and which were tested; NULL when that is not known.
const char *digest_revisions(const digest *view);

#endif
