#include "codec/uri.h"
#include "codec/uri_template.h"
#include "unit.h"

static const char *const good_uris[] = {
    "file:///a/b.txt",       "urn:isbn:0451450523",        "a:",
    "mailto:a@example.test", "x+y.z-1://u:p@h:80/p?q#f",   "http://[2001:db8::7]:8/c?x?y",
    "http://[v1.a:b]/",      "data:image/png;base64,AA==", "test://h:/%7E",
};
static const char *const bad_uris[] = {
    "",
    "/a/b",
    "a.txt",
    "1a:b",
    ":a",
    "file:///a b",
    "a:%zz",
    "a:%4",
    "http://h:x/",
    "http://[::1/",
    "a:b#c#d",
    "a:/{id}",
    "a:/\xC3\xA9",
    "C:\\a",
    "http://a@b@c/",
    "http://[1::2::3]",
    "a:/[x]",
    "a%41:b",
    "http://[]/",
    "http://[::1]x",
};

START_TEST(accepts_uris) {
    ck_assert_msg(uri_valid(slice_of(good_uris[_i])), "%s", good_uris[_i]);
}
END_TEST

START_TEST(refuses_other_texts) {
    ck_assert_msg(!uri_valid(slice_of(bad_uris[_i])), "%s", bad_uris[_i]);
}
END_TEST

START_TEST(finds_scheme_and_host) {
    ck_assert(slice_is(uri_scheme(slice_of("HTTPS://h/")), "HTTPS"));
    ck_assert(slice_is(uri_host(slice_of("http://u:p@h:1/a@b")), "h"));
    ck_assert(slice_is(uri_host(slice_of("http://[::1]:1")), "[::1]"));
    ck_assert_uint_eq(uri_host(slice_of("urn:a")).len, 0);
    ck_assert_uint_eq(uri_host(slice_of("///h")).len, 0);
}
END_TEST

static const struct {
    const char *pattern, *value, *uri, *first;
} templates[] = {
    {"a://b", "v", "a://b", NULL},
    {"a://{x}/{y.z}", "p/q r", "a://p%2Fq%20r/p%2Fq%20r", "x"},
    {"a:{+x}{#y}", "p/%41%", "a:p/%41%25#p/%41%25", "x"},
    {"a:{/x*,y}{.z}", "v", "a:/v/v.v", "x"},
    {"a:{?x,y}{&z}{;w}", "v", "a:?x=v&y=v&z=v;w=v", "x"},
    {"a:{?x}{;y}", "", "a:?x=;y", "x"},
    {"a:\xC3\xA9{x_1:2}", "\xC3\xA9yz", "a:%C3%A9%C3%A9y", "x_1"},
};

START_TEST(expands_templates) {
    const char *pattern = templates[_i].pattern;
    ck_assert(uri_template_valid(slice_of(pattern)));
    ck_assert_str_eq(uri_template_expand(scratch, pattern, templates[_i].value), templates[_i].uri);
    ck_assert_pstr_eq(uri_template_first_variable(scratch, pattern), templates[_i].first);
}
END_TEST

static const char *const bad_templates[] = {
    "a:{x",        "a:x}",     "a:{}",     "a:{+}",   "a:{x,}",  "a:{,x}",
    "a:{x y}",     "a:{{x}}",  "a:{=x}",   "a:{x-y}", "a:{x:0}", "a:{x:}",
    "a:{x:10000}", "a:{x:1*}", "a:{x..y}", "a b",     "a:%",
};

START_TEST(refuses_bad_templates) {
    ck_assert_msg(!uri_template_valid(slice_of(bad_templates[_i])), "%s", bad_templates[_i]);
    ck_assert(text_starts(uri_template_expand(scratch, bad_templates[_i], "v"), "a"));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, accepts_uris, 0, COUNT(good_uris));
    tcase_add_loop_test(tests, refuses_other_texts, 0, COUNT(bad_uris));
    tcase_add_test(tests, finds_scheme_and_host);
    tcase_add_loop_test(tests, expands_templates, 0, COUNT(templates));
    tcase_add_loop_test(tests, refuses_bad_templates, 0, COUNT(bad_templates));
}
