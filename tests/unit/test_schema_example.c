#include "schema_fixtures.h"

#include "schema/example.h"

#define TEXT "{'type':'string'}"
#define MEMBER(name, schema)                                                                       \
    "{'type':'object','required':['" name "'],'properties':{'" name "':" schema "}}"

static const char *const plain[][2] = {
    {"{'type':'object','properties':{'a':" TEXT "}}", "{}"},
    {"{'type':'integer','default':30,'maximum':9007199254740991}", "1"},
    {"{'type':'integer','exclusiveMinimum':10,'multipleOf':5}", "15"},
    {"{'type':'integer','maximum':-3}", "-3"},
    {"{'type':'number','exclusiveMinimum':0,'exclusiveMaximum':1}", "0.5"},
    {"{'type':'number','minimum':1.015,'multipleOf':0.01}", "1.02"},
    {"{'type':'boolean','default':true}", "true"},
    {"{'enum':['a','b'],'default':'b'}", "'b'"},
    {"{'anyOf':[{'type':'null'},{'type':'integer'}]}", "1"},
    {"{'type':'string','examples':[5,'Paris']}", "'Paris'"},
    {"{'type':'string','default':'toolong','maxLength':3}", "'aaa'"},
    {"{'type':'string','examples':['see https://example.org/a','10.0.0.1','DROP TABLE "
     "t','../a','/etc']}",
     "'example'"},
    {"{'type':'string','pattern':'^[A-Z]{2}-\\\\d{3}$'}", "'AA-111'"},
    {"{'type':'string','pattern':'^https?://'}", "'https://example.invalid/'"},
    {MEMBER("baseURL", "{'type':'string','default':'intranet'}"),
     "{'baseURL':'https://example.invalid/'}"},
    {MEMBER("urls", "{'type':'array','items':" TEXT "}"), "{'urls':['https://example.invalid/']}"},
    {MEMBER("ip_address", TEXT), "{'ip_address':'192.0.2.1'}"},
    {MEMBER("emailAddress", TEXT), "{'emailAddress':'user@example.invalid'}"},
    {MEMBER("host_name", "{}"), "{'host_name':'example.invalid'}"},
    {MEMBER("source_timezone", TEXT), "{'source_timezone':'UTC'}"},
    {MEMBER("countryCode", TEXT), "{'countryCode':'US'}"},
    {"{'format':'date-time','pattern':'[.]'}", "'2025-01-15T12:00:00.000Z'"},
    {"{'allOf':[{'pattern':'z$'},{'pattern':'^ab'},{'pattern':'-'}]}", "'ab-z'"},
    {MEMBER("repo_path", TEXT), "{'repo_path':'.'}"},
    {MEMBER("start", "{'type':'string','description':'As YYYY-MM-DD'}"), "{'start':'2025-01-15'}"},
    {"{'type':'array','items':[{'const':1},{'const':2}],'minItems':2}", "[1,2]"},
    {"{'$schema':'http://json-schema.org/draft-03/schema#','type':'integer'}", "1"},
    {"{" DRAFT_4 ",'type':'integer','minimum':4,'exclusiveMinimum':true}", "5"},
};

START_TEST(the_plain_value_is_small_and_plausible) {
    ck_assert_str_eq(
        json_print(scratch, schema_example(scratch, parsed(plain[_i][0]), SCHEMA_MINIMAL, NULL)),
        json_print(scratch, parsed(plain[_i][1])));
}
END_TEST

static const char *const satisfiable[] = {
    MEMBER("a", "{'type':['null','string'],'minLength':40,'maxLength':41}"),
    "{'$ref':'#/$defs/n','$defs':{'n':{'type':'object','required':['next','all'],'properties':{"
    "'next':{'anyOf':[{'$ref':'#/$defs/"
    "n'},{'type':'null'}]},'all':{'type':'array','items':{'$ref':'#/$defs/n'}}}}}}",
    "{'oneOf':[" MEMBER("and", "{'type':'array','minItems':2,'items':{'$ref':'#'}}") "," MEMBER(
        "not", "{'$ref':'#'}") "," MEMBER("field", TEXT) "]}",
    "{'type':'object','properties':{'a':{},'b':{}},'oneOf':[{'required':['a']},{'required':['b']}]"
    "}",
    "{'allOf':[" MEMBER("a", "{'minimum':7}") "," MEMBER(
        "a", "{'type':'integer','multipleOf':1.5}") "],'unevaluatedProperties':false}",
    "{'properties':{'a':{},'b':{},'c':{'type':'null'}},'required':['a'],'dependentRequired':{'a':['"
    "b']},'dependentSchemas':{'b':{'required':['c']}}}",
    "{" DRAFT_7 ",'type':'object','required':['a'],'dependencies':{'a':['b']}}",
    "{'required':['k'],'properties':{'k':{'enum':['x','y']}},'if':{'properties':{'k':{'const':'x'}}"
    "},'then':{'required':['p']},'else':{'required':['q']}}",
    "{'type':'array','prefixItems':[" TEXT ",{'type':'boolean'}],'items':false,'minItems':2}",
    "{'type':'array','uniqueItems':true,'minItems':3,'items':{'enum':[1,'a',null]}}",
    "{'type':'array','uniqueItems':true,'minItems':2,'items':{'type':'boolean'}}",
    "{'type':'array','uniqueItems':true,'minItems':20,'items':" MEMBER(
        "id", "{'type':'string','format':'uuid'}") "}",
    "{'type':'array','uniqueItems':true,'minItems':5,'items':{'type':'integer','minimum':-2,'"
    "maximum':2}}",
    "{'type':'array','items':{'type':'integer'},'contains':{'minimum':50},'minContains':2}",
    "{'type':'object','minProperties':3,'propertyNames':{'pattern':'^[a-z]{2}$'},'"
    "additionalProperties':{'type':'integer'}}",
    "{'type':'object','minProperties':1,'patternProperties':{'^x-':" TEXT
    "},'additionalProperties':false}",
    "{'type':'string','not':{'const':'example'}}",
    "{'type':'number','minimum':0.001,'maximum':0.002}",
    "{'type':'integer','minimum':18446744073709551615}",
    "{'type':'string','pattern':'^0x[a-fA-F0-9]{40}$'}",
    "{'type':'string','pattern':'^[a-z]+(-[a-z0-9]+)*$','minLength':30}",
    "{'type':'string','pattern':'^(?=.*[A-Z])(?=.*\\\\d)(?=.*[_!]).{8,}$'}",
    "{'type':'string','pattern':'^[^/]+/[^/]+$'}",
    "{'type':'string','pattern':'^/.+'}",
    "{'type':'string','pattern':'^#(?:[0-9a-f]{3}){1,2}$'}",
    "{'type':'string','pattern':'^(?<n>v|release-)\\\\d+\\\\.\\\\d+\\\\.\\\\d+$'}",
    "{'type':'string','pattern':'^[\\\\u4e00-\\\\u9fa5]{2,4}$'}",
    "{'type':'string','pattern':'^arn:aws:[a-z]+::\\\\d{12}:role/.+$'}",
    "{'type':'string','pattern':'^[a-z_]+\\\\.[a-z_]+$'}",
    "{'type':'string','format':'email','pattern':'^\\\\w+@\\\\w+\\\\.[a-z]{2,4}$'}",
    "{'type':'string','format':'uri','minLength':60}",
};

static void assert_inert(const cJSON *value) {
    ck_assert_msg(!json_text(value) || is_inert(value->valuestring), "%s", value->valuestring);
    JSON_EACH (child, value) {
        assert_inert(child);
    }
}

static void assert_differs_only_at(const cJSON *valid, const schema_counterexample *broken) {
    if (*broken->pointer) {
        cJSON *mended = json_copy(scratch, broken->value);
        ck_assert(json_set_at(scratch, mended, broken->pointer,
                              json_copy(scratch, json_at(valid, broken->pointer))));
        ck_assert(json_equal(mended, valid));
    }
}

START_TEST(examples_fit_and_counterexamples_do_not) {
    cJSON *schema = parsed(satisfiable[_i]);
    for (uint64_t seed = 0; seed < 20; seed++) {
        schema_extent extent = seed % 2 ? SCHEMA_FULL : SCHEMA_MINIMAL;
        cJSON *value = schema_example(scratch, schema, extent, seed < 2 ? NULL : &(rng){seed});
        ck_assert_msg(value, "%s", satisfiable[_i]);
        ck_assert_int_eq(validated(schema, value).answer, SCHEMA_YES);
        ck_assert(json_equal(
            value, schema_example(scratch, schema, extent, seed < 2 ? NULL : &(rng){seed})));
        ck_assert_uint_lt(strlen(json_print(scratch, value)), 10000);
        assert_inert(value);
        schema_counterexamples broken = schema_just_invalid(scratch, schema, value, 6);
        ck_assert_uint_le(broken.count, 6);
        for (size_t i = 0; i < broken.count; i++) {
            ck_assert_int_eq(validated(schema, broken.items[i].value).answer, SCHEMA_NO);
            assert_inert(broken.items[i].value);
            assert_differs_only_at(value, &broken.items[i]);
        }
    }
}
END_TEST

static const char *const hopeless[] = {
    "false",
    "{'$ref':'#'}",
    MEMBER("self", "{'$ref':'#'}"),
    "{'type':'integer','minimum':2,'maximum':1}",
    "{'type':'string','minLength':1e9}",
    "{'type':'array','minItems':1000,'items':{'type':'array','minItems':1000}}",
    "{'type':'string','pattern':'^https://example\\\\.org/'}",
    "{'type':'string','pattern':'^10\\\\.0\\\\.0\\\\.1$'}",
    "{'const':'https://example.org/'}",
};

START_TEST(no_value_is_better_than_a_wrong_huge_or_harmful_one) {
    ck_assert_ptr_null(schema_example(scratch, parsed(hopeless[_i]), SCHEMA_FULL, NULL));
}
END_TEST

START_TEST(a_wide_schema_gets_every_member) {
    constexpr int MANY = 10000;
    cJSON *schema = parsed("{'properties':{},'required':[],'additionalProperties':false}");
    for (int i = 0; i < MANY; i++) {
        const char *name = arena_format(scratch, "p%d", i);
        json_append(json_get(schema, "properties"), name, json_build(scratch, TEXT));
        if (i % 2) {
            json_append(json_get(schema, "required"), NULL, json_string(scratch, name));
        }
    }
    ck_assert_uint_eq(json_count(schema_example(scratch, schema, SCHEMA_MINIMAL, NULL)), MANY / 2);
    cJSON *full = schema_example(scratch, schema, SCHEMA_FULL, NULL);
    ck_assert_uint_eq(json_count(full), MANY);
    ck_assert_uint_eq(schema_just_invalid(scratch, schema, full, 3).count, 3);
}
END_TEST

START_TEST(dice_reach_the_boundaries) {
    cJSON *schema = parsed("{'type':'integer','minimum':-500,'exclusiveMaximum':500}");
    rng dice = {1};
    bool least = false;
    bool most = false;
    for (int i = 0; i < 50; i++) {
        double number = schema_example(scratch, schema, SCHEMA_FULL, &dice)->valuedouble;
        least |= number == -500;
        most |= number == 499;
    }
    ck_assert(least && most);
}
END_TEST

START_TEST(each_keyword_gets_its_counterexample) {
    cJSON *schema =
        parsed("{'type':'object','required':['n'],'additionalProperties':false,"
               "'dependentRequired':{'n':['s']},'properties':{'n':{'type':'integer','minimum':1,'"
               "maximum':9},"
               "'s':{'minLength':1,'maxLength':9,'pattern':'^[a-z]*$'},'e':{'enum':['a']},"
               "'t':{'prefixItems':[{'type':'string'}],'minItems':1,'uniqueItems':true}}}");
    schema_counterexamples broken = schema_just_invalid(
        scratch, schema, schema_example(scratch, schema, SCHEMA_FULL, NULL), 100);
    const char *found = "";
    for (size_t i = 0; i < broken.count; i++) {
        found = arena_format(scratch, "%s%s%s ", found, broken.items[i].keyword,
                             broken.items[i].pointer);
    }
    ck_assert_str_eq(
        found,
        "required/n dependentRequired/s additionalProperties/unlisted type/n minimum/n maximum/n "
        "minLength/s maxLength/s pattern/s enum/e minItems/t uniqueItems/t prefixItems/t/0 ");
}
END_TEST

START_TEST(only_reserved_addresses_are_inert) {
    JSON_EACH (
        text,
        parsed(
            "['example.org','a@b','//intranet/"
            "a','localhost:80','10.1.2.3','[::1]','fe80::1','2001:db9::1',"
            "'https://example.invalid@example.org','example.invalid.org','192.0.2.1.example.org',"
            "'a;b','$(a)','rm a','/etc/hosts','/app','~','a/../b','file:///etc']")) {
        ck_assert_msg(!is_inert(text->valuestring), "%s", text->valuestring);
    }
    for (size_t i = 0; hint_at(i); i++) {
        slice sample = slice_of(hint_at(i)->sample);
        slice head = slice_next(&sample, '#');
        ck_assert_msg(
            is_inert(arena_format(scratch, "%.*s%.*s", SLICE_ARG(head), SLICE_ARG(sample))), "%s",
            head.data);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, the_plain_value_is_small_and_plausible, 0, COUNT(plain));
    tcase_add_loop_test(tests, examples_fit_and_counterexamples_do_not, 0, COUNT(satisfiable));
    tcase_add_loop_test(tests, no_value_is_better_than_a_wrong_huge_or_harmful_one, 0,
                        COUNT(hopeless));
    tcase_add_test(tests, a_wide_schema_gets_every_member);
    tcase_add_test(tests, dice_reach_the_boundaries);
    tcase_add_test(tests, each_keyword_gets_its_counterexample);
    tcase_add_test(tests, only_reserved_addresses_are_inert);
}
