#include "campaign/mutate.h"
#include "campaign/shrink.h"
#include "campaign/stage.h"
#include "unit.h"

#include <string.h>

static const char tool_text[] =
    "{\"name\":\"find\",\"inputSchema\":{\"type\":\"object\",\"required\":[\"site\"],"
    "\"properties\":{"
    "\"site\":{\"type\":\"string\",\"format\":\"uri\"},\"path\":{\"type\":\"string\"},"
    "\"order\":{\"enum\":[\"new\",\"old\",\"any\"]},\"limit\":{\"type\":\"integer\",\"maximum\":50}"
    "}}}";

static client *owner;

static void make_client(void) {
    owner = client_new(ARENA_NEW(scratch, target), (observer){0});
}

static void free_client(void) {
    client_free(owner);
}

// A server with one tool, to which nothing is connected.
static session *era_of(channel over, revision speaking) {
    listed *tool = ARENA_NEW(scratch, listed);
    *tool = (listed){.key = "find", .text = slice_of(tool_text), .may_run = true};
    survey *offer = ARENA_NEW(scratch, survey);
    offer->memory = scratch;
    LIST_ADD(scratch, offer->lists[LIST_TOOLS].entries, tool);
    table_put(&offer->tools, scratch, slice_of(tool->key), tool);
    session *era = ARENA_NEW(scratch, session);
    *era = (session){
        .client = owner, .memory = scratch, .channel = over, .revision = speaking, .survey = offer};
    return era;
}

static corpus *sown(channel over, revision speaking) {
    corpus *pool = corpus_new(scratch, era_of(over, speaking));
    corpus_sow(pool, NULL, &(rng){1});
    return pool;
}

#define CALL(params) "{'jsonrpc':'2.0','id':1,'method':'tools/call','params':" params "}"

static const struct {
    const char *body;
    standing expected;
} standings[] = {
    {CALL("{'name':'find','arguments':{'limit':'breaks the schema'}}"), STANDING_VALID},
    {CALL("{'name':'find','arguments':{'path':'\\u0000'}}"), STANDING_VALID},
    {CALL("{'name':'find','arguments':{'path':'\\ud800'}}"), STANDING_INVALID},
    {CALL("{'name':'find','arguments':{'limit':1e999}}"), STANDING_INVALID},
    {CALL("{'name':'find','arguments':[]}"), STANDING_INVALID},
    {CALL("{'name':'find','extra':1}"), STANDING_INVALID},
    {CALL("{'name':'find','_meta':{'progressToken':1.5}}"), STANDING_INVALID},
    {CALL("{'name':'find','_meta':{'" META_VERSION "':'2026-07-28'}}"), STANDING_OFF_ERA},
    {CALL("{'name':'find','inputResponses':{'a':{'action':'decline'}}}"), STANDING_VALID},
    {CALL("{'name':'find','inputResponses':{'a':{}}}"), STANDING_INVALID},
    {CALL("{'name':''}"), STANDING_INVALID},
    {CALL("{}"), STANDING_INVALID},
    {"{'jsonrpc':'2.0','id':'','method':'ping'}", STANDING_VALID},
    {"{'jsonrpc':'2.0','id':null,'method':'ping'}", STANDING_INVALID},
    {"{'jsonrpc':'2.0','id':9007199254740992,'method':'ping'}", STANDING_INVALID},
    {"{'jsonrpc':'2.0','id':1,'method':'server/discover'}", STANDING_INVALID},
    {"{'jsonrpc':'2.0','id':1,'method':'resources/read','params':{'uri':'a b'}}", STANDING_INVALID},
    {"{'jsonrpc':'2.0','id':1,'method':'initialize'}", STANDING_OFF_ERA},
    {"[]", STANDING_INVALID},
};

START_TEST(doubt_counts_against_a_move) {
    script one = script_of(scratch, json_build(scratch, standings[_i].body));
    ck_assert_int_eq(script_judge(era_of(CHANNEL_STDIO, REVISION_NEWEST_LEGACY), &one),
                     standings[_i].expected);
}
END_TEST

static void assert_harmless(const cJSON *value) {
    JSON_EACH (child, value) {
        const char *name = child->string;
        if (name && !text_starts(name, META_PREFIX) && !text_is(name, "invalid.example/key")) {
            ck_assert_msg(text_is_harmless(name), "name %.80s", name);
        }
        assert_harmless(child);
    }
    if (json_text(value) && !text_is_harmless(json_text(value))) {
        ck_abort_msg("text %.80s", json_text(value));
    }
}

START_TEST(mutants_are_inert_and_within_their_standing) {
    const corpus *pool =
        sown(_i ? CHANNEL_HTTP : CHANNEL_STDIO, _i ? REVISION_MODERN : REVISION_NEWEST_LEGACY);
    rng dice = {7};
    size_t seen[STANDINGS] = {0};
    for (size_t i = 0; i < 4000; i++) {
        arena *memory = arena_new();
        standing allowed = (standing)(i % STANDINGS);
        script made = mutate(pool, memory, &dice, allowed);
        standing worst = script_judge(pool->era, &made);
        ck_assert_int_le(worst, allowed);
        seen[worst]++;
        for (size_t k = 0; k < made.count; k++) {
            assert_harmless(made.items[k].body);
        }
        arena_free(memory);
    }
    ck_assert(seen[STANDING_VALID] && seen[STANDING_INVALID] && seen[STANDING_OFF_ERA]);
}
END_TEST

static const char *as_case(arena *memory, session *era, const script *moves) {
    buffer text = {0};
    buffer_text(&text, "case a\nrule jsonrpc.response.sent\n");
    script_write(&text, era, NULL, moves);
    return buffer_finish(&text, memory).data;
}

START_TEST(a_script_survives_its_case_file) {
    const corpus *pool =
        sown(_i ? CHANNEL_HTTP : CHANNEL_STDIO, _i ? REVISION_MODERN : REVISION_NEWEST_LEGACY);
    catalogue *rules = catalogue_load(scratch);
    rng dice = {11};
    for (size_t i = 0; i < 1500; i++) {
        arena *memory = arena_new();
        script made = mutate(pool, memory, &dice, STANDING_OFF_ERA);
        const char *text = as_case(memory, pool->era, &made);
        case_list cases = {0};
        const char *error = cases_parse(memory, rules, "file", slice_of(text), &cases);
        ck_assert_msg(!error, "%s\n%.900s", error, text);
        script read = script_read(memory, pool->era, NULL, cases.items[0]);
        script_judge(pool->era, &read);
        const char *again = as_case(memory, pool->era, &read);
        ck_assert_msg(text_is(text, again), "%.900s\n%.900s", text, again);
        arena_free(memory);
    }
}
END_TEST

START_TEST(a_case_file_holds_no_secret_and_no_stray_variable) {
    secrets *known = secrets_new(scratch);
    secrets_add(known, "TOKEN", slice_of("sesame-1234"));
    script one = script_of(scratch, json_build(scratch, CALL("{'name':'${tool} sesame-1234'}")));
    buffer text = {0};
    script_write(&text, era_of(CHANNEL_STDIO, REVISION_NEWEST_LEGACY), known, &one);
    ck_assert(strstr(text.data, "\\u0024{tool} \\u0024{TOKEN}"));
    buffer_free(&text);
}
END_TEST

// A ping, and later a call whose path is longer than 100 bytes.
static bool ping_then_long_path(void *, const script *moves) {
    bool pinged = false;
    for (size_t i = 0; i < moves->count; i++) {
        const char *path = json_text(json_at(moves->items[i].body, "/params/arguments/path"));
        if (pinged && slice_of(path).len > 100) {
            return true;
        }
        pinged |= text_is(move_method(&moves->items[i]), "ping");
    }
    return false;
}

static bool always(void *) {
    return true;
}

START_TEST(shrinking_keeps_only_the_cause) {
    session *era = era_of(CHANNEL_STDIO, REVISION_NEWEST_LEGACY);
    script moves = {0};
    for (size_t i = 0; i < 40; i++) {
        cJSON *body = json_build(scratch, "{'jsonrpc':'2.0','id':'x','method':%s}",
                                 i == 9 ? "ping" : "tools/list");
        cJSON *call = json_build(scratch, CALL("{'name':'find','arguments':{'limit':7,'path':%s}}"),
                                 text_repeated(scratch, "a", 5000));
        LIST_ADD(scratch, moves, (move){.label = i + 1, .body = i == 30 ? call : body});
    }
    script_judge(era, &moves);
    shrinker by = {scratch, era, ping_then_long_path, always, NULL};
    shrink_steps(&by, &moves);
    shrink_moves(&by, &moves);
    ck_assert_uint_eq(moves.count, 2);
    ck_assert(id_is_plain(json_get(moves.items[0].body, "id")));
    const cJSON *arguments = json_at(moves.items[1].body, "/params/arguments");
    ck_assert_uint_eq(json_count(arguments), 1);
    ck_assert_uint_lt(strlen(json_get_text(arguments, "path")), 110);
}
END_TEST

START_TEST(two_inputs_share_the_trait_of_their_bug) {
    static const char *const paths[] = {"a\\u0000", "\\u0000b", "c\\u0000c", "plain"};
    session *era = era_of(CHANNEL_STDIO, REVISION_NEWEST_LEGACY);
    traits each[COUNT(paths)];
    for (size_t i = 0; i < COUNT(paths); i++) {
        script one = script_of(
            scratch,
            json_build(scratch,
                       arena_format(scratch, CALL("{'name':'find','arguments':{'path':'%s'}}"),
                                    paths[i])));
        each[i] = traits_of(scratch, era, &one);
    }
    traits shared = traits_shared(scratch, &each[0], &each[1]);
    ck_assert(!traits_within(&each[0], &each[2]));
    ck_assert(traits_within(&shared, &each[2]));
    ck_assert(!traits_within(&shared, &each[3]));
}
END_TEST

START_TEST(a_template_never_chooses_a_host) {
    ck_assert_pstr_eq(template_filled(scratch, "https://{host}/a", "b"), NULL);
    ck_assert_pstr_eq(template_filled(scratch, "file:///srv/{a}{b}", "."), NULL);
    ck_assert_pstr_eq(template_filled(scratch, "notes://{day}", "b"), "notes://b");
}
END_TEST

static const struct {
    const char *body;
    bool blamed;
} refusals[] = {
    {"{'jsonrpc':'2.0','id':1,'method':'ping'}", true},
    {"{'id':1,'method':'ping','result':{}}", true},
    {"{'id':1}", true},
    {"null", true},
    {"[]", true},
    {"[{'method':'a'},{'id':1,'method':'ping'}]", true},
    {"{'jsonrpc':'2.0','method':'notifications/initialized'}", false},
    {"{'method':'ping','params':1}", false},
    {"{'jsonrpc':'2.0','id':null,'method':'ping'}", false},
    {"{'jsonrpc':'2.0','id':1,'result':{},'params':1}", false},
    {"[{'method':'a'},{'id':1,'error':1}]", false},
};

START_TEST(what_wants_no_answer_may_be_refused_with_500) {
    exchange x = {.status = 500, .sent = json_build(scratch, refusals[_i].body)};
    ck_assert(oracle_is_server_error(&x) == refusals[_i].blamed);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_checked_fixture(tests, make_client, free_client);
    tcase_add_loop_test(tests, doubt_counts_against_a_move, 0, COUNT(standings));
    tcase_add_loop_test(tests, mutants_are_inert_and_within_their_standing, 0, 2);
    tcase_add_loop_test(tests, a_script_survives_its_case_file, 0, 2);
    tcase_add_test(tests, a_case_file_holds_no_secret_and_no_stray_variable);
    tcase_add_test(tests, shrinking_keeps_only_the_cause);
    tcase_add_test(tests, two_inputs_share_the_trait_of_their_bug);
    tcase_add_loop_test(tests, what_wants_no_answer_may_be_refused_with_500, 0, COUNT(refusals));
    tcase_add_test(tests, a_template_never_chooses_a_host);
}
