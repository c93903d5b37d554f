// Known answers for lines, events, Base64, header values and UTF-8. Their properties under random
// chunking and round trips are in fuzz/.
#include "unit.h"

#include "base/random.h"
#include "codec/base64.h"
#include "codec/header_value.h"
#include "codec/lines.h"
#include "codec/sse.h"
#include "codec/utf8.h"

static void note_line(void *context, slice line) {
    buffer_format(context, "[%.*s]", SLICE_ARG(line));
}

START_TEST(lines_end_at_lf_alone) {
    line_splitter splitter = {0};
    buffer seen = {0};
    lines_feed(&splitter, slice_of("a\r\n\nb\r"), note_line, &seen);
    lines_feed(&splitter, slice_of("c\nd"), note_line, &seen);
    ck_assert_str_eq(buffer_finish(&seen, scratch).data, "[a\r][][b\rc]");
    ck_assert_str_eq(buffer_finish(&splitter.partial, scratch).data, "d");
}
END_TEST

static void note_event(void *context, const sse_event *event) {
    slice none = slice_of("-");
    buffer_format(context, "[%.*s|%.*s|%.*s|%ld]", SLICE_ARG(event->type),
                  SLICE_ARG(event->data.data ? event->data : none),
                  SLICE_ARG(event->id.data ? event->id : none), event->retry);
}

static const char *const streams[][2] = {
    {"event: e\nid: 1\nretry: 50\ndata: a\ndata:  b\n\n", "[e|a\n b|1|50]"},
    {"data:a\r\rdata:b\r\n\r\n", "[|a|-|-1][|b|-|-1]"},
    {"\xEF\xBB\xBF"
     "data\n\n\xEF\xBB\xBF"
     "data:x\n\n",
     "[||-|-1]"},
    {"id\n\nretry: 1s\n\n: note\n\n", "[|-||-1]"},
    {"event: e\n\nData: x\ndata: a:b\n\n", "[|a:b|-|-1]"},
    {"data: no blank line\n", ""},
};

START_TEST(events_are_read_as_the_html_standard_says) {
    slice stream = slice_of(streams[_i][0]);
    for (size_t cut = 0; cut <= stream.len; cut++) {
        sse_parser parser = {0};
        buffer seen = {0};
        sse_feed(&parser, slice_part(stream, 0, cut), note_event, &seen);
        sse_feed(&parser, slice_from(stream, cut), note_event, &seen);
        sse_free(&parser);
        ck_assert_str_eq(buffer_finish(&seen, scratch).data, streams[_i][1]);
    }
}
END_TEST

static const struct {
    const char *text;
    base64_form form;
    const char *bytes;
} encodings[] = {
    {"", BASE64_CANONICAL, ""},
    {"Zg==", BASE64_CANONICAL, "f"},
    {"Zm9vYmE=", BASE64_CANONICAL, "fooba"},
    {"Zg", BASE64_LOOSE, "f"},
    {"Zh==", BASE64_LOOSE, "f"},
    {"Zm\r\n9v", BASE64_LOOSE, "foo"},
    {"-_8=", BASE64_LOOSE, "\xFB\xFF"},
    {"Z", BASE64_INVALID, NULL},
    {"Zg===", BASE64_INVALID, NULL},
    {"Zg==Zg==", BASE64_INVALID, NULL},
    {"Z g==", BASE64_INVALID, NULL},
};

START_TEST(base64_is_graded) {
    buffer out = {0};
    ck_assert_int_eq(base64_decode(&out, slice_of(encodings[_i].text)), encodings[_i].form);
    slice bytes = buffer_finish(&out, scratch);
    ck_assert(!encodings[_i].bytes || slice_is(bytes, encodings[_i].bytes));
}
END_TEST

static const struct {
    const char *header, *value;
    header_agreement agreement;
} mirrored[] = {
    {" a b\t", "\"a b\"", HEADER_AGREES},
    {"A", "\"a\"", HEADER_DIFFERS},
    {"=?base64?YQ==?=", "\"a\"", HEADER_AGREES},
    {"=?BASE64?YQ==?=", "\"a\"", HEADER_DIFFERS},
    {"=?base64?YQ?=", "\"a\"", HEADER_OPEN},
    {"=?base64?!?=", "\"a\"", HEADER_DIFFERS},
    {"\xC3\xA9", "\"\xC3\xA9\"", HEADER_DIFFERS},
    {"-7", "-7", HEADER_AGREES},
    {"42.0", "42", HEADER_OPEN},
    {"43", "42", HEADER_DIFFERS},
    {"9007199254740993", "9007199254740993", HEADER_OPEN},
    {"True", "true", HEADER_DIFFERS},
    {NULL, "false", HEADER_DIFFERS},
    {NULL, "null", HEADER_AGREES},
    {NULL, "\"\"", HEADER_OPEN},
    {"a", NULL, HEADER_OPEN},
};

START_TEST(agreement_is_predicted_only_where_it_is_settled) {
    const cJSON *value = json_read(scratch, slice_of(mirrored[_i].value));
    ck_assert_int_eq(header_value_agrees(slice_of(mirrored[_i].header), value),
                     mirrored[_i].agreement);
}
END_TEST

START_TEST(any_string_is_mirrored_safely) {
    static const char *const pieces[] = {"a",         " ",  "\t",       "\r\n",
                                         "=?base64?", "?=", "\xC3\xA9", "\xC0\x80"};
    rng dice = {5};
    for (int i = 0; i < 2000; i++) {
        buffer text = {0};
        for (size_t count = rng_below(&dice, 5); count; count--) {
            buffer_text(&text, pieces[rng_below(&dice, COUNT(pieces))]);
        }
        const cJSON *value = json_string(scratch, buffer_finish(&text, scratch).data);
        slice header = slice_of(header_value_of(scratch, value));
        ck_assert(header_is_safe(header) && header_value_agrees(header, value) == HEADER_AGREES);
    }
}
END_TEST

START_TEST(utf8_is_every_scalar_value_and_nothing_else) {
    size_t wrong = 0;
    for (uint32_t code = 0; code <= 0x110000; code++) {
        char bytes[4];
        uint32_t decoded = 0;
        size_t len = utf8_encode(code, bytes);
        bool scalar = code < 0xD800 || (code > 0xDFFF && code < 0x110000);
        wrong += scalar != (utf8_decode((slice){bytes, len}, &decoded) == len && decoded == code);
        wrong += utf8_decode((slice){bytes, len - 1}, NULL);
    }
    ck_assert_uint_eq(wrong, 0);
    ck_assert(!utf8_valid(slice_of("\xE0\x9F\xBF")) && !utf8_valid(slice_of("\xC3(")) &&
              !utf8_valid(slice_of("\x80")));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, lines_end_at_lf_alone);
    tcase_add_loop_test(tests, events_are_read_as_the_html_standard_says, 0, COUNT(streams));
    tcase_add_loop_test(tests, base64_is_graded, 0, COUNT(encodings));
    tcase_add_loop_test(tests, agreement_is_predicted_only_where_it_is_settled, 0, COUNT(mirrored));
    tcase_add_test(tests, any_string_is_mirrored_safely);
    tcase_add_test(tests, utf8_is_every_scalar_value_and_nothing_else);
}
