// From the ledger to the report. A rule with no finding is skipped or untested, and says why.
#include "suite/facts.h"
#include "suite/probes/probes.h"

#define ADD_TRIGGER(name) "add to --config: \"triggers\": {\"" name "\": {\"tool\": \"NAME\"}}"
#define ADD_TOKEN(name) "add to --config: \"tokens\": {\"" name "\": \"VARIABLE\"}"
#define ADD_INPUT(extra)                                                                           \
    "no call asked for this input; add to --config: \"triggers\": {\"input\": [{\"tool\": "        \
    "\"NAME\"" extra "}]}"
#define ADD_UPDATE                                                                                 \
    "add to --config: \"triggers\": {\"resourceUpdated\": {\"tool\": \"NAME\", \"uri\": \"URI\"}}"
#define ADD_CALL                                                                                   \
    "no tool call succeeded; allow a tool with --call NAME, or add to --config: \"tools\": "       \
    "{\"NAME\": {\"arguments\": {}}}"

// The first row that matches counts. A rule applies when its facts hold; it is then untested, and
// `unlock` says what would supply the evidence. With no `unlock` the rule governs something
// optional that the server turned out not to do, and is skipped.
static const struct {
    const char *globs, *facts, *unlock;
} conditions[] = {
    {"tools.capability-declared prompts.capability-declared resources.capability-declared", "",
     NULL},
    {"tools.list-changed.sent", "tools-change", ADD_TRIGGER("toolsListChanged")},
    {"prompts.list-changed.sent", "prompts-change", ADD_TRIGGER("promptsListChanged")},
    {"resources.list-changed.sent", "resources-change", ADD_TRIGGER("resourcesListChanged")},
    {"resources.updated.* resources.subscribe.updates-only-after", "subscribe", ADD_UPDATE},
    {"subscriptions.close.* cancel.server.only-subscriptions", "changes",
     ADD_TRIGGER("closeSubscriptions")},
    {"subscriptions.filter.respected subscriptions.no-unsolicited stdio.cancel.silence", "changes",
     ADD_TRIGGER("toolsListChanged")},
    {"subscriptions.*", "changes", NULL},
    {"http.streams.no-broadcast", "changes session", ADD_TRIGGER("toolsListChanged")},
    {"cancel.stops-work", "tools", ADD_TRIGGER("slow")},
    {"http.disconnect.*", "tools",
     "add to --config: \"triggers\": {\"slow\": {\"tool\": \"NAME\"}, \"slowFinished\": {\"tool\": "
     "\"NAME\"}}"},
    {"progress.*", "tools", "no call reported progress; " ADD_TRIGGER("progress")},
    {"logging.set-level.* logging.invalid-level", "logging", NULL},
    {"logging.*", "logging", "no call sent a log message; " ADD_TRIGGER("log")},
    {"mrtr.state.single-use", "tools", ADD_INPUT(", \"singleUse\": true")},
    {"mrtr.state.bound-to-principal caching.public-is-not-personal", "protected",
     ADD_TOKEN("secondUser")},
    {"mrtr.state.integrity mrtr.state.bound-to-request", "tools",
     ADD_INPUT(", \"protectedState\": true")},
    {"elicitation.url.required-error cancel.server.own-requests", "", NULL},
    {"mrtr.* elicitation.* sampling.* roots.* capability.client.* caching.no-hints-on-interim "
     "jsonrpc.server-request.*",
     "tools", ADD_INPUT("")},
    {"http.param.* tools.x-mcp-header.safe-integer", "http mirrors",
     "no tool with such an x-mcp-header parameter may run; allow one with --call NAME"},
    {"tools.x-mcp-header.*", "mirrors", NULL},
    {"tools.structured.conforms", "output-schemas", ADD_CALL},
    {"tools.output-schema.* tools.structured.*", "output-schemas", NULL},
    {"tools.call.failure-in-result", "tools", ADD_TRIGGER("failure")},
    {"tools.call.* tools.name.case-sensitive content.block-shape", "tools", ADD_CALL},
    {"tools.*", "tools", NULL},
    {"prompts.get.shape", "prompts",
     "no prompt could be got; add to --config: \"prompts\": {\"NAME\": {\"arguments\": {}}}"},
    {"prompts.*", "prompts", NULL},
    {"resources.file.no-traversal", "files",
     "add to --config: \"outsideFile\": {\"uri\": \"file:///...\", \"contains\": \"TEXT\"}"},
    {"resources.templates.mime-type", "templates", NULL},
    {"resources.read.shape", "resources",
     "no resource could be read; add to --config: \"resources\": [\"URI\"]"},
    {"resources.*", "resources", NULL},
    {"completion.*", "completions", NULL},
    {"pagination.* caching.scope-same-across-pages", "pages", NULL},
    {"http.modern-only.* version.initialize.*", "!dual-era", NULL},
    {"version.dual-era.*", "dual-era", NULL},
    {"http.session.*", "session", NULL},
    {"auth.audience.checked", "protected", ADD_TOKEN("otherAudience")},
    {"auth.audience.any-case", "protected", ADD_TOKEN("upperCaseAudience")},
    {"auth.insufficient-scope.*", "protected",
     ADD_TOKEN("narrowScope") ", "
                              "and the trigger \"scoped\""},
    {"auth.scope.hierarchy", "protected",
     ADD_TOKEN("broadScope") ", "
                             "and the trigger \"scoped\""},
    {"auth.query-token.ignored", "protected",
     "it puts a token in a URL, which gets logged; " ADD_TOKEN("disposable")},
    {"auth.metadata.*", "protected", "the metadata was not found, or lacks that part"},
    {"auth.bearer-header.accepted auth.every-request", "protected",
     "give a token with --bearer-env VARIABLE"},
    {"auth.*", "protected", NULL},
    {"advice.browser.*", "browser", NULL},
    {"advice.replica.*", "replicas", NULL},
    {"advice.soak.*", "soak", NULL},
    {"advice.shutdown.*", "soak hosted", NULL},
    {"advice.http.bind", "hosted loopback", NULL},
    {"*", "", NULL},
};

static size_t condition_for(const char *id) {
    size_t row = 0;
    while (!rule_matches_any(conditions[row].globs, id)) {
        row++;
    }
    return row;
}

// Whether a task that judges the rule did not run to its end.
static bool was_cut_off(const plan *of, const char *id) {
    for (size_t i = 0; i < of->tasks.count; i++) {
        if (of->tasks.items[i].state != TASK_DONE &&
            rule_matches_any(of->tasks.items[i].kind->rules, id)) {
            return true;
        }
    }
    return false;
}

static result *settle(const plan *of, const rule *which) {
    run *in = of->run;
    result *found = ledger_get(in->ledger, which, of->revision);
    if (found && found->verdict > VERDICT_SKIP) {
        return found;
    }
    size_t row = condition_for(which->id);
    const char *unmet = facts_unmet(in->memory, of->facts, conditions[row].facts);
    verdict outcome = VERDICT_SKIP;
    const char *why = NULL;
    if (!rule_binds(which, of->revision, in->found.channel)) {
        why = "it is for another transport";
    } else if (unmet && of->first) {
        why = facts_explain(unmet);
    } else if (found) {
        return found;
    } else {
        why = in->report->locked_out
                  ? "the server did not let us in; give credentials with -H or --bearer-env"
              : of->blocked            ? of->blocked
              : in->report->incomplete ? "the run ended early"
              : was_cut_off(of, which->id)
                  ? "its case could not be run after an earlier problem; try it with --jobs 1"
                  : conditions[row].unlock;
        outcome = why ? VERDICT_UNTESTED : VERDICT_SKIP;
    }
    return ledger_put(in->ledger, which, of->revision, outcome,
                      why ? why : "the server does nothing that this rule governs");
}

static void add_results(const plan *of) {
    run *in = of->run;
    const check_options *options = in->options;
    for (size_t i = 0; i < options->rules->rules.count; i++) {
        const rule *which = options->rules->rules.items[i];
        const result *found = ledger_get(in->ledger, which, of->revision);
        if (!(which->revisions & REVISION_BIT(of->revision)) || !rule_is_checked(which) ||
            !rule_selected(&options->selection, which->id) ||
            ((options->replaying || text_is(which->id, "revision.demanded")) &&
             (!found || found->verdict == VERDICT_SKIP))) {
            continue;
        }
        LIST_ADD(in->memory, in->report->results, *settle(of, which));
    }
}

void run_conclude(run *of) {
    const rule *demanded = catalogue_find(of->options->rules, "revision.demanded");
    for (revision in = REVISION_COUNT; in-- > 0;) {
        if (of->refused & REVISION_BIT(in)) {
            LIST_ADD(of->memory, of->report->results, *ledger_get(of->ledger, demanded, in));
        } else if (of->options->demanded & of->report->revisions_spoken & REVISION_BIT(in)) {
            ledger_put(of->ledger, demanded, in, VERDICT_PASS, NULL);
        }
        if (of->plans.count && !(of->report->revisions_tested & REVISION_BIT(in))) {
            ledger_move_channel_problems(of->ledger, in, of->plans.items[0]->revision);
        }
    }
    for (size_t i = 0; i < of->plans.count; i++) {
        add_results(of->plans.items[i]);
    }
    if (text_is(of->report->era, "legacy") && !of->options->replaying) {
        advise_migration(of);
    }
}
