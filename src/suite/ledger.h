// Keeps the weightiest finding for each rule and revision.
#ifndef SUITE_LEDGER_H
#define SUITE_LEDGER_H

#include "suite/finding.h"

// Globs over rule ids.
typedef struct {
    text_list only, skip;
} rule_selection;

typedef struct ledger ledger;

// `globs` are ids separated by spaces; one that ends in * is a prefix.
bool rule_matches_any(const char *globs, const char *id);
bool rule_matches(slice glob, const char *id);
bool rule_selected(const rule_selection *selection, const char *id);

// `arguments` are the user's, quoted, for the command that reruns one rule; or NULL.
ledger *ledger_new(arena *memory, const catalogue *rules, const secrets *known,
                   const char *arguments);
reporter ledger_reporter(ledger *book);
// Says that a rule does not apply, unless something else is found about it.
void ledger_skip(ledger *book, const char *id, revision in, const char *why);
// NULL when nothing is known of the rule.
result *ledger_get(const ledger *book, const rule *which, revision in);
// A result with no finding behind it.
result *ledger_put(ledger *book, const rule *which, revision in, verdict outcome, const char *text);
// While the era is unknown, traffic is filed under revisions that may turn out not to be spoken.
// Moves what was wrong with the channel itself from `from` to `to`.
void ledger_move_channel_problems(ledger *book, revision from, revision to);
size_t ledger_count(const ledger *book, verdict outcome, unsigned revisions);

#endif
