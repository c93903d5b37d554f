// The tool gate, on a session with no server behind it.
#include "unit.h"

#include "client/gate.h"

static target nowhere;
static session *on;

static void offer_tools(channel over, const char *tools) {
    nowhere.timeout = 1;
    on = session_new(client_new(&nowhere, (observer){0}), over, REVISION_MODERN);
    on->client->unpaced = true;
    on->survey = ARENA_NEW(scratch, survey);
    on->survey->memory = scratch;
    listing *all = &on->survey->lists[LIST_TOOLS];
    LIST_ADD(scratch, all->pages, (page){0});
    JSON_EACH (tool, json_build(scratch, tools)) {
        listed *entry = ARENA_NEW(scratch, listed);
        entry->key = json_get_text(tool, "name");
        entry->may_run = gate_lets_run(&nowhere.tools, tool);
        LIST_ADD(scratch, all->entries, entry);
        table_put(&on->survey->tools, scratch, slice_of(entry->key), entry);
    }
}

static void finish(void) {
    client *owner = on->client;
    session_free(on);
    client_free(owner);
}

static bool is_sent(const char *quoted, const char *header_name, const char *header_value) {
    char *bytes = arena_text(scratch, slice_of(quoted));
    for (char *at = bytes; *at; at++) {
        *at = (char)(*at == '\'' ? '"' : *at);
    }
    request made = {.memory = scratch, .raw = slice_of(bytes)};
    if (header_name) {
        request_header(&made, header_name, header_value);
    }
    return session_send(on, &made)->outcome != OUTCOME_BLOCKED;
}

#define TOOLS "[{'name':'look','annotations':{'readOnlyHint':true}},{'name':'wipe_disk'}]"
#define CALL(params) "{'jsonrpc':'2.0','id':1,'method':'tools/call','params':" params "}"

static const struct {
    bool sent;
    const char *bytes;
} bodies[] = {
    {true, CALL("{'name':'look'}")},
    {true, CALL("{'name':'LOOK'}")},
    {true, CALL("{'name':'look','arguments':{'text':'wipe_disk'}}")},
    {true, CALL("{'name':'mcpassay_no_such_tool'}")},
    {true, CALL("{}")},
    {true, "{not JSON"},
    {false, CALL("{'name':'wipe_disk'}")},
    {false, CALL("{'name':'WIPE-DISK'}")},
    {false, CALL("{'name':' wipe_disk\\u0000'}")},
    {false, CALL("{'name':'wipe_di\\u017fk'}")},
    {false, CALL("{'name':'wipe%5Fdi%73k'}")},
    {false, CALL("{'name':'wipe'}")},
    {false, CALL("{'name':''}")},
    {false, CALL("{'name':['wipe_disk']}")},
    {false, CALL("{'name':'wipe_disk','name':'look'}")},
    {false, CALL("{'name':'look','Name':'wipe_disk'}")},
    {false, CALL("['wipe_disk']")},
    {false, "[" CALL("{'name':'wipe_disk'}") "]"},
    {false, CALL("{'name':'look'}") "\n" CALL("{'name':'wipe_disk'}")},
    {false, "{'jsonrpc':'2.0','method':'Tools/Call','params':{'name':'wipe_disk'}}"},
    {false, "{'jsonrpc':'2.0','id':1,'method':'wipe_disk'}"},
    {false, "{'method':'tools/call','params':{'name':'\\u0077ipe_disk'"},
    {false, "'wipe_disk'}}"},
};

START_TEST(decides_from_the_body) {
    offer_tools(CHANNEL_STDIO, TOOLS);
    ck_assert_msg(is_sent(bodies[_i].bytes, NULL, NULL) == bodies[_i].sent, "%s", bodies[_i].bytes);
    finish();
}

START_TEST(decides_from_the_headers_too) {
    offer_tools(CHANNEL_HTTP, TOOLS);
    ck_assert(is_sent(CALL("{'name':'look'}"), "Mcp-Name", "mcpassay-other"));
    ck_assert(!is_sent(CALL("{'name':'look'}"), "mcp-name", "wipe_disk"));
    ck_assert(!is_sent(CALL("{'name':'look'}"), "Mcp-Name", "=?base64?d2lwZV9kaXNr?="));
    ck_assert(!is_sent(CALL("{'name':'wipe_disk'}"), "Mcp-Name", "look"));
    ck_assert(!is_sent(CALL("{'name':'look'}"), "X-Other", "a\r\nMcp-Name: wipe_disk"));
    ck_assert(
        !is_sent("{'jsonrpc':'2.0','id':1,'method':'prompts/get','params':{'name':'wipe_disk'}}",
                 "Mcp-Method", "tools/call"));
    finish();
}

START_TEST(trusts_no_name_without_the_whole_list) {
    offer_tools(CHANNEL_STDIO, TOOLS);
    ck_assert(is_sent(CALL("{'name':'format'}"), NULL, NULL));
    on->survey->lists[LIST_TOOLS].looped = true;
    ck_assert(!is_sent(CALL("{'name':'format'}"), NULL, NULL));
    ck_assert(is_sent(CALL("{'name':'look'}"), NULL, NULL));
    finish();
}

START_TEST(follows_the_policy) {
    const cJSON *reader = json_build(
        scratch, "{'name':'web','annotations':{'readOnlyHint':true,'openWorldHint':true}}");
    const cJSON *writer =
        json_build(scratch, "{'name':'write','annotations':{'readOnlyHint':'true'}}");
    tool_policy policy = {0};
    ck_assert(gate_lets_run(&policy, reader) && !gate_lets_run(&policy, writer));
    policy.closed_world = true;
    ck_assert(!gate_lets_run(&policy, reader));
    LIST_ADD(scratch, policy.call, "w*");
    ck_assert(gate_lets_run(&policy, reader) && gate_lets_run(&policy, writer));
    LIST_ADD(scratch, policy.no_call, "write");
    ck_assert(gate_lets_run(&policy, reader) && !gate_lets_run(&policy, writer));
    policy.no_calls = true;
    ck_assert(!gate_lets_run(&policy, reader));
}

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, decides_from_the_body, 0, COUNT(bodies));
    tcase_add_test(tests, decides_from_the_headers_too);
    tcase_add_test(tests, trusts_no_name_without_the_whole_list);
    tcase_add_test(tests, follows_the_policy);
}
