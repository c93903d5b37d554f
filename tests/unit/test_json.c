// Known answers. The properties of printing, cutting and editing are in fuzz/fuzz_json*.c.
#include "unit.h"

#include "base/random.h"
#include "codec/json.h"
#include "codec/json_plain.h"

#include <limits.h>
#include <string.h>

#define FLAW(name) (1U << JSON_##name)
#define CUT (FLAW(SYNTAX) | FLAW(TRUNCATED))

static cJSON *value_of(const char *text) {
    return json_read(scratch, slice_of(text));
}

// cJSON's own parser lets most of these pass unnoticed.
static const struct {
    const char *text;
    unsigned flaws;
    bool readable;
} texts[] = {
    {" {\"a\":[1,-0.5e+3,true,false,null,\"\\ud800\"]}\r\n", 0, true},
    {"\xEF\xBB\xBF{}", FLAW(BOM), true},
    {"01", FLAW(TRAILING), true},
    {"{} x", FLAW(TRAILING), true},
    {"[1.]", FLAW(SYNTAX), false},
    {"[+1]", FLAW(SYNTAX), false},
    {"{a:1}", FLAW(SYNTAX), false},
    {"\"\\uZZZZ\"", FLAW(SYNTAX), false},
    {"\"a\tb\"", FLAW(SYNTAX), true},
    {"[NaN]", FLAW(SYNTAX), true},
    {"[1,]", FLAW(SYNTAX), true},
    {"[/**/]", FLAW(SYNTAX), true},
    {"\"\xC0\x80\"", FLAW(BAD_UTF8), true},
    {"{\"a\":1,\"\\u0061\":2}", FLAW(DUPLICATE), true},
    {"", CUT, false},
    {"{\"a\":", CUT, false},
    {"[tru", CUT, false},
    {"[\"\\u00", CUT, false},
};

START_TEST(each_flaw_is_named) {
    json_document document = json_parse(scratch, slice_of(texts[_i].text));
    ck_assert_uint_eq(document.flaws, texts[_i].flaws);
    ck_assert_int_eq(document.value != NULL, texts[_i].readable);
}
END_TEST

START_TEST(nothing_that_cjson_drops_is_lost) {
    const char *text = "{\"a\":\"x\\u0000y\\udc00\",\"A\":1.0,\"n\":9007199254740991,\"n\":1e999}";
    cJSON *value = value_of(text);
    ck_assert_str_eq(json_print(scratch, value), text);
    ck_assert_uint_eq(json_text_bytes(scratch, json_get_text(value, "a")).len, 6);
    ck_assert_str_eq(json_get(value, "A")->valuestring, "1.0");
    ck_assert_str_eq(json_get(value, "n")->valuestring, "1e999");
    ck_assert_uint_eq(json_offset(json_get(value, "a")), 5);
    ck_assert(!json_equal(value_of("9007199254740993"), value_of("9007199254740992")));
}
END_TEST

// The cJSON calls that are made on arena nodes: they must neither allocate nor free, and appending
// must find the last item through the first one's `prev`, or parsing would be quadratic.
START_TEST(cjson_links_arena_nodes_in_place) {
    cJSON *array = value_of("[1,2,3]");
    ck_assert_ptr_eq(array->child->prev, json_at(array, "/2"));
    cJSON_DetachItemViaPointer(array, json_at(array, "/2"));
    cJSON_AddItemToArray(array, value_of("4"));
    cJSON_DetachItemViaPointer(array, array->child);
    cJSON_AddItemToArray(array, value_of("5"));
    ck_assert_str_eq(json_print(scratch, array), "[2,4,5]");
    ck_assert(!cJSON_IsObject(NULL) && !cJSON_IsBool(NULL) && !cJSON_IsFalse(NULL) &&
              !cJSON_IsNull(NULL));
}
END_TEST

START_TEST(limits_prune_but_keep_the_envelope) {
    buffer text = {0};
    buffer_text(&text, "{\"result\":[[0");
    for (size_t i = 0; i < (_i ? JSON_MAX_VALUES : 100000); i++) {
        buffer_text(&text, _i ? ",0" : i ? "[" : ",[");
    }
    for (size_t i = 0; !_i && i < 100000; i++) {
        buffer_byte(&text, ']');
    }
    buffer_text(&text, "]],\"id\":7}");
    json_document document = json_parse(scratch, buffer_finish(&text, scratch));
    ck_assert_uint_eq(document.flaws, FLAW(PRUNED));
    ck_assert_str_eq(json_print(scratch, json_get(document.value, "id")), "7");
}
END_TEST

static cJSON *hundredths(long long count, rng *dice) {
    long long size = count < 0 ? -count : count;
    return value_of(rng_below(dice, 2)
                        ? arena_format(scratch, "%llde-2", count)
                        : arena_format(scratch, "%s%lld.%02lld0", count < 0 ? "-" : "", size / 100,
                                       size % 100));
}

START_TEST(numbers_agree_with_integer_arithmetic) {
    rng dice = {4};
    for (int i = 0; i < 3000; i++) {
        long long divisor = 1 + (long long)rng_below(&dice, 500);
        long long a = ((long long)(rng_next(&dice) >> (12 + rng_below(&dice, 50))) - 9) *
                      (i % 2 ? divisor : 1);
        long long b = a + (long long)rng_below(&dice, 3) - 1;
        cJSON *x = hundredths(a, &dice);
        cJSON *y = hundredths(b, &dice);
        ck_assert_int_eq(json_compare_numbers(x, y), a - b);
        ck_assert_int_eq(json_hash(x) == json_hash(y), a == b);
        ck_assert_int_eq(json_is_integer(x), a % 100 == 0);
        ck_assert_int_eq(json_is_multiple(x, hundredths(divisor, &dice)), a % divisor == 0);
    }
}
END_TEST

START_TEST(a_users_file_may_have_comments_and_errors_name_the_line) {
    slice text = slice_of("\xEF\xBB\xBF{\r\n// note\r\n\"a\":[1,],\r\n}");
    const char *error = NULL;
    ck_assert_str_eq(json_print(scratch, json_read_file(scratch, text, true, &error)),
                     "{\"a\":[1]}");
    ck_assert_ptr_null(json_read_file(scratch, text, false, &error));
    ck_assert_str_eq(error, "line 2: a comment");
    ck_assert_ptr_null(json_read_file(scratch, slice_of("[\n\xC2\xA0 1]"), true, &error));
    ck_assert_str_eq(error, "line 2: expected a JSON value; found a no-break space");
}
END_TEST

// Strings are scanned a word at a time.
START_TEST(every_byte_is_seen_at_every_offset) {
    char text[] = "aaaaaaaaaaaaaaaaaaaa";
    slice whole = slice_of(text);
    for (int byte = 0; byte <= UCHAR_MAX; byte++) {
        bool plain = byte >= ' ' && byte < 0x80 && byte != '"' && byte != '\\';
        text[_i] = (char)byte;
        ck_assert_uint_eq(json_plain_end(whole, 0), plain ? whole.len : (size_t)_i);
        ck_assert_uint_eq(json_plain_end(whole, (size_t)_i + 1), whole.len);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, each_flaw_is_named, 0, COUNT(texts));
    tcase_add_test(tests, nothing_that_cjson_drops_is_lost);
    tcase_add_loop_test(tests, every_byte_is_seen_at_every_offset, 0, 20);
    tcase_add_test(tests, cjson_links_arena_nodes_in_place);
    tcase_add_loop_test(tests, limits_prune_but_keep_the_envelope, 0, 2);
    tcase_add_test(tests, numbers_agree_with_integer_arithmetic);
    tcase_add_test(tests, a_users_file_may_have_comments_and_errors_name_the_line);
}
