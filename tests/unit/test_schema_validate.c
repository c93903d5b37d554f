#include "schema_fixtures.h"

#define YES SCHEMA_YES
#define NO SCHEMA_NO
#define OPEN SCHEMA_UNDECIDED
#define UNUSABLE SCHEMA_UNUSABLE

static void expect(schema_outcome outcome, unsigned answer, const char *why, const char *label) {
    ck_assert_msg(outcome.answer == answer, "%s: %d, %s", label, outcome.answer,
                  outcome.why ? outcome.why : "");
    ck_assert_msg(!why || strstr(outcome.why, why), "%s: %s", label, outcome.why);
    ck_assert((outcome.why == NULL) == (answer == YES));
}

static const struct {
    const char *schema;
    unsigned answer;
    const char *at, *why;
} validity[] = {
    {"true", YES, NULL, NULL},
    {"{'x-any':{'type':5},'default':{'type':5},'properties':{'type':false}}", YES, NULL, NULL},
    {"{'minLength':2.0,'enum':[],'required':[],'$id':'a#'}", YES, NULL, NULL},
    {"{" DRAFT_7 ",'items':[{}],'$defs':5,'$id':'#a','prefixItems':1}", YES, NULL, NULL},
    {"{'$defs':{'a':{'$id':'old'," DRAFT_7 ",'items':[{}]}}}", YES, NULL, NULL},
    {"{'$defs':{'a b':{}},'$ref':'#/$defs/a%20b'}", YES, NULL, NULL},
    {"null", NO, "", "an object or a boolean"},
    {"{'properties':{'a':'string'}}", NO, "/properties/a", "found a string"},
    {"{'properties':{'a':{'type':'int'}}}", NO, "/properties/a/type", "found \"int\""},
    {"{'properties':{'a':{'required':true}}}", NO, "/properties/a/required", "array of strings"},
    {"{'properties':[]}", NO, "/properties", NULL},
    {"{'required':null}", NO, "/required", NULL},
    {"{'required':['a','a']}", NO, "/required/1", "twice"},
    {"{'type':['null','null']}", NO, "/type/1", "twice"},
    {"{'type':[]}", NO, "/type", NULL},
    {"{'items':[{}]}", NO, "/items", "prefixItems"},
    {"{" DRAFT_7 ",'items':[]}", NO, "/items", NULL},
    {"{" DRAFT_7 ",'$ref':'#','title':1}", NO, "/title", NULL},
    {"{'anyOf':[]}", NO, "/anyOf", NULL},
    {"{'exclusiveMinimum':true}", NO, "/exclusiveMinimum", NULL},
    {"{'multipleOf':0}", NO, "/multipleOf", NULL},
    {"{'maxItems':-1}", NO, "/maxItems", NULL},
    {"{'description':null}", NO, "/description", NULL},
    {"{'$id':'#a'}", NO, "/$id", "$anchor"},
    {"{'$anchor':'1a'}", NO, "/$anchor", NULL},
    {"{'$schema':7}", NO, "/$schema", NULL},
    {"{'$vocabulary':{'a':1}}", NO, "/$vocabulary/a", NULL},
    {"{'dependentRequired':{'a':[1]}}", NO, "/dependentRequired/a/0", NULL},
    {"{'dependencies':{'a':['b'],'c':1}}", NO, "/dependencies/c", NULL},
    {"{'pattern':'(','type':1}", NO, "/type", NULL},
    {"{'pattern':'('}", UNUSABLE, "/pattern", "ECMA-262"},
    {"{'pattern':'*.txt'}", UNUSABLE, "/pattern", NULL},
    {"{'pattern':'(?<=a+)b'}", OPEN, "/pattern", "ECMA-262"},
    {"{'pattern':'[](]'}", OPEN, "/pattern", "ECMA-262"},
    {"{'$ref':'other.json','not':{'$ref':'#/components/schemas/Pet'}}", UNUSABLE, "/not/$ref",
     NULL},
    {"{'patternProperties':{'[':{}}}", UNUSABLE, "/patternProperties/[", NULL},
    {"{'$ref':'#/$defs/gone'}", UNUSABLE, "/$ref", "no schema in this document"},
    {"{'$ref':'https://example.invalid/s'}", OPEN, "/$ref", "not fetched"},
    {"{'$schema':'http://json-schema.org/draft-03/schema#','type':1}", OPEN, "", "dialect"},
    {"{" DRAFT_4 ",'minimum':0,'exclusiveMinimum':true,'items':[{}],'examples':1,'$id':1}", YES,
     NULL, NULL},
    {"{" DRAFT_4 ",'definitions':{'a':{'id':'#b'}},'not':{'$ref':'#b'}}", YES, NULL, NULL},
    {"{" DRAFT_4 ",'exclusiveMinimum':0}", NO, "/exclusiveMinimum", "a boolean"},
    {"{" DRAFT_6 ",'if':1,'properties':{'a':{'required':true}}}", NO, "/properties/a/required",
     NULL},
    {"{" DRAFT_2019 ",'items':[{}],'$recursiveAnchor':true,'$anchor':'a:b','$ref':'#a:b'}", YES,
     NULL, NULL},
    {"{" DRAFT_2019 ",'$defs':{'a':{'type':'int'}}}", NO, "/$defs/a/type", NULL},
};

START_TEST(schemas_are_judged_as_the_meta_schema_would) {
    cJSON *schema = parsed(validity[_i].schema);
    schema_outcome outcome = schema_check(scratch, schema, SCHEMA_2020_12);
    expect(outcome, validity[_i].answer, validity[_i].why, validity[_i].schema);
    ck_assert_pstr_eq(json_pointer_to(scratch, schema, outcome.at), validity[_i].at);
}
END_TEST

static const struct {
    const char *schema, *value;
    unsigned answer;
    const char *why;
} values[] = {
    {"{'multipleOf':0.01}", "19.99", YES, NULL},
    {"{'multipleOf':0.01}", "19.991", NO, "multipleOf"},
    {"{'multipleOf':0.1234567890123456789012}", "1", OPEN, "exactly"},
    {"{'maximum':9007199254740992}", "9007199254740993", NO, "maximum"},
    {"{'uniqueItems':true}", "[9007199254740992,9007199254740993]", YES, NULL},
    {"{'uniqueItems':true}", "[{'a':1,'b':2},{'b':2.0,'a':1}]", NO, "repeats"},
    {"{'maxLength':2}", "'\\u0000\\ud83d\\ude00'", YES, NULL},
    {"{'format':'email'}", "'no'", YES, NULL},
    {"{'required':['a']}", "{}", NO, "\"a\" is missing"},
    {"{'additionalProperties':false}", "{'b':1}", NO, "member \"b\""},
    {"{'propertyNames':{'maxLength':1}}", "{'bb':1}", NO, "\"bb\""},
    {"{'anyOf':[{'type':'object','required':['a']},{'type':'null'}]}", "{}", NO, "missing"},
    {"{'oneOf':[{},{}]}", "1", NO, "more than one"},
    {"{'required':true}", "'text'", YES, NULL},
    {"{'required':true}", "{}", OPEN, "malformed required"},
    {"{'items':[{'type':'string'}]}", "[1]", OPEN, "malformed items"},
    {"{'dependencies':{'a':['b']}}", "{'a':1}", YES, NULL},
    {"{" DRAFT_4 ",'minimum':1,'exclusiveMinimum':true}", "1", NO, "minimum"},
    {"{" DRAFT_4 ",'maximum':1,'exclusiveMaximum':false,'const':2}", "1", YES, NULL},
    {"{" DRAFT_4 ",'not':{'id':'n','definitions':{'a':{}},'not':{'$ref':'#/definitions/a'}}}", "1",
     YES, NULL},
    {"{" DRAFT_6 ",'if':true,'then':false,'dependencies':{'a':['b']}}", "{'a':1}", NO, "missing"},
    {"{" DRAFT_2019 ",'items':[{}],'unevaluatedItems':false}", "[1,2]", NO, NULL},
    {"{" DRAFT_2019 ",'$ref':'#/$defs/a','$defs':{'a':{}},'type':'null'}", "1", NO, "type"},
    {"{" DRAFT_2019 ",'items':{'$recursiveRef':'#'}}", "[1]", OPEN, "$recursiveRef"},
    {"{'$ref':'#'}", "1", OPEN, "cycle"},
    {"{'$ref':'#/nowhere','type':'string'}", "1", NO, "type"},
    {"{'contains':{'$ref':'x'}}", "[1]", OPEN, "not fetched"},
    {"{'anyOf':[true,{'$ref':'x'}],'unevaluatedProperties':false}", "{'a':1}", OPEN, NULL},
    {"{'patternProperties':{'(':{}},'additionalProperties':false}", "{'a':1}", OPEN, NULL},
    {"{'$id':'http://a.invalid/b/c/d','$ref':'../e','$defs':{'e':{'$id':'/b/e','type':'null'}}}",
     "1", NO, "type"},
};

START_TEST(values_are_judged_exactly) {
    expect(validated(parsed(values[_i].schema), parsed(values[_i].value)), values[_i].answer,
           values[_i].why, values[_i].schema);
}
END_TEST

static const struct {
    const char *pattern, *text;
    unsigned answer;
} patterns[] = {
    {"^a$", "a\n", NO},
    {"^.$", "\r", NO},
    {"^.$", "\xE2\x80\xA8", NO},
    {"^.$", "\xF0\x9F\x98\x80", YES},
    {"^a.b$",
     "a\xC0\x80"
     "b",
     YES},
    {"^\\d$", "\xD9\xA3", NO},
    {"^\\w$", "\xC3\xA9", NO},
    {"^\\s[\\s]$", "\xC2\xA0\xEF\xBB\xBF", YES},
    {"\\S|[\\S]", "\xC2\xA0", NO},
    {"^[\\s\\S][^]$", "\n\n", YES},
    {"[]", "a", NO},
    {"\\v", "\n", NO},
    {"^[\\w-.]+$", "a-.", YES},
    {"^[.a.][:b:][[]$", ".:[", YES},
    {"^\\u00e9\\u{1F600}\\ud83d\\ude00$", "\xC3\xA9\xF0\x9F\x98\x80\xF0\x9F\x98\x80", YES},
    {"^\\p{Letter}\\p{gc=Nd}\\p{Script=Greek}$", "a1\xCE\xB1", YES},
    {"^(a)?\\1b$", "b", YES},
    {"^\\cJ\\/$", "\n/", YES},
    {"(?s)^a.b$", "a\nb", YES},
    {"^\\[[a-z]]$", "[a]", YES},
    {"^[^]]+$", "abc", OPEN},
    {"^[a-z&&[^b]]$", "a", OPEN},
    {"^a{,3}$", "aa", OPEN},
    {"[[:alpha:]]", "a", OPEN},
    {"\\Qa\\E", "a", OPEN},
    {"(*ACCEPT)b", "a", OPEN},
    {"a", "\xED\xA0\x80", OPEN},
};

START_TEST(patterns_mean_what_they_do_in_ecma_262) {
    expect(validated(json_build(scratch, "{'pattern':%s}", patterns[_i].pattern),
                     json_string(scratch, patterns[_i].text)),
           patterns[_i].answer, NULL, patterns[_i].pattern);
}
END_TEST

// `item` with each # replaced by its number, `count` times.
static const char *numbered(const char *item, size_t count) {
    buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_text(&text, i ? "," : "");
        for (const char *at = item; *at; at++) {
            *at == '#' ? buffer_format(&text, "%zu", i) : buffer_byte(&text, *at);
        }
    }
    return buffer_finish(&text, scratch).data;
}

START_TEST(what_is_over_budget_is_undecided_in_any_position) {
    static const char *const positions[] = {"'allOf':[%j]", "'not':%j", "'oneOf':[true,%j]",
                                            "'if':%j,'then':false"};
    cJSON *defs = parsed("{'cycle':{'anyOf':[{'$ref':'#/$defs/cycle'},{'$ref':'#/$defs/cycle'}]},"
                         "'pattern':{'pattern':'^(a+)+$'},'0':false}");
    for (size_t i = 1; i <= 60; i++) {
        cJSON *below =
            json_build(scratch, "{'$ref':%s}", arena_format(scratch, "#/$defs/%zu", i - 1));
        json_set(scratch, defs, arena_format(scratch, "%zu", i),
                 json_build(scratch, "{'anyOf':[%j,%j]}", below, below));
    }
    JSON_EACH (
        reference,
        parsed("[{'$ref':'#/$defs/cycle'},{'$ref':'#/$defs/pattern'},{'$ref':'#/$defs/60'}]")) {
        cJSON *schema = json_build(
            scratch, arena_format(scratch, "{%s,'$defs':%%j}", positions[_i]), reference, defs);
        expect(validated(schema, parsed("'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!'")), OPEN,
               NULL, positions[_i]);
    }
}
END_TEST

// Quadratic work would not fit the budget.
START_TEST(large_values_fit_the_budget) {
    constexpr int MANY = 20000;
    const char *names = numbered("'p#'", MANY);
    cJSON *wide = parsed(
        arena_format(scratch, "{'properties':{%s},'required':[%s],'unevaluatedProperties':false}",
                     numbered("'p#':{'type':'integer'}", MANY), names));
    expect(schema_check(scratch, wide, SCHEMA_2020_12), YES, NULL, "wide");
    expect(validated(wide, parsed(arena_format(scratch, "{%s}", numbered("'p#':#", MANY)))), YES,
           NULL, "members");
    cJSON *list = parsed(arena_format(scratch, "[%s]", names));
    expect(validated(json_build(scratch,
                                "{'uniqueItems':true,'items':{'enum':%j,'pattern':'^p[0-9]+$'}}",
                                list),
                     list),
           YES, NULL, "enum");
    char *blob = memset(arena_alloc(scratch, 1000001), 'A', 1000000);
    expect(validated(parsed("{'pattern':'^(?:[A-Za-z0-9+/]{4})*$'}"), json_string(scratch, blob)),
           YES, NULL, "blob");
    cJSON *deep = parsed("[]");
    for (size_t i = 1; i < JSON_MAX_DEPTH; i++) {
        cJSON *outer = json_new(scratch, cJSON_Array);
        json_append(outer, NULL, deep);
        deep = outer;
    }
    expect(validated(parsed("{'anyOf':[{'type':'null'},{'items':{'$ref':'#'}}]}"), deep), YES, NULL,
           "deep");
}
END_TEST

START_TEST(a_sampled_value_breaks_only_by_what_is_kept) {
    constexpr int ROWS = JSON_MAX_VALUES / 3 + 10;
    static const struct {
        const char *rows;
        unsigned answer;
    } schemas[] = {
        {"{'items':{'required':['a','b']},'minItems':250005,'contains':{'required':['c']}}", OPEN},
        {"{'not':{'maxItems':250005}}", OPEN},
        {"{'items':{'properties':{'b':{'type':'string'}}}}", NO},
        {"{'type':'object'}", NO},
    };
    json_document message = json_parse(
        scratch,
        slice_of(arena_format(scratch,
                              "{\"result\":{\"structuredContent\":{\"rows\":[%s],\"total\":1},"
                              "\"content\":[{\"type\":\"text\"}]},\"id\":7}",
                              numbered("{\"a\":#,\"b\":null}", ROWS))));
    ck_assert_uint_eq(message.flaws, 1U << JSON_SAMPLED);
    ck_assert_pstr_eq(json_text(json_at(message.value, "/result/content/0/type")), "text");
    for (size_t i = 0; i < COUNT(schemas); i++) {
        cJSON *schema = json_build(scratch, "{'required':['total'],'properties':{'rows':%j}}",
                                   parsed(schemas[i].rows));
        expect(validated(schema, json_at(message.value, "/result/structuredContent")),
               schemas[i].answer, NULL, schemas[i].rows);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, schemas_are_judged_as_the_meta_schema_would, 0, COUNT(validity));
    tcase_add_loop_test(tests, values_are_judged_exactly, 0, COUNT(values));
    tcase_add_loop_test(tests, patterns_mean_what_they_do_in_ecma_262, 0, COUNT(patterns));
    tcase_add_loop_test(tests, what_is_over_budget_is_undecided_in_any_position, 0, 4);
    tcase_add_test(tests, large_values_fit_the_budget);
    tcase_add_test(tests, a_sampled_value_breaks_only_by_what_is_kept);
}
