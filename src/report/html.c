// One self-contained page. It has no script: reports/template.html filters and opens with CSS.
#include "base/embedded.h"
#include "report/writers.h"

extern const embedded_file embedded_templates[];

#define PUT(out, ...) write_escaped(out, write_markup_text, __VA_ARGS__)

// Writes the template up to its next `slot`.
static void write_until(buffer *out, slice *page, const char *slot) {
    size_t at = slice_find(*page, slice_of(slot));
    buffer_add(out, slice_part(*page, 0, at));
    *page = slice_from(slice_from(*page, at), slice_of(slot).len);
}

// Returns what ends the page.
static slice start_page(buffer *out, const char *title) {
    slice page = embedded_templates[0].bytes;
    write_until(out, &page, "{{title}}");
    write_markup_text(out, slice_of(title));
    write_until(out, &page, "{{body}}");
    return page;
}

static void write_term(buffer *out, const char *pattern, const char *term, const char *text) {
    if (text) {
        PUT(out, "<dt>%s</dt><dd>", term);
        PUT(out, pattern, text, text);
        buffer_text(out, "</dd>");
    }
}

static void write_evidence(buffer *out, const digest *view, const problem *found) {
    const result *item = found->first;
    const evidence *proof = item->evidence ? item->evidence : &(evidence){0};
    buffer_text(out, "<dl>");
    for (size_t i = 0; i < found->others.count; i++) {
        write_term(out, "%t", "Also", problem_variant(view->memory, found, i));
    }
    write_term(out, "%t", "Rule", item->requirement);
    write_term(out, "%t", "Case", proof->case_name);
    write_term(out, "%t", "Expected", proof->expected);
    write_term(out, "%t", "Actual", proof->actual);
    if (proof->wire.count) {
        buffer_text(out, "<dt>Wire</dt><dd><pre class=\"wire\">");
        write_wire_log(out, proof, &(wire_style){write_markup_text, "", "<mark>", "</mark>"});
        buffer_text(out, "</pre></dd>");
    }
    write_term(out, "%t", "Fix", found->fix);
    write_term(out, "<a href=\"%t\">%t</a>", "Spec", section_url(view->memory, item->section));
    write_term(out, "<pre class=\"command\">%t</pre>", "Repeat", proof->command);
    write_term(out, "<pre class=\"command\">%t</pre>", "Rerun", proof->rerun);
    buffer_text(out, "</dl>");
}

static void write_headline(buffer *out, const digest *view, const problem *found) {
    PUT(out,
        "<span class=\"badge\">%s</span> <code>%t</code> <small>%s</small>"
        "<span class=\"message\">%t</span>",
        result_label(found->first), found->first->id, problem_scope(view->memory, found),
        result_message(found->first));
}

static void write_problems(buffer *out, const digest *view) {
    buffer_text(out, view->problems.count ? "<section class=\"group\"><h2>Problems</h2>\n" : "");
    for (size_t i = 0; i < view->problems.count; i++) {
        const problem *found = view->problems.items[i];
        PUT(out, "<details class=\"item problem %s\"%s><summary>", result_label(found->first),
            i ? "" : " open");
        write_headline(out, view, found);
        buffer_text(out, "</summary>");
        write_evidence(out, view, found);
        buffer_text(out, "</details>\n");
    }
    buffer_text(out, view->problems.count ? "</section>\n" : "");
}

static void write_tile(buffer *out, const char *name, size_t count, bool checked) {
    PUT(out,
        "<label class=\"tile %s%s\"><input type=\"radio\" name=\"show\" id=\"show-%s\"%s>"
        "<b>%z</b> %s</label>\n",
        name, count ? "" : " none", name, checked ? " checked" : "", count, name);
}

static void write_filter(buffer *out, const tally *counts) {
    size_t all = counts->known;
    for (verdict which = VERDICT_UNTESTED; which < VERDICT_COUNT; which++) {
        all += counts->of[which];
    }
    buffer_text(out, "<fieldset><legend>Show</legend>\n");
    write_tile(out, "all", all, true);
    for (verdict which = VERDICT_COUNT; which-- > 0;) {
        write_tile(out, verdict_name(which), counts->of[which], false);
        if (which == VERDICT_FAIL && counts->known) {
            write_tile(out, "known", counts->known, false);
        }
    }
    buffer_text(out, "</fieldset>\n");
}

static void write_list(buffer *out, const char *title, const text_list *items) {
    for (size_t i = 0; i < items->count; i++) {
        PUT(out, i ? "%s<li>%t</li>%s" : "<section><h2>%s</h2><ul><li>%t</li>%s", i ? "" : title,
            items->items[i], i + 1 < items->count ? "" : "</ul></section>\n");
    }
}

static void write_area(buffer *out, const digest *view, const area *group) {
    PUT(out, "<section class=\"group\"><h2>%t <small>%s</small></h2>\n", group->name,
        tally_text(view->memory, &group->counts, true));
    for (size_t i = 0; i < group->results.count; i++) {
        const result *item = group->results.items[i];
        PUT(out,
            "<div class=\"item rule %s\"><span class=\"badge\">%s</span><code>%t</code>"
            "<small>%s</small><span>%t</span></div>\n",
            result_label(item), result_label(item), item->id, revision_name(item->revision),
            result_message(item));
    }
    buffer_text(out, "</section>\n");
}

static const char *outcome_class(const digest *view) {
    return view->report->status == EXIT_PASSED ? "pass" : "fail";
}

void write_html(buffer *out, const digest *view) {
    const run_report *report = view->report;
    slice end = start_page(out, view->server);
    PUT(out, "<header><h1>%t</h1><p class=\"outcome %s\"><b>%s</b> %s</p><dl>", view->server,
        outcome_class(view), digest_outcome(view), digest_total(view));
    write_term(out, "<code>%t</code>", "Target", view->target);
    write_term(out, "%t", "Speaks", digest_revisions(view));
    write_term(out, "<b>%t</b>", "Stopped", report->incomplete);
    if (report->server_stderr.len) {
        buffer_text(out, "<dt>stderr</dt><dd><pre>");
        write_stderr_tail(out, report, write_markup_text, "");
        buffer_text(out, "</pre></dd>");
    }
    buffer_text(out, "</dl></header>\n");
    write_filter(out, &view->counts);
    write_list(out, STALE_TITLE, &report->stale);
    write_problems(out, view);
    write_list(out, MIGRATION_TITLE, &report->migration);
    write_list(out, "Remarks", &report->remarks);
    for (size_t i = 0; i < view->areas.count; i++) {
        write_area(out, view, view->areas.items[i]);
    }
    buffer_add(out, end);
}

// A cell with a problem links to its evidence, which goes to `sheets`.
static void write_cell(buffer *out, buffer *sheets, const matrix_column *column, matrix_cell cell) {
    verdict which = matrix_cell_verdict(cell);
    if (!cell.found) {
        PUT(out, which == VERDICT_UNTESTED ? "<td class=\"%s\" title=\"%t\">" : "<td class=\"%s\">",
            verdict_name(which), cell.worst ? cell.worst->message : NULL);
        PUT(out, "%s</td>", verdict_sign(which));
        return;
    }
    PUT(out, "<td class=\"%s\"><a href=\"#p%z\" title=\"%t\">%s</a></td>", verdict_name(which),
        sheets->len, result_message(cell.worst), verdict_sign(which));
    PUT(sheets,
        "<aside id=\"p%z\" class=\"%s\"><a class=\"close\" href=\"#closed\">Close</a><h2>%t</h2>",
        sheets->len, verdict_name(which), column->label);
    write_headline(sheets, column->view, cell.found);
    write_evidence(sheets, column->view, cell.found);
    buffer_text(sheets, "</aside>\n");
}

static void write_matrix_area(buffer *out, buffer *sheets, const matrix *grid,
                              const matrix_area *group) {
    PUT(out, "<tbody class=\"group\"><tr><th class=\"area\" colspan=\"%z\">%t</th></tr>\n",
        grid->columns.count + 1, group->name);
    for (size_t i = 0; i < group->rows.count; i++) {
        const matrix_row *row = group->rows.items[i];
        PUT(out, "<tr class=\"item %s\"><th title=\"%t\"><code>%t</code></th>",
            verdict_name(row->worst), row->sample->requirement, row->sample->id);
        for (size_t j = 0; j < grid->columns.count; j++) {
            write_cell(out, sheets, &grid->columns.items[j], row->cells[j]);
        }
        buffer_text(out, "</tr>\n");
    }
    buffer_text(out, "</tbody>\n");
}

void write_matrix_html(buffer *out, const matrix *grid) {
    slice end = start_page(out, "rules by server");
    buffer_text(out, "<header><h1>Rules by server</h1><dl>");
    for (size_t i = 0; i < grid->columns.count; i++) {
        const digest *view = grid->columns.items[i].view;
        PUT(out,
            "<dt>%t</dt><dd class=\"%s\"><span class=\"badge\">%s</span> %t <small>%s</small> "
            "%t</dd>\n",
            grid->columns.items[i].label, outcome_class(view), digest_outcome(view), view->server,
            tally_text(grid->memory, &view->counts, false), view->report->incomplete);
    }
    PUT(out, "</dl><p><small>%s Rows are filtered by their worst cell.</small></p></header>\n",
        matrix_legend(grid));
    tally rows = {0};
    buffer body = {0};
    buffer sheets = {0};
    for (size_t i = 0; i < grid->areas.count; i++) {
        const matrix_area *group = grid->areas.items[i];
        for (size_t j = 0; j < group->rows.count; j++) {
            rows.of[group->rows.items[j]->worst]++;
        }
        write_matrix_area(&body, &sheets, grid, group);
    }
    write_filter(out, &rows);
    buffer_text(out, "<div class=\"matrix\"><table><thead><tr><th>Rule</th>");
    for (size_t i = 0; i < grid->columns.count; i++) {
        PUT(out, "<th><span>%t</span></th>", grid->columns.items[i].label);
    }
    PUT(out, "</tr></thead>\n%s</table></div>\n%s", body.data, sheets.data);
    buffer_add(out, end);
    buffer_free(&body);
    buffer_free(&sheets);
}
