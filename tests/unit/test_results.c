#include "results/results.h"
#include "unit.h"

#include <string.h>

START_TEST(the_catalogue_is_whole) {
    const catalogue *rules = catalogue_load(scratch);
    ck_assert_str_eq(rules->rules.items[0]->id, "json.utf8");
    for (size_t i = 0; i < rules->rules.count; i++) {
        const rule *each = rules->rules.items[i];
        ck_assert(each->index == i && catalogue_find(rules, each->id) == each);
        ck_assert_msg(!rule_is_checked(each) || *each->fix, "%s has no fix", each->id);
    }
    const rule *origin = catalogue_find_typed(rules, slice_of("HTTP.Origin.403"));
    ck_assert(origin->level == LEVEL_MUST && origin->transports == TRANSPORT_HTTP);
    ck_assert_uint_eq(origin->revisions, revision_parse_range(slice_of("2025-11-25..2026-07-28")));
}
END_TEST

START_TEST(a_row_can_be_added) {
    catalogue *rules = catalogue_load(scratch);
    ck_assert_ptr_null(catalogue_add_row(
        rules, scratch, slice_of("my.rule\tall\thttp, sse\tadvice\tprobe\tSo.\r")));
    const rule *added = catalogue_find(rules, "my.rule");
    ck_assert(added->level == LEVEL_ADVICE &&
              added->transports == (TRANSPORT_HTTP | TRANSPORT_SSE));
    ck_assert_str_eq(added->requirement, "So.");
    ck_assert_str_eq(added->fix, "");
}
END_TEST

static const char *const bad_rows[][2] = {
    {"", "columns"},
    {"a b\tall\tany\tMUST\tprobe\tSo.", "an id is"},
    {"a\t2020-01-01\tany\tMUST\tprobe\tSo.", "revisions"},
    {"a\tall\tstdio,pipe\tMUST\tprobe\tSo.", "transport"},
    {"a\tall\tany\tMAY\tprobe\tSo.", "level"},
    {"a\tall\tany\tMUST\tguess\tSo.", "observe"},
    {"json.utf8\tall\tany\tMUST\tprobe\tSo.", "exists"},
};

START_TEST(a_bad_row_names_its_fault) {
    const char *error =
        catalogue_add_row(catalogue_load(scratch), scratch, slice_of(bad_rows[_i][0]));
    ck_assert_ptr_nonnull(strstr(error, bad_rows[_i][1]));
}
END_TEST

START_TEST(typos_get_a_suggestion) {
    const catalogue *rules = catalogue_load(scratch);
    ck_assert_str_eq(catalogue_suggest(rules, "http.orign.403"), "http.origin.403");
    ck_assert_str_eq(catalogue_suggest(rules, "max-100"), "completion.max-100");
    ck_assert_ptr_null(catalogue_suggest(rules, "zzzzzzzzzz"));
}
END_TEST

static const struct {
    verdict found, fail_on;
    bool known, alone, incomplete, locked_out, stale;
    exit_status status;
} runs[] = {
    {VERDICT_PASS, VERDICT_FAIL, .status = EXIT_PASSED},
    {VERDICT_FAIL, VERDICT_FAIL, .status = EXIT_FAILED},
    {VERDICT_FAIL, VERDICT_FAIL, .known = true, .status = EXIT_PASSED},
    {VERDICT_WARN, VERDICT_FAIL, .status = EXIT_PASSED},
    {VERDICT_WARN, VERDICT_WARN, .status = EXIT_FAILED},
    {VERDICT_WARN, VERDICT_UNTESTED, .status = EXIT_FAILED},
    {VERDICT_NOTE, VERDICT_UNTESTED, .status = EXIT_PASSED},
    {VERDICT_SKIP, VERDICT_UNTESTED, .status = EXIT_PASSED},
    {VERDICT_UNTESTED, VERDICT_WARN, .status = EXIT_PASSED},
    {VERDICT_UNTESTED, VERDICT_UNTESTED, .status = EXIT_FAILED},
    {VERDICT_PASS, VERDICT_FAIL, .stale = true, .status = EXIT_FAILED},
    {VERDICT_PASS, VERDICT_FAIL, .incomplete = true, .status = EXIT_UNTESTED},
    {VERDICT_FAIL, VERDICT_FAIL, .incomplete = true, .status = EXIT_FAILED},
    {VERDICT_FAIL, VERDICT_FAIL, .known = true, .incomplete = true, .status = EXIT_UNTESTED},
    {VERDICT_UNTESTED, VERDICT_UNTESTED, .incomplete = true, .status = EXIT_UNTESTED},
    {VERDICT_FAIL, VERDICT_FAIL, .locked_out = true, .status = EXIT_UNTESTED},
    {VERDICT_SKIP, VERDICT_FAIL, .alone = true, .status = EXIT_UNTESTED},
    {VERDICT_UNTESTED, VERDICT_UNTESTED, .alone = true, .status = EXIT_UNTESTED},
};

START_TEST(the_exit_table_holds) {
    result results[] = {{.verdict = runs[_i].found, .known = runs[_i].known},
                        {.verdict = VERDICT_PASS}};
    run_report report = {.results = {results, runs[_i].alone ? 1 : 2},
                         .incomplete = runs[_i].incomplete ? "cut short" : NULL,
                         .locked_out = runs[_i].locked_out,
                         .stale.count = runs[_i].stale};
    ck_assert_int_eq(report_conclude(&report, runs[_i].fail_on), runs[_i].status);
    ck_assert_int_eq(report.status, runs[_i].status);
    ck_assert(report.status != EXIT_UNTESTED || report.incomplete);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, the_catalogue_is_whole);
    tcase_add_test(tests, a_row_can_be_added);
    tcase_add_loop_test(tests, a_bad_row_names_its_fault, 0, COUNT(bad_rows));
    tcase_add_test(tests, typos_get_a_suggestion);
    tcase_add_loop_test(tests, the_exit_table_holds, 0, COUNT(runs));
}
