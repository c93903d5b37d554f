// How a fault is written. A fault is a row of steps; a step is a hook point, a condition and an
// action. The macros below pair the stock actions with their points, and DO() takes an action of
// your own. docs/reference-server.md describes conditions and templates.
#ifndef SERVER_FAULT_H
#define SERVER_FAULT_H

#include "hook.h"

typedef struct fault_step fault_step;
typedef void fault_action(moment *now, const fault_step *step);

struct fault_step {
    hook_point at;
    const char *when;
    fault_action *act;
    const char *what, *value; // the action's operands
};

// A table of faults ends with a NULL name.
typedef struct {
    const char *name;
    const char *rule; // NULL: the name up to any slash
    const char *verdict;
    const char *setup; // the server's arguments, then `|` and the checker's
    const fault_step *steps;
} fault;

#define STEPS(...) ((const fault_step[]){__VA_ARGS__, {0}})
#define FAULT(name, verdict, setup, ...) {name, NULL, verdict, setup, STEPS(__VA_ARGS__)}
#define NAMED(name, rule, verdict, setup, ...) {name, rule, verdict, setup, STEPS(__VA_ARGS__)}
#define ODDITY(name, setup, ...) NAMED(name, "", "pass", setup, __VA_ARGS__)

#define FAIL "fail"
#define WARN "warn"
#define NOTE "note"

#define MODERN "--era modern "
#define LEGACY "--era legacy "
#define DUAL "--era dual "
#define UP_TO(revision) LEGACY "--revision " revision " "
#define HTTP "--http 0 "
#define STREAM HTTP "--stream "
#define OLD_SSE LEGACY HTTP "--sse "
#define AUTH HTTP "--auth " CONFIG
#define CHECK "| "
#define CONFIG CHECK "config "
#define REMOTE CHECK "namespace "
// Another rule that the fault cannot help breaking.
#define ALSO(rule) "also:" rule " "
#define UNANSWERED ALSO("jsonrpc.response.sent")

#define DO(at, when, action, what, value) {at, when, action, what, value}
// The steps of another fault.
#define LIKE(name) DO(AT_START, "", fault_include, name, NULL)

// Edits of the catalogue, of what comes in, and of what goes out. A NULL value removes.
#define DEFINE(pointer, json) DO(AT_START, "", fault_edit, pointer, json)
#define TOOL(json) DEFINE("/tools/-", json)
#define MISREAD(when, pointer, json) DO(AT_REQUEST, when, fault_edit, pointer, json)
#define SET(when, pointer, json) DO(AT_MESSAGE, when, fault_edit, pointer, json)
#define UNSET(when, pointer) SET(when, pointer, NULL)
#define CODE(when, code) SET("error " when, "/error/code", #code)

#define SKIP(when) DO(AT_DUTY, when, fault_stop, NULL, NULL)
#define DROP(when) DO(AT_MESSAGE, when, fault_stop, NULL, NULL)
#define REFUSE(when, code) DO(AT_REQUEST, when, fault_refuse, #code, NULL)
#define ANSWER(when, result) DO(AT_REQUEST, when, fault_answer, result, NULL)
// Turns an error into a result.
#define SUCCEED(when, result) UNSET(when, "/error"), SET(when, "/result", result)
// Sends another message; NULL repeats this one.
#define BEFORE(when, message) DO(AT_MESSAGE, when, fault_emit, message, NULL)
#define AFTER(when, message) DO(AT_SENT, when, fault_emit, message, NULL)
#define DELAY(when, milliseconds) DO(AT_REQUEST, when, fault_delay, #milliseconds, NULL)
#define EXIT(at, when, status) DO(at, when, fault_exit, #status, NULL)
// Makes the condition `after:KEY` true.
#define MARK(at, when, key) DO(at, when, fault_mark, key, "set")
#define UNMARK(at, when, key) DO(at, when, fault_mark, key, NULL)

// Bytes. A NULL `old` stands for all of them.
#define REWRITE(at, when, old, new) DO(at, when, fault_rewrite, old, new)
#define WRAP(at, when, prefix, suffix) DO(at, when, fault_wrap, prefix, suffix)
#define PRINT(at, when, text) DO(at, when, fault_print, text, NULL)

#define STATUS(when, status) DO(AT_HEAD, when, fault_status, #status, NULL)
#define HEADER(when, name, value) DO(AT_HEAD, when, fault_header, name, value)
#define BODY(when, text) DO(AT_HEAD, when, fault_body, text, NULL)
// Answers an HTTP request before it is routed.
#define REPLY(when, status) DO(AT_HTTP, when, fault_reply, #status, NULL)

// Pieces of conditions and templates.
#define META(key) "/_meta/io.modelcontextprotocol~1" key
#define CLIENT_CAN(pointer) ">/params" META("clientCapabilities") pointer
#define ID "$(>/id)"
#define TOKEN "$(>/params/_meta/progressToken)"
#define FIRST_PAGE "result !>/params/cursor "
#define LAST_PAGE "result !/result/nextCursor "
#define PROMPTS_PAGE "prompts/list " FIRST_PAGE
#define NOTICE(method, params)                                                                     \
    "{'jsonrpc':'2.0','method':'notifications/" method "','params':" params "}"
#define REQUEST(id, method) "{'jsonrpc':'2.0','id':" id ",'method':'" method "'}"
#define TAG(id) "'_meta':{'" MCP_KEY("subscriptionId") "':" id "}"
#define COMPLETE(members)                                                                          \
    "{'resultType':'complete','_meta':{'" MCP_KEY("serverInfo") "':{'name':'mcpassay-server',"     \
                                                                "'version':'1.0.0'}}," members "}"
#define UNCACHED "'ttlMs':0,'cacheScope':'private',"
#define PLAIN_TOOL(name) "{'name':'" name "','inputSchema':{'type':'object'}}"
#define TOOL_TAKING(schema) TOOL("{'name':'export','inputSchema':{'type':'object'," schema "}}")
#define READ_ONLY "'annotations':{'readOnlyHint':true,'openWorldHint':false}"

// fault_actions.c

fault_action fault_edit, fault_stop, fault_refuse, fault_answer, fault_emit, fault_delay,
    fault_exit, fault_mark, fault_rewrite, fault_wrap, fault_print, fault_status, fault_header,
    fault_body, fault_reply, fault_include, fault_indent, fault_hang_up, fault_event_id,
    fault_drop_later;

// fault_match.c

bool fault_applies(const moment *now, const char *when);
void fault_expand(buffer *out, const moment *now, const char *pattern);
arena *moment_memory(const moment *now);
exchange *moment_http(const moment *now);

#endif
