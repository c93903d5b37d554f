// Case files (docs/cases.md): the built-in suite, a user's own tests, fuzz seeds and findings.
#ifndef SUITE_CASE_H
#define SUITE_CASE_H

#include "suite/finding.h"

// Where and when a task runs.
typedef enum {
    PLACE_MAIN,     // on the main session, beside others
    PLACE_FEATURES, // the same, afterwards: only here are log messages asked for
    PLACE_FIRST,    // on the second session before its opening, one at a time
    PLACE_SECOND,   // on the second session, which declares no client capability
    PLACE_NEW,      // on a session of its own, before any opening
    PLACE_FRESH,    // on a session of its own, opened
    PLACE_ALONE,    // on the main session; one at a time where messages share a channel
    PLACE_LAST,     // on the main session, with nothing else running: it may change the server
    PLACE_INVALID,  // on the second session, which it may break
    PLACE_END_MAIN, // these end their session
    PLACE_END_SECOND,
    PLACE_PREPARE, // on the main session, before all else
    PLACE_FLOWS,   // on the main session, beside others, once the tools' habits are known
    PLACE_COUNT
} place;

// A line of keyword and arguments. Arguments may hold ${variables}.
typedef struct {
    size_t line;
    const char *keyword;
    const char *rest;
} clause;

typedef enum {
    STEP_SEND,
    STEP_EXPECT,
    STEP_WAIT,
    STEP_SETTLE,
    STEP_CANCEL,
    STEP_DISCONNECT
} step_kind;

typedef struct {
    step_kind kind;
    const char *label;
    const char *rule; // the one in force
    // STEP_SEND: the method, `notify`, `raw`, `json` or an HTTP method, and then the modifiers.
    // STEP_EXPECT: the alternatives, the first under the keyword `or`.
    LIST(clause) clauses;
} step;

typedef struct {
    const char *name;
    const char *file;
    slice text;        // its own lines
    const char *rules; // separated by spaces
    const char *when;  // facts, separated by spaces
    place place;
    bool built_in;
    LIST(step) steps;
} test_case;
typedef LIST(test_case *) case_list;

// Adds the cases of a file, and the rules that it defines. Returns NULL, or
// "FILE: line N: cause".
const char *cases_parse(arena *memory, catalogue *rules, const char *file, slice text,
                        case_list *cases);
// A file, or every *.case of a folder in the order of their names.
const char *cases_load(arena *memory, catalogue *rules, const char *path, case_list *cases);
// Every *.case of a folder, which may hold none.
const char *cases_load_any(arena *memory, catalogue *rules, const char *folder, case_list *cases);
void cases_load_built_in(arena *memory, catalogue *rules, case_list *cases);

// Writes bytes as the quoted argument of `raw`.
void case_quote(buffer *out, slice bytes);
// The reverse. False unless `quoted` is one quoted string with known escapes.
bool case_unquote(buffer *out, slice quoted);

// What a variable stands for: a JSON value, or NULL when there is none.
typedef const cJSON *case_lookup(void *context, const char *name);
typedef enum { EXPAND_JSON, EXPAND_RAW, EXPAND_HEADER, EXPAND_PLAIN } expansion;
// Replaces the variables of `text`. Returns NULL, and sets `missing`, when one has no value.
const char *case_expand(arena *memory, const char *text, expansion how, case_lookup *lookup,
                        void *context, const char **missing);
// Builds the request of a STEP_SEND. Returns NULL, or why it cannot be built.
const char *case_build_request(session *on, arena *memory, const step *send, case_lookup *lookup,
                               void *context, request *built);

// Whether the conditions of one alternative hold for `x`. With a NULL `x`, only whether they can
// be read: `error` is set when not.
bool case_conditions_hold(arena *memory, const char *conditions, const exchange *x,
                          const char **error);

#endif
