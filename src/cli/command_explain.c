// mcpassay explain: one rule in full.
#include "campaign/campaign.h"
#include "cli/commands.h"
#include "cli/usage.h"
#include "report/report.h"
#include "report/text.h"
#include "suite/case.h"

#include <getopt.h>

constexpr int LABEL_WIDTH = 11;
constexpr int TEXT_WIDTH = 80;

static const char help[] =
    "Usage: mcpassay explain RULE\n"
    "\n"
    "Show a rule, its place in the specification, how it is tested and the usual fix.\n"
    "\n"
    "Options:\n"
    "  -h, --help              show this help\n";

static void write_field(buffer *out, const char *label, const char *text) {
    for (slice rest = slice_of(text); rest.len; label = "") {
        buffer_format(out, "%-*s", LABEL_WIDTH, label);
        size_t start = out->len;
        for (slice after = rest, word; (word = slice_word(&after)).len; rest = after) {
            if (out->len > start && out->len - start + word.len >= TEXT_WIDTH) {
                break;
            }
            buffer_format(out, " %.*s", SLICE_ARG(word));
        }
        buffer_byte(out, '\n');
    }
}

static const char *how_it_is_tested(const rule *which) {
    if (text_starts(which->id, "fuzz.")) {
        return "By `mcpassay fuzz`, and by `mcpassay replay` of its finding.";
    }
    if (text_is(which->observe, "passive")) {
        return "Passively: on every message that the server sends.";
    }
    if (text_is(which->observe, "probe")) {
        return "By a probe: a request made for the purpose.";
    }
    if (text_is(which->observe, "call")) {
        return "By a call: it takes a tool, prompt or resource that shows the behaviour. A tool "
               "runs only if it declares readOnlyHint, or if --call or --config names it.";
    }
    return "Not at all: it cannot be observed from outside the server.";
}

static void write_rule(buffer *out, arena *memory, const rule *which) {
    buffer transports = {0};
    for (unsigned kind = TRANSPORT_STDIO; kind <= TRANSPORT_SSE; kind <<= 1U) {
        if (which->transports & kind) {
            buffer_format(&transports, "%s%s", transports.len ? ", " : "",
                          transport_kind_name(kind));
        }
    }
    buffer_format(out, "%s (%s)\n\n", which->id, rule_level_name(which->level));
    write_field(out, "Rule", which->requirement);
    write_field(out, "Revisions", revisions_text(memory, which->revisions));
    write_field(out, "Transports", buffer_finish(&transports, memory).data);
    write_field(out, "Spec", section_url(memory, which->section));
    write_field(out, "Usual fix", which->fix);
    write_field(out, "Tested", how_it_is_tested(which));
    write_field(out, "", which->note);
}

static void write_cases(buffer *out, const case_list *cases, const rule *which) {
    for (size_t i = 0; i < cases->count; i++) {
        if (text_among(which->id, cases->items[i]->rules)) {
            buffer_byte(out, '\n');
            for (slice rest = cases->items[i]->text; rest.len;) {
                slice line = slice_next(&rest, '\n');
                buffer_format(out, "    %.*s\n", SLICE_ARG(line));
            }
        }
    }
}

static int explain(arena *memory, const char *typed) {
    catalogue *rules = catalogue_load(memory);
    case_list cases = {0};
    cases_load_built_in(memory, rules, &cases);
    campaign_add_rules(rules, memory);
    const rule *which = catalogue_find_typed(rules, slice_of(typed));
    if (!which) {
        return usage_unknown_rule(rules, typed);
    }
    buffer out = {0};
    write_rule(&out, memory, which);
    write_cases(&out, &cases, which);
    return report_print(&out) ? EXIT_PASSED : EXIT_USAGE;
}

int command_explain(int argc, char **argv) {
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    int code = getopt_long(argc, argv, "h", options, NULL);
    if (code != -1) {
        return code == 'h' ? usage_help(help) : usage_hint("explain");
    }
    if (argc - optind != 1) {
        return usage_error("explain", "name one rule; `mcpassay list` shows them");
    }
    arena *memory = arena_new();
    int status = explain(memory, argv[optind]);
    arena_free(memory);
    return status;
}
