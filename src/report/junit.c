// JUnit XML: a suite for each area, a case for each rule and revision. Exactly what turns the
// exit status from 0 is a failure or an error.
#include "report/writers.h"

#define PUT(out, ...) write_escaped(out, write_markup_text, __VA_ARGS__)

typedef struct {
    size_t tests, failures, errors, skipped;
} totals;

static void write_case(buffer *out, const digest *view, const result *item, totals *suite) {
    bool gates = digest_gates_on(view, item);
    bool skipped = !gates && (item->verdict < VERDICT_PASS || item->known);
    suite->tests++;
    suite->failures += gates;
    suite->skipped += skipped;
    PUT(out, "    <testcase classname=\"mcpassay.%s\" name=\"%t\" time=\"0\">",
        revision_name(item->revision), item->id);
    if (skipped) {
        PUT(out, "<skipped message=\"%s: %t\"/>", result_label(item), result_message(item));
    }
    if (gates || item->verdict > VERDICT_PASS) {
        problem found = digest_problem_of(view, item);
        PUT(out, gates ? "<failure type=\"%s\" message=\"%t\">" : "<system-out>%s\n",
            result_label(item), result_message(item));
        write_problem_quoted(out, view, &found, write_markup_text, "\n");
        buffer_text(out, gates ? "</failure>" : "</system-out>");
    }
    buffer_text(out, "</testcase>\n");
}

static void write_run_cases(buffer *out, const run_report *report, totals *suite) {
    for (size_t i = 0; i < report->stale.count; i++) {
        PUT(out,
            "    <testcase classname=\"mcpassay.baseline\" name=\"%t\" time=\"0\">"
            "<failure type=\"stale\" message=\"%s\"/></testcase>\n",
            report->stale.items[i], STALE_TITLE);
    }
    if (report->incomplete) {
        PUT(out,
            "    <testcase classname=\"mcpassay.run\" name=\"the server can be tested\" time=\"0\">"
            "<error type=\"incomplete\" message=\"%t\">",
            report->incomplete);
        write_stderr_tail(out, report, write_markup_text, "");
        buffer_text(out, "</error></testcase>\n");
    }
    *suite = (totals){.failures = report->stale.count, .errors = report->incomplete != NULL};
    suite->tests = suite->failures + suite->errors;
}

static void write_totals(buffer *out, totals counts) {
    PUT(out, " tests=\"%z\" failures=\"%z\" errors=\"%z\" skipped=\"%z\"", counts.tests,
        counts.failures, counts.errors, counts.skipped);
}

// Wraps and frees `cases`.
static void write_suite(buffer *out, const char *name, buffer *cases, totals suite, totals *all) {
    if (suite.tests) {
        PUT(out, "  <testsuite name=\"%t\"", name);
        write_totals(out, suite);
        PUT(out, " time=\"0\">\n%s  </testsuite>\n", cases->data);
    }
    *all = (totals){all->tests + suite.tests, all->failures + suite.failures,
                    all->errors + suite.errors, all->skipped + suite.skipped};
    buffer_free(cases);
}

void write_junit(buffer *out, const digest *view) {
    buffer suites = {0};
    buffer cases = {0};
    totals all = {0};
    totals suite = {0};
    write_run_cases(&cases, view->report, &suite);
    write_suite(&suites, "Run", &cases, suite, &all);
    for (size_t i = 0; i < view->areas.count; i++) {
        const area *group = view->areas.items[i];
        suite = (totals){0};
        for (size_t j = 0; j < group->results.count; j++) {
            write_case(&cases, view, group->results.items[j], &suite);
        }
        write_suite(&suites, group->name, &cases, suite, &all);
    }
    PUT(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"mcpassay: %t\"",
        view->server);
    write_totals(out, all);
    buffer_format(out, " time=\"%.3f\">\n", view->report->seconds);
    PUT(out, "%s</testsuites>\n", suites.data);
    buffer_free(&suites);
}
