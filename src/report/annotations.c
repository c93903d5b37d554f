// Workflow commands that GitHub Actions shows on the run's page.
#include "report/writers.h"

#include <string.h>

static void write_encoded(buffer *out, slice bytes, const char *special) {
    buffer visible = {0};
    report_write_visible(&visible, bytes);
    for (size_t i = 0; i < visible.len; i++) {
        char c = visible.data[i];
        strchr(special, c) ? buffer_format(out, "%%%02X", c) : buffer_byte(out, c);
    }
    buffer_free(&visible);
}

static void write_data(buffer *out, slice bytes) {
    write_encoded(out, bytes, "%");
}

static void write_property(buffer *out, slice bytes) {
    write_encoded(out, bytes, "%:,");
}

void write_annotations(buffer *out, const digest *view) {
    const run_report *report = view->report;
    write_escaped(out, write_data, report->incomplete ? "::error title=mcpassay::%t\n" : "",
                  report->incomplete);
    for (size_t i = 0; i < view->problems.count && !view->problems.items[i]->first->known; i++) {
        const problem *found = view->problems.items[i];
        const result *item = found->first;
        const char *url = section_url(view->memory, item->section);
        const char *kind = digest_gates_on(view, item)     ? "error"
                           : item->verdict == VERDICT_WARN ? "warning"
                                                           : "notice";
        write_escaped(out, write_property, "::%s title=%t (%t)::", kind, item->id,
                      problem_scope(view->memory, found));
        write_escaped(out, write_data, "%t%s%t\n", result_message(item), url ? "%0A" : "", url);
    }
    for (size_t i = 0; i < report->stale.count; i++) {
        write_escaped(out, write_property, "::error title=%t::%s\n", report->stale.items[i],
                      STALE_TITLE);
    }
}
