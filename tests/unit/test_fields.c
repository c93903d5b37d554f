#include "base/buffer.h"
#include "codec/challenge.h"
#include "codec/media_type.h"
#include "unit.h"

static const struct {
    const char *text;
    bool valid;
} media_types[] = {
    {"text/plain", true},
    {"image/svg+xml", true},
    {"text/html;profile=mcp-app", true},
    {"a/b ; c=\"d;\\\"\";", true},
    {"", false},
    {"png", false},
    {"image/", false},
    {"image/*", false},
    {"a/b/c", false},
    {"a /b", false},
    {"a/b;c", false},
    {"a/b;c=\"d", false},
};

START_TEST(judges_media_types) {
    ck_assert_int_eq(media_type_valid(slice_of(media_types[_i].text)), media_types[_i].valid);
}
END_TEST

START_TEST(compares_media_types) {
    ck_assert(media_type_is(slice_of("Application/JSON ; charset=utf-8"), "application/json"));
    ck_assert(!media_type_is(slice_of("application/json-seq"), "application/json"));
    ck_assert(media_type_same(slice_of("a/b;x=1"), slice_of("A/B;x=2")));
    ck_assert(!media_type_same(slice_of(NULL), slice_of(NULL)));
}
END_TEST

static const struct {
    const char *header, *read;
    bool well_formed;
    const char *repeated;
} headers[] = {
    {"Bearer", "[Bearer]", true, NULL},
    {"Bearer Realm = \"a, \\\"b\",scope=c", "[Bearer]<realm=a, \"b><scope=c>", true, NULL},
    {"Basic a=1, , Bearer a=2, DPoP", "[Basic]<a=1>[Bearer]<a=2>[DPoP]", true, NULL},
    {"Negotiate a/b+==, Bearer a=\"\"", "[Negotiate a/b+==][Bearer]<a=>", true, NULL},
    {"Bearer a=1, A=2", "[Bearer]<a=1><a=2>", true, "a"},
    {"", "", false, NULL},
    {"a=1", "", false, NULL},
    {"Bearer a=http://h/p, b=2", "[Bearer]<a=http://h/p><b=2>", false, NULL},
    {"Bearer a=\"1\" b=\"2\"", "[Bearer]<a=1><b=2>", false, NULL},
    {"Bearer, a=1", "[Bearer]<a=1>", false, NULL},
    {"Bearer a=\"1", "[Bearer]<a=\"1>", false, NULL},
    {"Bearer abc, a=1", "[Bearer abc]<a=1>", false, NULL},
    {"Bearer not allowed", "[Bearer][not allowed]", false, NULL},
    {"Bearer: a", "[Bearer]", false, NULL},
};

START_TEST(reads_challenges) {
    challenges all = challenges_parse(scratch, slice_of(headers[_i].header));
    buffer read = {0};
    for (size_t i = 0; i < all.count; i++) {
        const challenge *offer = &all.items[i];
        buffer_format(&read, "[%s%s%s]", offer->scheme, offer->token68 ? " " : "",
                      offer->token68 ? offer->token68 : "");
        for (size_t k = 0; k < offer->parameters.count; k++) {
            challenge_parameter parameter = offer->parameters.items[k];
            buffer_format(&read, "<%s=%s>", parameter.name, parameter.value);
        }
    }
    ck_assert_str_eq(buffer_finish(&read, scratch).data, headers[_i].read);
    ck_assert_int_eq(all.well_formed, headers[_i].well_formed);
    ck_assert_pstr_eq(all.repeated, headers[_i].repeated);
}
END_TEST

START_TEST(looks_up_parameters) {
    challenges all = challenges_parse(scratch, slice_of("Basic scope=a, bearer Scope=b"));
    ck_assert_str_eq(challenge_get(challenges_find(&all, "Bearer"), "scope"), "b");
    ck_assert_ptr_null(challenge_get(challenges_find(&all, "Bearer"), "realm"));
    ck_assert_ptr_null(challenge_get(challenges_find(&all, "DPoP"), "scope"));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, judges_media_types, 0, COUNT(media_types));
    tcase_add_test(tests, compares_media_types);
    tcase_add_loop_test(tests, reads_challenges, 0, COUNT(headers));
    tcase_add_test(tests, looks_up_parameters);
}
