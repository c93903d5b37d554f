// The official JSON Schema Test Suite, where it is at hand.
#include "unit.h"

#include "base/file.h"
#include "schema/schema.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *folder;
    schema_dialect dialect;
} dialects[] = {{"draft2020-12", SCHEMA_2020_12}, {"draft7", SCHEMA_DRAFT_7}};

typedef struct {
    size_t passed, remote, satisfiable, generated;
} score;

static bool needs_remote(const cJSON *schema, schema_outcome outcome) {
    return outcome.answer == SCHEMA_UNDECIDED &&
           strstr(json_print(scratch, schema), "//localhost:1234/") &&
           (strstr(outcome.why, "another document") || strstr(outcome.why, "dialect"));
}

static void run_group(const cJSON *group, schema_dialect dialect, score *total) {
    cJSON *schema = json_get(group, "schema");
    const char *title = json_get_text(group, "description");
    schema_outcome validity = schema_check(scratch, schema, dialect);
    bool remote = needs_remote(schema, validity);
    ck_assert_msg(remote || validity.answer == SCHEMA_YES, "%s: %s", title, validity.why);
    bool satisfiable = false;
    JSON_EACH (test, json_get(group, "tests")) {
        bool valid = cJSON_IsTrue(json_get(test, "valid"));
        schema_outcome outcome = schema_validate(scratch, schema, dialect, json_get(test, "data"));
        if (remote && outcome.answer == SCHEMA_UNDECIDED) {
            total->remote++;
            continue;
        }
        ck_assert_msg(outcome.answer == (valid ? SCHEMA_YES : SCHEMA_NO), "%s: %s: %s", title,
                      json_get_text(test, "description"), outcome.why ? outcome.why : "fits");
        total->passed++;
        satisfiable |= valid;
    }
    if (satisfiable && dialect == SCHEMA_2020_12) {
        const cJSON *example = schema_example(scratch, schema, SCHEMA_FULL, NULL);
        ck_assert_msg(!example ||
                          schema_validate(scratch, schema, dialect, example).answer == SCHEMA_YES,
                      "%s", title);
        total->satisfiable++;
        total->generated += example != NULL;
    }
}

START_TEST(every_local_test_passes) {
    glob_t files;
    const char *pattern = arena_format(scratch, "%s/../shared/data/json-schema-tests/%s/*.json",
                                       SOURCE_DIR, dialects[_i].folder);
    if (glob(pattern, 0, NULL, &files) != 0) {
        printf("skipped: no files match %s\n", pattern);
        return;
    }
    score total = {0};
    for (size_t i = 0; i < files.gl_pathc; i++) {
        slice text;
        ck_assert_ptr_null(file_read(scratch, files.gl_pathv[i], &text));
        JSON_EACH (group, json_read(scratch, text)) {
            run_group(group, dialects[_i].dialect, &total);
        }
    }
    globfree(&files);
    printf("%s: %zu passed, %zu need a remote document; examples for %zu of %zu schemas\n",
           dialects[_i].folder, total.passed, total.remote, total.generated, total.satisfiable);
    fflush(stdout);
    ck_assert_uint_gt(total.passed, total.remote * 10);
    ck_assert_uint_ge(total.generated * 100, total.satisfiable * 95);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, every_local_test_passes, 0, COUNT(dialects));
}
