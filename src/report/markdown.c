// GitHub-flavoured Markdown, for a job summary.
#include "report/writers.h"

// GitHub drops a summary of over 1 MiB, so past this size problems lose their details.
constexpr int DETAILED_BYTES = 700 * 1000;

#define PUT(out, ...) write_escaped(out, write_markdown_text, __VA_ARGS__)

static void write_list(buffer *out, const char *title, const text_list *items) {
    for (size_t i = 0; i < items->count; i++) {
        PUT(out, i ? "%s- %t\n" : "\n### %s\n\n- %t\n", i ? "" : title, items->items[i]);
    }
}

static void write_problem(buffer *out, const digest *view, const problem *found) {
    const result *item = found->first;
    const char *url = section_url(view->memory, item->section);
    PUT(out, "\n**%s** %t (%s): %t", problem_title(found), item->id,
        problem_scope(view->memory, found), result_message(item));
    PUT(out, url ? " [Specification](%s)\n" : "\n", url);
    if (out->len < DETAILED_BYTES) {
        PUT(out, "\n<details%s><summary>Evidence</summary>\n\n<pre>\n",
            digest_gates_on(view, item) ? " open" : "");
        write_problem_quoted(out, view, found, write_markdown_preformatted, "\n");
        buffer_text(out, "</pre>\n\n</details>\n");
    }
}

static void write_areas(buffer *out, const digest *view) {
    const char *head = "\n| | Area | Rules |\n|---|---|---|\n";
    for (size_t i = 0; i < view->areas.count; i++) {
        const area *group = view->areas.items[i];
        verdict worst = tally_worst(&group->counts);
        if (worst != VERDICT_SKIP) {
            PUT(out, "%s| %s | %t | %s |\n", head, verdict_sign(worst), group->name,
                tally_text(view->memory, &group->counts, false));
            head = "";
        }
    }
}

static void write_gaps(buffer *out, const digest *view) {
    if (!view->gaps.count) {
        return;
    }
    buffer_text(out, "\n<details><summary>Untested</summary>\n\n");
    for (size_t i = 0; i < view->gaps.count; i++) {
        const gap *group = view->gaps.items[i];
        PUT(out, "- %t\n  - ", group->reason);
        for (size_t j = 0; j < group->ids.count; j++) {
            PUT(out, j + 1 < group->ids.count ? "%t, " : "%t\n", group->ids.items[j]);
        }
    }
    buffer_text(out, "\n</details>\n");
}

void write_markdown(buffer *out, const digest *view) {
    const run_report *report = view->report;
    const char *revisions = digest_revisions(view);
    PUT(out, "## mcpassay: %t\n\n**%s:** %s\n\n- Target: %t\n", view->server, digest_outcome(view),
        digest_total(view), view->target);
    PUT(out, revisions ? "- Speaks: %t\n" : "", revisions);
    PUT(out, report->incomplete ? "\n**Stopped:** %t\n" : "", report->incomplete);
    if (report->server_stderr.len) {
        buffer_text(out, "\nThe server's stderr ends with:\n\n<pre>\n");
        write_stderr_tail(out, report, write_markdown_preformatted, "");
        buffer_text(out, "</pre>\n");
    }
    write_areas(out, view);
    buffer_text(out, view->problems.count ? "\n### Problems\n" : "");
    for (size_t i = 0; i < view->problems.count; i++) {
        write_problem(out, view, view->problems.items[i]);
    }
    write_list(out, STALE_TITLE, &report->stale);
    write_list(out, MIGRATION_TITLE, &report->migration);
    write_list(out, "Remarks", &report->remarks);
    write_gaps(out, view);
}

static void write_matrix_row(buffer *out, const matrix *grid, const matrix_row *row) {
    const char *url = section_url(grid->memory, row->sample->section);
    PUT(out, url ? "| [%t](%s) |" : "| %t |", row->sample->id, url);
    for (size_t i = 0; i < grid->columns.count; i++) {
        verdict which = matrix_cell_verdict(row->cells[i]);
        PUT(out, which == VERDICT_FAIL ? " **%s** |" : " %s |", verdict_sign(which));
    }
    buffer_byte(out, '\n');
}

void write_matrix_markdown(buffer *out, const matrix *grid) {
    buffer_text(out, "## mcpassay: rules by server\n\n"
                     "| Report | Server | Speaks | Outcome | Rules |\n|---|---|---|---|---|\n");
    for (size_t i = 0; i < grid->columns.count; i++) {
        const digest *view = grid->columns.items[i].view;
        PUT(out, "| %t | %t | %t | %s | %s |\n", grid->columns.items[i].label, view->server,
            digest_revisions(view), digest_outcome(view),
            tally_text(grid->memory, &view->counts, false));
    }
    PUT(out, "\nThe rules with a problem in any report follow: %s\n\n| Rule |",
        matrix_legend(grid));
    for (size_t i = 0; i < grid->columns.count; i++) {
        PUT(out, " %t |", grid->columns.items[i].label);
    }
    buffer_text(out, "\n|---|");
    for (size_t i = 0; i < grid->columns.count; i++) {
        buffer_text(out, ":-:|");
    }
    buffer_byte(out, '\n');
    for (size_t i = 0; i < grid->areas.count; i++) {
        const matrix_area *group = grid->areas.items[i];
        for (size_t j = 0; j < group->rows.count; j++) {
            if (group->rows.items[j]->worst > VERDICT_PASS) {
                write_matrix_row(out, grid, group->rows.items[j]);
            }
        }
    }
}
