// What a run found: the one model that every report is written from. Its texts are already free
// of secrets, but may hold any other byte that a server sent.
#ifndef RESULTS_RESULTS_H
#define RESULTS_RESULTS_H

#include "results/catalogue.h"
#include "results/secrets.h"

typedef enum { EXIT_PASSED, EXIT_FAILED, EXIT_USAGE, EXIT_UNTESTED } exit_status;

// In rising order of weight: a later one replaces an earlier one for the same rule.
typedef enum {
    VERDICT_SKIP,
    VERDICT_UNTESTED,
    VERDICT_PASS,
    VERDICT_NOTE,
    VERDICT_WARN,
    VERDICT_FAIL,
    VERDICT_COUNT
} verdict;

typedef enum { WIRE_SENT, WIRE_RECEIVED, WIRE_EVENT } wire_direction;

// One message or HTTP head; or, as an event, a sentence such as "exited with status 1".
typedef struct {
    wire_direction direction;
    double time; // seconds into the run
    slice bytes;
    size_t mark, mark_len;        // the offending part of `bytes`; no mark when mark_len is 0
    size_t cut_before, cut_after; // bytes left out
} wire_line;

typedef struct {
    const char *case_name; // any of these texts may be NULL
    const char *expected;
    const char *actual;
    const char *command; // a curl command or a printf pipe that repeats it
    const char *rerun;   // the mcpassay command with --only
    LIST(wire_line) wire;
} evidence;

typedef struct {
    const char *id;
    revision revision;
    rule_level level;
    verdict verdict;
    const char *requirement;
    const char *section;
    const char *message; // may be NULL for a pass
    evidence *evidence;  // for a note, warn or fail; else NULL
    size_t occurrences;  // of the problem
    bool known;          // a failure that the baseline lists
} result;

typedef struct {
    const char *target;                       // the URL, command or file
    const char *transport;                    // "stdio", "http", "sse" or "file"
    const char *era;                          // "modern", "dual-era", "legacy"; NULL when unknown
    const char *server_name, *server_version; // may be NULL
    unsigned revisions_spoken, revisions_tested;
    LIST(result) results;
    text_list remarks;      // about the run, such as what was sampled
    text_list migration;    // for a legacy-only server: what to change for 2026-07-28
    text_list stale;        // baseline entries that now pass
    const char *incomplete; // why the server could not be tested to the end, or NULL
    bool locked_out;        // the server never let us in; `incomplete` says how
    slice server_stderr;    // its end, when incomplete
    size_t requests;
    double seconds;
    verdict fail_on; // as given to report_conclude
    exit_status status;
} run_report;

// "sent", "received" or "event".
const char *wire_direction_name(wire_direction direction);
const char *verdict_name(verdict which);
// VERDICT_COUNT for any other text.
verdict verdict_parse(slice name);
// Whether `which` is at least as bad as `fail_on`, in the order untested, warn, fail.
bool verdict_reaches(verdict which, verdict fail_on);
// Sets and returns the report's status, and `incomplete` when no rule was judged. `fail_on` is
// VERDICT_FAIL, VERDICT_WARN or VERDICT_UNTESTED.
exit_status report_conclude(run_report *report, verdict fail_on);
// A copy of `line` that is redacted and then cut to the part around its mark. If `line` is a
// cut copy itself, its `cut_after` must say so.
wire_line wire_excerpt(arena *memory, const secrets *known, wire_line line);

#endif
