#include "schema_fixtures.h"

#include "schema/keywords.h"
#include "schema/mirror.h"

#define MARKED "{'type':'string','x-mcp-header':'A'}"
#define PROPERTY(schema) "{'properties':{'p':" schema "}}"

// What the last annotation of each schema is found to be.
static const struct {
    const char *schema;
    size_t count;
    unsigned offences;
    const char *argument;
} cases[] = {
    {PROPERTY(MARKED), 1, 0, "/p"},
    {PROPERTY("{'properties':{'x':{},'a/~':" MARKED "}}"), 1, 0, "/p/a~1~0"},
    {PROPERTY("{'type':['integer','null'],'x-mcp-header':'A'}"), 1, 0, "/p"},
    {PROPERTY("{'type':['integer','number'],'x-mcp-header':'A'}"), 1, MIRROR_NOT_PRIMITIVE, "/p"},
    {PROPERTY("{'type':'array','x-mcp-header':'A'}"), 1, MIRROR_NOT_PRIMITIVE, "/p"},
    {PROPERTY("{'enum':['a'],'x-mcp-header':'A'}"), 1, MIRROR_UNTYPED, "/p"},
    {PROPERTY("{'type':'boolean','x-mcp-header':'A B'}"), 1, MIRROR_BAD_TOKEN, "/p"},
    {PROPERTY("{'type':'boolean','x-mcp-header':''}"), 1, MIRROR_BAD_TOKEN, "/p"},
    {PROPERTY("{'type':'boolean','x-mcp-header':true}"), 1, MIRROR_BAD_TOKEN, "/p"},
    {"{'properties':{'p':" MARKED ",'q':{'type':'string','x-mcp-header':'a'}}}", 2,
     MIRROR_DUPLICATE, "/q"},
    {MARKED, 1, MIRROR_UNREACHABLE, NULL},
    {PROPERTY("{'items':" MARKED "}"), 1, MIRROR_UNREACHABLE, NULL},
    {PROPERTY("{'items':[" MARKED "]}"), 1, MIRROR_UNREACHABLE, NULL},
    {"{'allOf':[" PROPERTY(MARKED) "]}", 1, MIRROR_UNREACHABLE, NULL},
    {"{'$defs':{'d':" MARKED "}}", 1, MIRROR_UNREACHABLE, NULL},
    {"{'default':" MARKED ",'const':" MARKED ",'enum':[" MARKED "],'examples':[" MARKED "]}", 0, 0,
     NULL},
    {"{'properties':{'x-mcp-header':{}},'$defs':{'x-mcp-header':{}}}", 0, 0, NULL},
};

START_TEST(annotations_are_found_where_schemas_stand) {
    mirrors found = mirrors_find(scratch, parsed(cases[_i].schema));
    ck_assert_uint_eq(found.count, cases[_i].count);
    if (found.count) {
        ck_assert_uint_eq(found.items[found.count - 1].offences, cases[_i].offences);
        ck_assert_pstr_eq(found.items[found.count - 1].argument, cases[_i].argument);
    }
}
END_TEST

START_TEST(pointers_do_not_outgrow_a_limit) {
    constexpr int NAME_BYTES = 1 << 20;
    constexpr int ANNOTATIONS = 5;
    cJSON *schema = json_build(scratch, "{'properties':{%s:{'properties':{}}}}",
                               memset(arena_alloc(scratch, NAME_BYTES + 1), 'n', NAME_BYTES));
    for (size_t i = 0; i < ANNOTATIONS; i++) {
        const char *name = arena_format(scratch, "p%zu", i);
        json_append(schema->child->child->child, name,
                    json_build(scratch, "{'type':'number','x-mcp-header':%s}", name));
    }
    mirrors found = mirrors_find(scratch, schema);
    ck_assert_uint_eq(found.count, ANNOTATIONS);
    ck_assert_uint_eq(found.items[0].offences, MIRROR_NOT_PRIMITIVE);
    ck_assert_uint_eq(found.items[ANNOTATIONS - 1].offences,
                      MIRROR_NOT_PRIMITIVE | MIRROR_UNPLACED);
}
END_TEST

// The search relies on the table's order.
START_TEST(every_keyword_is_found_by_its_name) {
#define KEYWORD_NAME(id, name, ...) name,
    static const char *const names[] = {KEYWORDS(KEYWORD_NAME)};
    for (keyword_id id = 0; id < KW_COUNT; id++) {
        bool found = false;
        for (schema_dialect dialect = 0; dialect < SCHEMA_OTHER_DIALECT; dialect++) {
            const keyword *word = keyword_named(names[id], dialect);
            found |= word && word->id == id;
        }
        ck_assert_msg(found, "%s", names[id]);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, annotations_are_found_where_schemas_stand, 0, COUNT(cases));
    tcase_add_test(tests, pointers_do_not_outgrow_a_limit);
    tcase_add_test(tests, every_keyword_is_found_by_its_name);
}
