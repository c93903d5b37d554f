#include "base/random.h"
#include "codec/base64.h"
#include "results/results.h"
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char token[] = "q7Zr/Lk2+Xw9Tn4B=vH6\"mC1\\yD8";

static secrets *knowing(const char *value) {
    secrets *known = secrets_new(scratch);
    secrets_add(known, "T", slice_of(value));
    return known;
}

static const char *redacted(const secrets *known, const char *text) {
    return secrets_redact_text(known, scratch, text);
}

START_TEST(clean_bytes_are_not_copied) {
    slice bytes = slice_of("nothing \\u00e9 to %41 hide");
    ck_assert_ptr_eq(secrets_redact(knowing(token), scratch, bytes).data, bytes.data);
    ck_assert_ptr_eq(secrets_redact(NULL, scratch, bytes).data, bytes.data);
    ck_assert_ptr_null(redacted(NULL, NULL));
}
END_TEST

START_TEST(every_run_of_eight_goes) {
    const secrets *known = knowing(token);
    for (size_t start = 0; start + 8 <= strlen(token); start++) {
        for (size_t len = 8; start + len <= strlen(token); len++) {
            const char *text = arena_format(scratch, "<%.*s>", (int)len, token + start);
            ck_assert_str_eq(redacted(known, text), "<${T}>");
        }
    }
    ck_assert_str_eq(redacted(known, "q7Zr/Lk... q7Zr q7Zrest q7Z"), "${T}... ${T} q7Zrest q7Z");
    ck_assert_str_eq(redacted(knowing("server-key-1234"), "a server"), "a server");
}
END_TEST

static const char *const cut_secrets[][2] = {
    {token, token},
    {token, "q7Zr\\/Lk2\\u002BXw9Tn4B=vH6"},
    {token, "q7Zr%2FLk2+Xw9Tn4B%3DvH6"},
    {"swordfish", "swordfish"},
    {"a-b c.d-efgh", "a-b c.d-efgh"},
    {"sk-live-abcdefgh", "sk-live-abcdefgh"},
    {"ab\xC3\xA4"
     "cd-ef",
     "ab\xC3\xA4"
     "cd-ef"},
};

START_TEST(a_cut_quotation_leaves_no_byte_of_a_secret) {
    const secrets *known = knowing(cut_secrets[_i][0]);
    for (size_t shown = 0; shown <= strlen(cut_secrets[_i][1]); shown++) {
        int lead = 80 - (int)shown;
        const char *text = arena_format(scratch, "%*s%s and so on", lead, "(", cut_secrets[_i][1]);
        slice clean = slice_of(redacted(known, arena_format(scratch, "%.80s", text)));
        ck_assert_msg(text_among(slice_trim(clean).data, "... (... (${T}..."), "%s", clean.data);
    }
}
END_TEST

START_TEST(a_log_line_that_ends_in_a_secret_shows_none_of_it) {
    const char *text = arena_format(scratch, "%1000s sword", "offence");
    wire_line line = {.bytes = slice_of(text), .mark = 800, .mark_len = 1, .cut_after = 4};
    ck_assert(!slice_contains(wire_excerpt(scratch, knowing("swordfish"), line).bytes, "sw"));
}
END_TEST

static const char *const spellings[][2] = {
    {token, "q7Zr\\/Lk2\\u002BXw9Tn4B\\u003dvH6\\\"mC1\\\\yD8"},
    {token, "q7Zr\\\\\\/Lk2\\\\u002BXw9Tn4B=vH6\\\\\\\"mC1\\\\\\\\yD8"},
    {token, "q7Zr%2FLk2%2bXw9Tn4B%3DvH6%22mC1%5CyD8"},
    {token, "q7Zr%252FLk2%252BXw9Tn4B%253DvH6%2522mC1%255CyD8"},
    {token, "Q7ZR/LK2+XW9TN4B"},
    {"pä55 wörd😀!", "p\\u00e455 w\\u00f6rd\\ud83d\\ude00!"},
    {"pä55 wörd😀!", "p%C3%A455+w%C3%B6rd%F0%9F%98%80%21"},
    {"p%40ss%2Fw0rd", "p@ss/w0rd"},
    {"ab%41cd\\nef99", "ab%2541cd%5Cnef99"},
    {"line one7\nline two8", "line one7\\nline two8"},
    {"hunter2", "%68unter2"},
};

START_TEST(escaped_spellings_go) {
    const char *text = arena_format(scratch, "(%s)", spellings[_i][1]);
    ck_assert_str_eq(redacted(knowing(spellings[_i][0]), text), "(${T})");
}
END_TEST

START_TEST(a_stray_escape_before_a_secret_hides_nothing) {
    ck_assert_str_eq(redacted(knowing("ab12cd34ef"), "100%ab12cd34ef"), "100%${T}");
    ck_assert_str_eq(redacted(knowing("n0tf0r5h0w"), "C:\\n0tf0r5h0w"), "C:\\${T}");
}
END_TEST

START_TEST(base64_goes_at_any_alignment) {
    buffer digits = {0};
    base64_encode(&digits, slice_of(arena_format(scratch, "%.*s%s:end", 3 + _i, "user:", token)));
    for (int url_safe = 0; url_safe <= 1; url_safe++) {
        for (char *at = digits.data; url_safe && (at = strpbrk(at, "+/"));) {
            *at = *at == '+' ? '-' : '_';
        }
        const char *clean = redacted(knowing(token), digits.data);
        ck_assert_ptr_nonnull(strstr(clean, "${T}"));
        ck_assert_uint_le(strlen(clean), strlen("dXNlcjpx${T}4OmVuZA=="));
    }
    buffer_free(&digits);
}
END_TEST

START_TEST(ordinary_text_survives) {
    const secrets *known = knowing("my-resources-2026-07-28-protocol");
    const char *text = "resources/list in protocol 2026-07-28";
    ck_assert_str_eq(redacted(known, text), text);
    ck_assert_str_eq(redacted(known, "got my-resources-20..."), "got ${T}...");
    ck_assert_str_eq(redacted(knowing("resources"), "a resource; resources"), "a resource; ${T}");
    ck_assert_str_eq(redacted(knowing("test"), "latest test tests"), "latest ${T} tests");
    ck_assert_str_eq(redacted(knowing("1"), "id 1"), "id 1");
}
END_TEST

static slice random_text(rng *dice, size_t len) {
    static const char alphabet[] = "zzq7.%\\";
    char *text = arena_alloc(scratch, len + 1);
    for (size_t i = 0; i < len; i++) {
        text[i] = alphabet[rng_below(dice, sizeof alphabet - 1)];
    }
    return (slice){text, len};
}

START_TEST(overlapping_secrets_leave_no_run) {
    rng dice = {_i};
    slice value = random_text(&dice, 24);
    secrets *known = knowing(value.data);
    for (int i = 0; i < 12; i++) {
        secrets_add(known, "S", slice_part(value, rng_below(&dice, 20), 3 + rng_below(&dice, 4)));
    }
    for (int round = 0; round < 200; round++) {
        slice part = slice_from(value, rng_below(&dice, 16));
        const char *text = arena_format(scratch, "%s%s%s%s", random_text(&dice, 9).data, part.data,
                                        random_text(&dice, 5).data, value.data);
        slice clean = slice_of(redacted(known, text));
        for (size_t at = 0; at + 8 <= value.len; at++) {
            ck_assert_uint_eq(slice_find(clean, slice_part(value, at, 8)), SIZE_MAX);
        }
    }
}
END_TEST

static const char *const headers[][4] = {
    {"Authorization", "Bearer abc123xyz789", "Bearer abc123xyz789", "Bearer ${MCP_AUTHORIZATION}"},
    {"authorization", "Basic YWxpY2U6czNjcjN0cHc=", "alice:s3cr3tpw", "alice:${MCP_PASSWORD}"},
    {"Authorization", "Basic YWxpY2U6czNjcjN0cHc=", "YWxpY2U6czNjcjN0cHc=", "${MCP_AUTHORIZATION}"},
    {"X-Tenant", "blue-heron", "for blue-heron", "for ${MCP_X_TENANT}"},
    {"Cookie", "a=k3k3k3j; sid=\"z9y8x7w6\"", "k3k3k3j z9y8x7w6", "${MCP_COOKIE} ${MCP_COOKIE_2}"},
    {"X-Api-Key", "1234", "key 1234.", "key ${MCP_X_API_KEY}."},
    {"Accept", "application/json", "application/json", "application/json"},
    {"X-Debug", "true", "true", "true"},
};

START_TEST(headers_give_their_credentials) {
    secrets *known = secrets_new(scratch);
    secrets_add_header(known, slice_of(headers[_i][0]), slice_of(headers[_i][1]));
    ck_assert_str_eq(redacted(known, headers[_i][2]), headers[_i][3]);
}
END_TEST

static const char *const urls[][2] = {
    {"https://bob:p%40ss@h.test/mcp", "https://bob:${MCP_PASSWORD}@h.test/mcp"},
    {"https://t0k3n@h.test/", "https://${MCP_USER}@h.test/"},
    {"http://h.test/mcp?apiKey=abcd&v=2.0", "http://h.test/mcp?apiKey=${MCP_APIKEY}&v=2.0"},
    {"http://h.test/?x=heronblue", "http://h.test/?x=${MCP_X}"},
    {"http://h.test/s/9f8e7d6c-1a2b-4c3d-8e9f-0a1b2c3d4e5f/mcp",
     "http://h.test/s/${MCP_URL_TOKEN}/mcp"},
    {"http://h.test/api/v2/weather-service/mcp?transport=streamable-http", NULL},
    {"http://127.0.0.1:8080/2026-07-28/mcp", NULL},
};

START_TEST(urls_give_their_credentials) {
    secrets *known = secrets_new(scratch);
    secrets_add_url(known, urls[_i][0]);
    ck_assert_str_eq(redacted(known, urls[_i][0]), urls[_i][urls[_i][1] != NULL]);
}
END_TEST

static const char *const variables[][2] = {
    {"GITHUB_TOKEN=abcdef123456", "GITHUB_TOKEN=${GITHUB_TOKEN}"},
    {"PGPASSWORD=swordfish", "PGPASSWORD=${PGPASSWORD}"},
    {"dbPass=swordfish", "dbPass=${dbPass}"},
    {"ANY=ghp_0a1b2c3d4e5f6g7h", "ANY=${ANY}"},
    {"DATABASE_URL=postgres://app:swordfish@db/x",
     "DATABASE_URL=postgres://app:${MCP_PASSWORD}@db/x"},
    {"DB=Server=db;Password=swordfish;", "DB=Server=db;Password=${MCP_PASSWORD};"},
    {"AUTH=Bearer abcdef123456", "AUTH=Bearer ${MCP_AUTH}"},
    {"MAX_TOKENS=4096", NULL},
    {"USE_AUTH=true", NULL},
    {"PATH=/opt/keys:/no/such/bin", NULL},
    {"IMAGE=my-auth:latest", NULL},
    {"GIT_AUTHOR_NAME=Somebody", NULL},
    {"PWD=/no/such/folder", NULL},
    {"SIGNING_KEY=" SOURCE_DIR "/LICENSE", NULL},
    {"TOKEN_URL=https://h.test/oauth/token", NULL},
};

START_TEST(variables_give_their_credentials) {
    secrets *known = secrets_new(scratch);
    secrets_add_environment(known, variables[_i][0]);
    ck_assert_str_eq(redacted(known, variables[_i][0]), variables[_i][variables[_i][1] != NULL]);
}
END_TEST

START_TEST(arguments_give_their_credentials) {
    secrets *known = secrets_new(scratch);
    secrets_add_arguments(
        known, (char *[]){"node", "auth-server.js", "--api-key", "heron=1==", "--token=egret22",
                          "--no-auth", "main.py", "--port", "8080", "-e", "DB_PASSWORD=crane33",
                          "--header", "Authorization: Bearer stork44", "redis://:ibis555@h", "sh",
                          "-c", "run --secret 'kite 66' -v", NULL});
    ck_assert_str_eq(redacted(known, "heron=1== egret22 crane33 stork44 ibis555 kite 66"),
                     "${MCP_API_KEY} ${MCP_TOKEN} ${MCP_DB_PASSWORD} ${MCP_AUTHORIZATION} "
                     "${MCP_PASSWORD} ${MCP_SECRET}");
    const char *plain = "node auth-server.js --no-auth main.py --port 8080 run -v";
    ck_assert_str_eq(redacted(known, plain), plain);
}
END_TEST

START_TEST(a_real_variable_lends_its_name) {
    secrets *known = secrets_new(scratch);
    setenv("MY_LOGIN", "exported-1a2b3c", 1);
    secrets_add_header(known, slice_of("Authorization"), slice_of("Bearer exported-1a2b3c"));
    secrets_add_header(known, slice_of("X-Key"), slice_of("exported-1a2b3d"));
    secrets_add(known, "LATER", slice_of("exported-1a2b3d"));
    ck_assert_str_eq(redacted(known, "exported-1a2b3c exported-1a2b3d"), "${MY_LOGIN} ${LATER}");
}
END_TEST

static const char *shell_word(const secrets *known, const char *text) {
    buffer out = {0};
    secrets_write_shell_word(known, &out, slice_of(text));
    return buffer_finish(&out, scratch).data;
}

START_TEST(shell_words_are_readable) {
    ck_assert_str_eq(shell_word(NULL, "http://h:1/mcp"), "http://h:1/mcp");
    ck_assert_str_eq(shell_word(NULL, ""), "''");
    ck_assert_str_eq(shell_word(knowing("abc123xyz"), "A: Bearer abc123xyz"),
                     "'A: Bearer '\"${T}\"");
}
END_TEST

START_TEST(a_shell_reads_a_word_back) {
    const char *text = "it's $(echo x) `y` \\ \"!* s3cr3t-1 \x1b[2J\xff\xe2\x80\xae##[error]é\n";
    const char *word = shell_word(knowing("s3cr3t-1"), text);
    ck_assert_ptr_null(strpbrk(word, "\x1b\xff\xe2\n"));
    ck_assert(!strstr(word, "s3cr3t") && !strstr(word, "##["));
    setenv("T", "s3cr3t-1", 1);
    setenv("SCRIPT", arena_format(scratch, "printf %%s %s", word), 1);
    FILE *shell = popen("bash -c \"$SCRIPT\"", "r"); // NOLINT(bugprone-command-processor)
    ck_assert_ptr_nonnull(shell);
    char echoed[200] = "";
    ck_assert_uint_gt(fread(echoed, 1, sizeof echoed - 1, shell), 0);
    ck_assert_int_eq(pclose(shell), 0);
    ck_assert_str_eq(echoed, text);
}
END_TEST

// `count` dots between two texts.
static slice padded(const char *head, size_t count, const char *tail) {
    char *dots = memset(arena_alloc(scratch, count + 1), '.', count);
    return slice_of(arena_format(scratch, "%s%s%s", head, dots, tail));
}

START_TEST(an_excerpt_keeps_its_mark) {
    slice bytes =
        padded("", 100000, arena_format(scratch, "%s BAD%s", token, padded("", 50000, "").data));
    wire_line cut = wire_excerpt(
        scratch, knowing(token),
        (wire_line){.bytes = bytes, .mark = slice_find(bytes, slice_of("BAD")), .mark_len = 3});
    ck_assert_uint_eq(cut.bytes.len, 600);
    ck_assert(slice_is(slice_part(cut.bytes, cut.mark, cut.mark_len), "BAD"));
    ck_assert(slice_contains(cut.bytes, "..${T} BAD.."));
    ck_assert_uint_eq(cut.cut_before + cut.bytes.len + cut.cut_after,
                      bytes.len - strlen(token) + strlen("${T}"));
}
END_TEST

START_TEST(no_cut_leaves_part_of_a_secret) {
    const secrets *known = knowing(token);
    for (size_t at = 560; at < 610; at++) {
        wire_line cut = wire_excerpt(scratch, known, (wire_line){.bytes = padded("", at, token)});
        ck_assert(!slice_contains(cut.bytes, "q"));
    }
    // Redaction can shrink the text so far that the edge of the scanned window comes into view.
    buffer long_secret = {0};
    while (long_secret.len < 16300) {
        buffer_format(&long_secret, "%zx-", long_secret.len);
    }
    secrets *both = knowing(token);
    secrets_add(both, "LONG", buffer_slice(&long_secret));
    for (size_t gap = 40; gap < 100; gap++) {
        wire_line line = {.bytes = padded(long_secret.data, gap, token)};
        ck_assert(!slice_contains(wire_excerpt(scratch, both, line).bytes, "q"));
    }
    buffer_free(&long_secret);
}
END_TEST

START_TEST(a_short_line_stays_whole) {
    wire_line cut = wire_excerpt(
        scratch, NULL, (wire_line){.bytes = {"a\0b", 3}, .mark = 2, .mark_len = SIZE_MAX});
    ck_assert(slice_equal(cut.bytes, (slice){"a\0b", 3}));
    ck_assert(cut.mark == 2 && cut.mark_len == 1 && !cut.cut_before && !cut.cut_after);
    ck_assert_uint_eq(wire_excerpt(scratch, NULL, (wire_line){0}).bytes.len, 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, clean_bytes_are_not_copied);
    tcase_add_test(tests, every_run_of_eight_goes);
    tcase_add_loop_test(tests, a_cut_quotation_leaves_no_byte_of_a_secret, 0, COUNT(cut_secrets));
    tcase_add_test(tests, a_log_line_that_ends_in_a_secret_shows_none_of_it);
    tcase_add_loop_test(tests, escaped_spellings_go, 0, COUNT(spellings));
    tcase_add_test(tests, a_stray_escape_before_a_secret_hides_nothing);
    tcase_add_loop_test(tests, base64_goes_at_any_alignment, 0, 3);
    tcase_add_test(tests, ordinary_text_survives);
    tcase_add_loop_test(tests, overlapping_secrets_leave_no_run, 0, 20);
    tcase_add_loop_test(tests, headers_give_their_credentials, 0, COUNT(headers));
    tcase_add_loop_test(tests, urls_give_their_credentials, 0, COUNT(urls));
    tcase_add_loop_test(tests, variables_give_their_credentials, 0, COUNT(variables));
    tcase_add_test(tests, arguments_give_their_credentials);
    tcase_add_test(tests, a_real_variable_lends_its_name);
    tcase_add_test(tests, shell_words_are_readable);
    tcase_add_test(tests, a_shell_reads_a_word_back);
    tcase_add_test(tests, an_excerpt_keeps_its_mark);
    tcase_add_test(tests, no_cut_leaves_part_of_a_secret);
    tcase_add_test(tests, a_short_line_stays_whole);
}
