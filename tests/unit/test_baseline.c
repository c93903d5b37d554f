#include "base/file.h"
#include "report/baseline.h"
#include "unit.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MODERN REVISION_MODERN
#define LEGACY REVISION_NEWEST_LEGACY
#define RESULT(name, in, found) {.id = (name), .revision = (in), .verdict = VERDICT_##found}
#define REPORT(...)                                                                                \
    (&(run_report){.results = {(result[]){__VA_ARGS__}, COUNT(((result[]){__VA_ARGS__}))}})

static const char *file_holding(const char *text) {
    char *path = arena_format(scratch, "/tmp/mcpassay-baseline-XXXXXX");
    close(mkstemp(path));
    ck_assert_ptr_null(file_write(path, slice_of(text)));
    return path;
}

static baseline *load(const char *path, const char **error) {
    return baseline_load(scratch, catalogue_load(scratch), path, false, error);
}

static exit_status gate(const char *text, run_report *report) {
    const char *path = file_holding(text);
    const baseline *known = load(path, &(const char *){NULL});
    unlink(path);
    ck_assert_ptr_nonnull(known);
    baseline_apply(known, scratch, report);
    return report_conclude(report, VERDICT_FAIL);
}

static const char *updated(const char *text, run_report *report, verdict fail_on) {
    const char *path = file_holding(text);
    baseline *known = load(path, &(const char *){NULL});
    ck_assert_ptr_null(baseline_update(known, scratch, report, fail_on));
    baseline_apply(known, scratch, report);
    ck_assert_int_ne(report_conclude(report, fail_on), EXIT_FAILED);
    slice saved;
    ck_assert_ptr_null(file_read(scratch, path, &saved));
    unlink(path);
    return saved.data;
}

START_TEST(the_first_format_still_opens) {
    run_report *report =
        REPORT(RESULT("http.origin.validated", MODERN, FAIL), RESULT("json.syntax", LEGACY, FAIL),
               RESULT("tools.name.length", MODERN, WARN),
               RESULT("tools.list-changed.sent", MODERN, UNTESTED));
    baseline_apply(load(SOURCE_DIR "/tests/fixtures/baseline-format-1.txt", &(const char *){NULL}),
                   scratch, report);
    ck_assert_int_eq(report_conclude(report, VERDICT_UNTESTED), EXIT_PASSED);
}
END_TEST

START_TEST(any_way_of_saving_reads_the_same) {
    const char *text = "\xEF\xBB\xBF# note\r\n\r\n  JSON.Syntax\t2026-07-28 #why\rjson.utf8";
    ck_assert_int_eq(
        gate(text, REPORT(RESULT("json.syntax", MODERN, FAIL), RESULT("json.utf8", LEGACY, FAIL))),
        EXIT_PASSED);
}
END_TEST

START_TEST(a_new_failure_is_not_excused) {
    ck_assert_int_eq(gate("json.utf8", REPORT(RESULT("json.syntax", MODERN, FAIL))), EXIT_FAILED);
    ck_assert_int_eq(gate("json.utf8 2025-11-25", REPORT(RESULT("json.utf8", MODERN, FAIL))),
                     EXIT_FAILED);
    ck_assert_int_eq(gate("json.utf8 warn", REPORT(RESULT("json.utf8", MODERN, FAIL))),
                     EXIT_FAILED);
}
END_TEST

START_TEST(an_entry_that_passes_is_stale) {
    run_report *report = REPORT(RESULT("json.utf8", MODERN, PASS));
    ck_assert_int_eq(gate("json.utf8 2026-07-28", report), EXIT_FAILED);
    ck_assert_str_eq(report->stale.items[0], "json.utf8 2026-07-28");
    ck_assert_int_eq(gate("json.utf8", REPORT(RESULT("json.utf8", MODERN, PASS),
                                              RESULT("json.utf8", LEGACY, FAIL))),
                     EXIT_PASSED);
}
END_TEST

static const char *const bad_files[][2] = {
    {"# a\njson.sintax\n", ":2: unknown rule \"json.sintax\"; did you mean json.syntax?"},
    {"json.syntax 2026-7-28\n", ":1: unexpected \"2026-7-28\""},
    {"json.syntax json.utf8\n", ":1: unexpected \"json.utf8\""},
    {"\xFF\xFEj", "UTF-16"},
};

START_TEST(a_bad_file_names_its_fault) {
    const char *path = file_holding(bad_files[_i][0]);
    const char *error = NULL;
    ck_assert_ptr_null(load(path, &error));
    ck_assert_msg(strstr(error, bad_files[_i][1]), "%s", error);
    unlink(path);
    ck_assert_ptr_null(load(path, &error));
    ck_assert_ptr_nonnull(strstr(error, "--update-baseline creates it"));
}
END_TEST

START_TEST(an_update_sorts_and_keeps_comments) {
    run_report *report =
        REPORT(RESULT("ping.answered", LEGACY, FAIL), RESULT("json.utf8", MODERN, PASS),
               RESULT("json.syntax", MODERN, FAIL), RESULT("json.syntax", LEGACY, FAIL),
               RESULT("tools.name.length", MODERN, WARN));
    const char *after = "# head\n\njson.syntax 2025-11-25\njson.syntax 2026-07-28\n"
                        "# above\nping.answered  # beside\n\n# foot\n# fixed\n# soon\n";
    ck_assert_str_eq(
        updated("# head\n\n# above\nping.answered # beside\n# fixed\njson.utf8 # soon\n# foot\n",
                report, VERDICT_FAIL),
        after);
    ck_assert_str_eq(updated(after, report, VERDICT_FAIL), after);
}
END_TEST

START_TEST(an_update_follows_fail_on_and_line_ends) {
    run_report *report =
        REPORT(RESULT("json.utf8", MODERN, FAIL), RESULT("json.no-bom", MODERN, WARN));
    ck_assert_str_eq(updated("json.utf8 warn\r\n", report, VERDICT_WARN),
                     "json.no-bom 2026-07-28 warn\r\njson.utf8\r\n");
}
END_TEST

START_TEST(a_partial_run_loses_no_entry) {
    const char *text = "json.no-bom\njson.syntax\njson.utf8 2025-11-25\nping.answered\n";
    run_report *only =
        REPORT(RESULT("json.no-bom", MODERN, SKIP), RESULT("json.syntax", MODERN, UNTESTED),
               RESULT("json.utf8", MODERN, PASS));
    ck_assert_str_eq(updated(text, only, VERDICT_FAIL), text);

    run_report *passing = REPORT(RESULT("json.syntax", MODERN, PASS));
    passing->incomplete = "cut short";
    ck_assert_str_eq(updated(text, passing, VERDICT_FAIL), text);

    passing->incomplete = NULL;
    passing->revisions_tested = REVISION_BIT(MODERN);
    passing->revisions_spoken = REVISION_BIT(MODERN) | REVISION_BIT(LEGACY);
    ck_assert_str_eq(updated(text, passing, VERDICT_FAIL), text);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_first_format_still_opens);
    tcase_add_test(tests, any_way_of_saving_reads_the_same);
    tcase_add_test(tests, a_new_failure_is_not_excused);
    tcase_add_test(tests, an_entry_that_passes_is_stale);
    tcase_add_loop_test(tests, a_bad_file_names_its_fault, 0, COUNT(bad_files));
    tcase_add_test(tests, an_update_sorts_and_keeps_comments);
    tcase_add_test(tests, an_update_follows_fail_on_and_line_ends);
    tcase_add_test(tests, a_partial_run_loses_no_entry);
}
