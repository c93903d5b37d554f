#include "unit.h"

arena *scratch;

static void set_up(void) {
    scratch = arena_new();
}

static void tear_down(void) {
    arena_free(scratch);
}

int main(int, char **argv) {
    Suite *suite = suite_create(argv[0]);
    TCase *tests = tcase_create("unit");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_set_timeout(tests, 120);
    add_tests(tests);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_ENV);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    return failed != 0;
}
