// Faults in JSON, in the JSON-RPC envelope and in error codes.
#include "fault.h"

// Answers a notification only once the request after it has been answered and another has come.
#define LATE_REPLY(member)                                                                         \
    DO(AT_REQUEST, "two-way after:late", fault_emit, "{'jsonrpc':'2.0','id':null," member "}",     \
       NULL),                                                                                      \
        UNMARK(AT_REQUEST, "two-way", "late"), MARK(AT_REQUEST, "two-way after:notified", "late"), \
        UNMARK(AT_REQUEST, "two-way", "notified"),                                                 \
        MARK(AT_REQUEST, "one-way >/method", "notified")
#define BATCHES UP_TO("2025-03-26")
#define UNKNOWN_TOOL "unknown-tool"

static void digits_become_number(moment *now, const fault_step *) {
    arena *memory = moment_memory(now);
    cJSON *number = json_read(memory, slice_of(json_get_text(now->message, "id")));
    if (cJSON_IsNumber(number)) {
        json_set(memory, now->message, "id", number);
    }
}

static void id_loses_precision(moment *now, const fault_step *) {
    arena *memory = moment_memory(now);
    double id = (float)json_get(now->message, "id")->valuedouble;
    json_set(memory, now->message, "id", json_build(memory, "%f", id));
}

// A hand-written parser that takes no white space between tokens.
static void choke_on_blanks(moment *now, const fault_step *step) {
    bool in_string = false;
    for (size_t i = 0; i < now->bytes->len; i++) {
        char c = now->bytes->data[i];
        i += in_string && c == '\\';
        in_string ^= c == '"';
        if (!in_string && (c == ' ' || c == '\t')) {
            fault_rewrite(now, step);
        }
    }
}

static void keep_first_of_batch(moment *now, const fault_step *) {
    const cJSON *batch = json_read(moment_memory(now), buffer_slice(now->bytes));
    if (cJSON_IsArray(batch) && batch->child) {
        buffer_clear(now->bytes);
        json_write(now->bytes, batch->child);
        fault_wrap(now, &(fault_step){.what = "[", .value = "]"});
    }
}

const fault messages_faults[] = {
    FAULT("json.utf8", FAIL, MODERN, REWRITE(AT_TEXT, PROMPTS_PAGE, "Says hello", "Says h\xE9llo")),
    FAULT("json.utf8/one-tool", FAIL, MODERN,
          REWRITE(AT_TEXT, "media", "\xE7\x95\x8C", "\xE7\x95")),
    FAULT("json.utf8/surrogate", FAIL, MODERN HTTP,
          REWRITE(AT_TEXT, PROMPTS_PAGE, "Says hello", "Says \xED\xA0\xBC\xED\xBC\x8D")),
    FAULT("json.syntax", FAIL, MODERN,
          REWRITE(AT_TEXT, PROMPTS_PAGE, "'prompts'", "'load':NaN,'prompts'")),
    FAULT("json.syntax/trailing-comma", FAIL, MODERN HTTP,
          REWRITE(AT_TEXT, PROMPTS_PAGE, "'focus'}]", "'focus'},]")),
    FAULT("json.syntax/control-character", FAIL, MODERN,
          REWRITE(AT_TEXT, PROMPTS_PAGE, "Says hello", "Says\thello")),
    FAULT("json.no-bom", FAIL, MODERN, WRAP(AT_TEXT, "fresh response", "\xEF\xBB\xBF", "")),
    FAULT("json.no-bom/http", FAIL, MODERN HTTP, WRAP(AT_TEXT, "response", "\xEF\xBB\xBF", "")),
    FAULT("json.unique-names", WARN, MODERN,
          REWRITE(AT_TEXT, PROMPTS_PAGE, "'name':'greet'", "'name':'greet','name':'greet'")),
    FAULT("json.unique-names/escaped", WARN, MODERN,
          REWRITE(AT_TEXT, PROMPTS_PAGE, "'name':'greet'", "'n\\u0061me':'greet','name':'greet'")),
    FAULT("json.accepts-any-spelling", FAIL, MODERN, DO(AT_INPUT, "", choke_on_blanks, NULL, "?")),
    FAULT("json.accepts-any-spelling/escapes", FAIL, MODERN,
          REWRITE(AT_INPUT, "^\\u006|^\\u007|^\\/", NULL, "?")),

    FAULT("jsonrpc.version", FAIL, MODERN, UNSET(PROMPTS_PAGE, "/jsonrpc")),
    FAULT("jsonrpc.version/number", FAIL, MODERN, SET("error", "/jsonrpc", "2.0")),
    FAULT("jsonrpc.message-kind", FAIL, MODERN STREAM,
          BEFORE(PROMPTS_PAGE, "{'jsonrpc':'2.0','params':{}}")),
    FAULT("jsonrpc.message-kind/stdio", FAIL, MODERN,
          BEFORE(PROMPTS_PAGE, "{'jsonrpc':'2.0','params':{}}")),
    FAULT("jsonrpc.method-and-params", FAIL, MODERN,
          BEFORE(PROMPTS_PAGE, NOTICE("example/tick", "null"))),
    FAULT("jsonrpc.method-and-params/array", FAIL, LEGACY,
          BEFORE(PROMPTS_PAGE, NOTICE("example/tick", "[1]"))),
    FAULT("jsonrpc.no-rpc-prefix", FAIL, MODERN,
          BEFORE(PROMPTS_PAGE, "{'jsonrpc':'2.0','method':'rpc.heartbeat'}")),
    FAULT("jsonrpc.response.sent", FAIL, MODERN,
          DROP("resources/templates/list >/params/cursor result")),
    FAULT("jsonrpc.response.sent/unknown-method", FAIL, MODERN ALSO("jsonrpc.unknown-method"),
          DROP("unknown-method")),
    FAULT("jsonrpc.response.once", FAIL, MODERN, AFTER(PROMPTS_PAGE, NULL)),
    FAULT("jsonrpc.response.once/unknown-id", FAIL, LEGACY,
          BEFORE(PROMPTS_PAGE, "{'jsonrpc':'2.0','id':'never-sent','result':{}}")),
    FAULT("jsonrpc.response.result-xor-error", FAIL, MODERN, SET(PROMPTS_PAGE, "/error", "null")),
    FAULT("jsonrpc.response.result-xor-error/neither", FAIL, LEGACY,
          UNSET("ping result", "/result")),
    FAULT("jsonrpc.result.id", FAIL, MODERN, SET(PROMPTS_PAGE "/id:number", "/id", "'" ID "'")),
    FAULT("jsonrpc.result.id/digits", FAIL, MODERN,
          DO(AT_MESSAGE, "result /id:string", digits_become_number, NULL, NULL)),
    FAULT("jsonrpc.result.id/rounded", FAIL, MODERN HTTP,
          DO(AT_MESSAGE, "result /id:number", id_loses_precision, NULL, NULL)),
    FAULT("jsonrpc.result.object", FAIL, LEGACY, SET("ping result", "/result", "null")),
    FAULT("jsonrpc.result.object/array", FAIL, MODERN,
          SET(PROMPTS_PAGE, "/result", "$(/result/prompts)")),
    FAULT("jsonrpc.error.id", FAIL, MODERN HTTP,
          SET("unknown-method|" UNKNOWN_TOOL, "/id", "null")),
    FAULT("jsonrpc.error.id/header-errors", FAIL, MODERN HTTP, UNSET("-32020", "/id")),
    FAULT("jsonrpc.error.id/stdio", FAIL, MODERN, SET("unknown-method", "/id", "null")),
    FAULT("jsonrpc.error.id/after-notification", FAIL, LEGACY, SET("-32601", "/id", "null")),
    FAULT("jsonrpc.error.id/every-error", FAIL, LEGACY, SET("error", "/id", "null")),
    FAULT("jsonrpc.result.id/zero-as-null", FAIL, LEGACY, SET("result /id=0", "/id", "null")),
    FAULT("jsonrpc.error.shape/inside-result", FAIL, LEGACY,
          SET("error", "/result", "{'error':$(/error)}"), UNSET("/result/error", "/error")),
    FAULT("jsonrpc.error.shape/as-result", FAIL, LEGACY, SET("error", "/result", "$(/error)"),
          UNSET("/result/code", "/error")),
    FAULT("jsonrpc.result.id/ping-on-sse", FAIL, OLD_SSE, UNSET("ping result", "/id")),
    FAULT("jsonrpc.version/absent-under-400", FAIL, MODERN HTTP, UNSET("response /id", "/jsonrpc")),
    FAULT("jsonrpc.error.shape", FAIL, MODERN, UNSET(UNKNOWN_TOOL, "/error/message")),
    FAULT("jsonrpc.error.shape/string", FAIL, MODERN,
          SET(UNKNOWN_TOOL, "/error", "'Unknown tool.'")),
    FAULT("jsonrpc.error.code-integer", FAIL, MODERN, SET(UNKNOWN_TOOL, "/error/code", "'-32602'")),
    FAULT("jsonrpc.error.code-integer/fraction", FAIL, MODERN, CODE(UNKNOWN_TOOL, 1.5)),
    FAULT("jsonrpc.error.message-concise", WARN, MODERN,
          SET(UNKNOWN_TOOL, "/error/message",
              "'Error: unknown tool\\n    at call (/app/tools.js:41:11)\\n"
              "    at route (/app/server.js:88:5)\\n    at async serve (/app/server.js:12:3)'")),
    FAULT("jsonrpc.notification.no-id", FAIL, MODERN,
          SET("subscriptions/acknowledged|progress", "/id", "null")),
    FAULT("jsonrpc.notification.no-reply", FAIL, MODERN,
          DO(AT_REQUEST, "one-way >/method !notifications/cancelled", fault_emit,
             "{'jsonrpc':'2.0','id':null,'error':{'code':-32601,'message':'Method not found.'}}",
             NULL)),
    FAULT("jsonrpc.notification.no-reply/late-result", FAIL, DUAL, LATE_REPLY("'result':{}")),
    FAULT("jsonrpc.notification.no-reply/late-null", FAIL, LEGACY, LATE_REPLY("'result':null")),
    FAULT("jsonrpc.notification.no-reply/late-error", FAIL, DUAL,
          LATE_REPLY("'error':{'code':-32601,'message':'Method not found.'}")),
    FAULT("jsonrpc.notification.no-reply/under-400", FAIL, LEGACY HTTP,
          HEADER("202", "Content-Type", "application/json"),
          BODY("202", "{'jsonrpc':'2.0','id':null,'result':{}}"), STATUS("202", 400)),
    FAULT("jsonrpc.request.id-types", FAIL, MODERN, REFUSE(">/id:string", -32600)),
    FAULT("jsonrpc.request.id-types/zero", FAIL, MODERN UNANSWERED, DROP("response /id=0")),
    FAULT("jsonrpc.request.id-types/empty", FAIL, MODERN UNANSWERED, DROP("response /id=")),
    FAULT("jsonrpc.request.id-types/negative", FAIL, MODERN, REFUSE(">/id:number >/id^-", -32600)),
    FAULT("jsonrpc.request.id-reuse", FAIL, MODERN, MARK(AT_SENT, "result", ID),
          REFUSE("after:" ID, -32600)),
    FAULT("jsonrpc.unknown-method", FAIL, MODERN, CODE("unknown-method", -32603)),
    FAULT("jsonrpc.unknown-method/result", FAIL, MODERN,
          SUCCEED("unknown-method", COMPLETE("'ok':true"))),
    FAULT("jsonrpc.unknown-method/legacy", WARN, LEGACY, CODE("unknown-method", -32603)),
    FAULT("jsonrpc.parse-error", WARN, MODERN, CODE("parse", -32603)),
    FAULT("jsonrpc.invalid-request", WARN, MODERN, CODE("envelope", -32603)),
    FAULT("jsonrpc.invalid-request/served", WARN, MODERN, SKIP("envelope")),
    FAULT("jsonrpc.invalid-params", WARN, MODERN, CODE("params !completion/complete", -32603)),
    FAULT("jsonrpc.no-batch-sent", FAIL, MODERN, WRAP(AT_TEXT, PROMPTS_PAGE, "[", "]")),
    FAULT("jsonrpc.batch.accepted", FAIL, BATCHES, SKIP("batches")),
    FAULT("jsonrpc.batch.accepted/first-only", FAIL, BATCHES HTTP,
          DO(AT_INPUT, "", keep_first_of_batch, NULL, NULL)),
    FAULT("jsonrpc.batch.no-empty-array", FAIL, BATCHES, SKIP("omit-empty-batch")),
    FAULT("jsonrpc.batch.empty-is-invalid", WARN, BATCHES, SET("empty-batch", "", "[]")),
    FAULT("jsonrpc.no-server-requests", FAIL, MODERN,
          BEFORE(PROMPTS_PAGE, REQUEST("'s$(count)'", "ping"))),
    FAULT("jsonrpc.no-server-requests/http", FAIL, MODERN HTTP,
          BEFORE("echo result", REQUEST("'s$(count)'", "roots/list"))),
    FAULT("jsonrpc.server-request.id", FAIL, LEGACY, BEFORE(PROMPTS_PAGE, REQUEST("null", "ping"))),
    FAULT("jsonrpc.server-request.id/fraction", FAIL, LEGACY,
          BEFORE(PROMPTS_PAGE, REQUEST("$(count).5", "ping"))),
    FAULT("jsonrpc.server-request.id-fresh", FAIL, LEGACY,
          BEFORE("tools/list result", REQUEST("'ping'", "ping"))),
    FAULT("schema.notification-shape", FAIL, MODERN, SET("progress", "/params/total", "null")),
    FAULT("schema.notification-shape/legacy", FAIL, LEGACY,
          SET("progress", "/params/message", "7")),

    FAULT("result.type.present", FAIL, MODERN, UNSET(PROMPTS_PAGE, "/result/resultType")),
    FAULT("result.type.present/one-tool", FAIL, MODERN, UNSET("media", "/result/resultType")),
    FAULT("result.type.known", FAIL, MODERN, SET(PROMPTS_PAGE, "/result/resultType", "'success'")),
    FAULT("result.server-info", WARN, MODERN, UNSET("result", "/result" META("serverInfo"))),
    FAULT("result.server-info/top-level", WARN, MODERN,
          SET("result", "/result/serverInfo", "$(/result" META("serverInfo") ")"),
          LIKE("result.server-info")),
    FAULT("result.server-info.shape", FAIL, MODERN, DEFINE("/serverName/version", "1")),
    FAULT("error.code.undefined-reserved", FAIL, MODERN, CODE(UNKNOWN_TOOL, -32050)),
    FAULT("error.code.defined-meaning", FAIL, MODERN, CODE(UNKNOWN_TOOL, -32020)),
    FAULT("error.code.retired", FAIL, MODERN, CODE(UNKNOWN_TOOL, -32002)),
    FAULT("error.code.retired/url", FAIL, MODERN, CODE(UNKNOWN_TOOL, -32042)),
    FAULT("error.code.legacy-range", WARN, MODERN, CODE(UNKNOWN_TOOL, -32000)),
    FAULT("error.code.application-range", WARN, MODERN, CODE(UNKNOWN_TOOL, -32500)),
    {0},
};
