// The report for a terminal or a CI log. A server's text never starts a line.
#include "report/writers.h"

#include <string.h>

constexpr int GAPS_SHOWN = 8;
constexpr int IDS_WIDTH = 84;
constexpr int LABEL_WIDTH = 15;

#define PUT(out, ...) write_escaped(out, report_write_visible, __VA_ARGS__)

const char *coloured(arena *memory, bool colour, verdict which, const char *text) {
    static const char *const codes[] = {"2", "2", "32", "36", "33", "1;31", "1"};
    return colour ? arena_format(memory, "\033[%sm%s\033[0m", codes[which], text) : text;
}

static const char *dim(const digest *view, bool colour, const char *text) {
    return coloured(view->memory, colour, VERDICT_SKIP, text);
}

static const char *bold(const digest *view, bool colour, const char *text) {
    return coloured(view->memory, colour, VERDICT_COUNT, text);
}

static void write_field(buffer *out, const digest *view, bool colour, const char *indent,
                        const char *label, const char *text) {
    if (text && *text) {
        PUT(out, "%s%s %t\n", indent, dim(view, colour, arena_format(view->memory, "%-8s", label)),
            text);
    }
}

static void write_header(buffer *out, const digest *view, bool colour) {
    const run_report *report = view->report;
    if (report->server_name) {
        write_field(out, view, colour, "", "Server", view->server);
    }
    write_field(out, view, colour, "", "Target", view->target);
    write_field(out, view, colour, "", "Speaks", digest_revisions(view));
}

static void write_rules(buffer *out, const digest *view, const area *group, bool colour) {
    for (size_t i = 0; i < group->results.count; i++) {
        const result *item = group->results.items[i];
        const char *label = arena_format(view->memory, "%-8s", result_label(item));
        PUT(out, "      %s %s %t%s%t\n", coloured(view->memory, colour, item->verdict, label),
            dim(view, colour, revision_name(item->revision)), item->id, item->message ? ": " : "",
            item->message);
    }
}

static void write_areas(buffer *out, const digest *view, terminal_style style) {
    const char *lead = "\n";
    // When nothing could be tested, a list of untested areas would only bury the cause.
    verdict least = view->report->status == EXIT_UNTESTED ? VERDICT_PASS : VERDICT_UNTESTED;
    for (size_t i = 0; i < view->areas.count; i++) {
        const area *group = view->areas.items[i];
        verdict worst = tally_worst(&group->counts);
        if (worst < least && !style.verbose) {
            continue;
        }
        buffer_format(out, "%s  %s %-*s %s\n", lead,
                      coloured(view->memory, style.colour, worst,
                               verdict_sign(worst == VERDICT_NOTE ? VERDICT_PASS : worst)),
                      LABEL_WIDTH, visible_text(view->memory, group->name),
                      tally_text(view->memory, &group->counts, style.verbose));
        lead = "";
        if (style.verbose) {
            write_rules(out, view, group, style.colour);
        }
    }
}

// As many ids as fit on a line.
static const char *ids_text(const digest *view, const text_list *ids) {
    buffer out = {0};
    size_t shown = 0;
    while (shown < ids->count && (!shown || out.len + strlen(ids->items[shown]) < IDS_WIDTH)) {
        PUT(&out, "%s%t", shown ? ", " : "", ids->items[shown]);
        shown++;
    }
    if (shown < ids->count) {
        buffer_format(&out, " and %zu more", ids->count - shown);
    }
    return buffer_finish(&out, view->memory).data;
}

static void write_gaps(buffer *out, const digest *view, terminal_style style) {
    if (!view->gaps.count || view->report->status == EXIT_UNTESTED) {
        return;
    }
    PUT(out, "\n%s\n", bold(view, style.colour, "Untested"));
    size_t shown = 0;
    for (; shown < view->gaps.count && (shown < GAPS_SHOWN || style.verbose); shown++) {
        const gap *group = view->gaps.items[shown];
        PUT(out, "  - %t\n    %s\n", group->reason,
            dim(view, style.colour, ids_text(view, &group->ids)));
    }
    if (shown < view->gaps.count) {
        PUT(out, "  - and %z more; --verbose lists them\n", view->gaps.count - shown);
    }
}

static void write_list(buffer *out, const char *title, const text_list *items) {
    for (size_t i = 0; i < items->count; i++) {
        PUT(out, i ? "%s  - %t\n" : "\n%s\n  - %t\n", i ? "" : title, items->items[i]);
    }
}

static void write_problem_body(buffer *out, const digest *view, const problem *found,
                               const char *indent, bool colour) {
    const result *item = found->first;
    const evidence *proof = item->evidence ? item->evidence : &(evidence){0};
    write_field(out, view, colour, indent, "problem", item->message);
    for (size_t i = 0; i < found->others.count; i++) {
        write_field(out, view, colour, indent, "also", problem_variant(view->memory, found, i));
    }
    write_field(out, view, colour, indent, "rule", item->requirement);
    write_field(out, view, colour, indent, "case", proof->case_name);
    write_field(out, view, colour, indent, "expected", proof->expected);
    write_field(out, view, colour, indent, "actual", proof->actual);
    write_wire_log(out, proof,
                   &(wire_style){report_write_visible, arena_format(view->memory, "%s  ", indent),
                                 colour ? "\033[1;4;31m" : "", "\033[0m"});
    write_field(out, view, colour, indent, "fix", found->fix);
    write_field(out, view, colour, indent, "spec", section_url(view->memory, item->section));
    write_field(out, view, colour, indent, "repeat", proof->command);
    write_field(out, view, colour, indent, "rerun", proof->rerun);
}

void write_problem_quoted(buffer *out, const digest *view, const problem *found,
                          text_writer *escape, const char *line_end) {
    buffer body = {0};
    write_problem_body(&body, view, found, "", false);
    for (slice rest = buffer_slice(&body); rest.len;) {
        escape(out, slice_next(&rest, '\n'));
        buffer_text(out, line_end);
    }
    buffer_free(&body);
}

static void write_problem(buffer *out, const digest *view, const problem *found,
                          terminal_style style) {
    const result *item = found->first;
    verdict tone = item->known ? VERDICT_NOTE : item->verdict;
    PUT(out, "\n%s %s  %s\n", coloured(view->memory, style.colour, tone, problem_title(found)),
        bold(view, style.colour, visible_text(view->memory, item->id)),
        dim(view, style.colour, problem_scope(view->memory, found)));
    if (style.verbose || (!item->known && item->verdict != VERDICT_NOTE)) {
        write_problem_body(out, view, found, "  ", style.colour);
        return;
    }
    write_field(out, view, style.colour, "  ", "problem", result_message(item));
    write_field(out, view, style.colour, "  ", "fix", item->known ? NULL : found->fix);
}

static void write_cause(buffer *out, const digest *view, bool colour) {
    const run_report *report = view->report;
    if (report->incomplete) {
        const char *title = report->status == EXIT_UNTESTED ? "Stopped:" : "Cut short:";
        PUT(out, "\n%s %t\n", coloured(view->memory, colour, VERDICT_FAIL, title),
            report->incomplete);
    }
    if (slice_trim(report->server_stderr).len) {
        buffer_text(out, "The server's stderr ends with:\n");
        write_stderr_tail(out, report, report_write_visible, "  ");
    }
}

void write_terminal(buffer *out, const digest *view, terminal_style style) {
    const run_report *report = view->report;
    write_header(out, view, style.colour);
    write_areas(out, view, style);
    write_gaps(out, view, style);
    write_list(out, bold(view, style.colour, "Remarks"), &report->remarks);
    write_list(out, bold(view, style.colour, MIGRATION_TITLE), &report->migration);
    // The worst comes last, where the eye lands; each kind keeps the catalogue's order.
    for (size_t end = view->problems.count, start = end; end > 0; end = start) {
        const char *kind = result_label(view->problems.items[end - 1]->first);
        while (start > 0 && text_is(result_label(view->problems.items[start - 1]->first), kind)) {
            start--;
        }
        for (size_t i = start; i < end; i++) {
            write_problem(out, view, view->problems.items[i], style);
        }
    }
    write_list(out, coloured(view->memory, style.colour, VERDICT_FAIL, STALE_TITLE),
               &report->stale);
    write_cause(out, view, style.colour);
    PUT(out, "\n%s: %s\n",
        coloured(view->memory, style.colour,
                 report->status == EXIT_PASSED ? VERDICT_PASS : VERDICT_FAIL, digest_outcome(view)),
        digest_total(view));
}
