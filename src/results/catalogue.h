// The rules, from cases/*.tsv.
#ifndef RESULTS_CATALOGUE_H
#define RESULTS_CATALOGUE_H

#include "base/revision.h"
#include "base/table.h"

typedef enum { LEVEL_MUST, LEVEL_SHOULD, LEVEL_ADVICE } rule_level;
typedef enum { TRANSPORT_STDIO = 1, TRANSPORT_HTTP = 2, TRANSPORT_SSE = 4 } transport_kind;
constexpr int TRANSPORTS_ALL = TRANSPORT_STDIO | TRANSPORT_HTTP | TRANSPORT_SSE;

typedef struct {
    const char *id;
    size_t index;        // its place in the catalogue
    unsigned revisions;  // REVISION_BIT mask
    unsigned transports; // transport_kind mask
    rule_level level;
    const char *observe; // "passive", "probe", "call", or "no" when it cannot be seen from outside
    const char *requirement;
    const char *section; // a path under the specification's address; may be empty
    const char *note;    // how it is judged; may be empty
    const char *fix;     // the usual fix; may be empty
} rule;

typedef struct {
    LIST(rule *) rules;
    table by_id;
} catalogue;

catalogue *catalogue_load(arena *memory);
// Adds a rule written as a row of rules.tsv. Returns NULL, or what is wrong with the row.
const char *catalogue_add_row(catalogue *rules, arena *memory, slice row);
// NULL when there is none.
const rule *catalogue_find(const catalogue *rules, const char *id);
// The id most like a mistyped one, or NULL.
const char *catalogue_suggest(const catalogue *rules, const char *id);
// catalogue_find for an id as a user typed it, in any letter case.
const rule *catalogue_find_typed(const catalogue *rules, slice typed);
// Says that no rule has this id, and what may have been meant.
const char *catalogue_complaint(const catalogue *rules, arena *memory, const char *typed);

bool rule_is_checked(const rule *which);
// "MUST", "SHOULD" or "ADVICE".
const char *rule_level_name(rule_level level);
bool rule_level_parse(slice name, rule_level *level);
// "stdio", "http" or "sse".
const char *transport_kind_name(transport_kind kind);

#endif
