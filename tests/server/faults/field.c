// What real servers were reported to do, faults and false alarms alike.
#include "fault.h"
#include "http.h"

#define UNSERVED "jsonrpc.response.sent"
#define ONLY_MESSAGES "stdio.stdout.only-messages"
#define WEDGED DROP("response after:wedged")

// Requests are keyed by id alone, so the second POST takes over the first one's answer.
static void take_over_answer(moment *now, const fault_step *step) {
    call *second = now->call;
    call *first = NULL;
    TAILQ_FOREACH(first, &now->server->calls, link) {
        if (first->http && first->http->connection && first->out == &first->http->channel &&
            first->session && first->session == second->session &&
            json_equal(first->id, second->id)) {
            first->http->listening = true;
            first->http = second->http;
            first->out = second->out;
            first->out->holders++;
            fault_stop(now, step);
            return;
        }
    }
}

const fault field_faults[] = {
    NAMED("field/banner", ONLY_MESSAGES, FAIL, LEGACY, LIKE(ONLY_MESSAGES)),
    NAMED("field/handler-prints", ONLY_MESSAGES, FAIL, LEGACY,
          PRINT(AT_MESSAGE, "route result", "Searching with:\n{ first: 10 }\n")),
    NAMED("field/build-child", ONLY_MESSAGES, FAIL, LEGACY UNANSWERED,
          PRINT(AT_MESSAGE, "plot result", "-- Configuring done\n[100%] Built target model\n"),
          EXIT(AT_SENT, "plot result", 0)),
    NAMED("field/crlf", "advice.stdio.crlf", NOTE, LEGACY, LIKE("advice.stdio.crlf")),
    NAMED("field/outlives-eof", "stdio.eof.exits", WARN, DUAL, LIKE("stdio.eof.exits")),
    NAMED("field/quits-at-eof", "advice.stdio.eof-drops-pending", NOTE, LEGACY,
          DELAY("tools/call", 80), SKIP("finish-at-eof")),
    NAMED("field/bad-line-ends-session", "advice.stdio.invalid-input-exits", NOTE, LEGACY,
          EXIT(AT_MESSAGE, "parse", 0)),
    NAMED("field/dies-on-bad-utf8", "advice.stdio.invalid-input-exits", NOTE, LEGACY,
          EXIT(AT_INPUT, "^\xFF|^\xFE", 1)),
    NAMED("field/line-buffer", UNSERVED, FAIL, LEGACY, EXIT(AT_INPUT, "longer:4096", 1)),
    NAMED("field/dies-on-null", "advice.stdio.invalid-input-exits", NOTE, LEGACY,
          EXIT(AT_INPUT, "^null !longer:5", 1)),
    NAMED("field/dies-on-array", UNSERVED, FAIL, MODERN HTTP, EXIT(AT_INPUT, "^[ !longer:5", 1)),
    NAMED("field/dies-without-arguments", UNSERVED, FAIL, LEGACY,
          EXIT(AT_REQUEST, "tools/call !>/params/arguments", 1)),
    NAMED("field/errors-for-ever", "advice.stdio.invalid-input-exits", NOTE, MODERN,
          MARK(AT_SENT, "parse", "broken"), REFUSE("two-way after:broken", -32603)),
    NAMED("field/store-is-down", "resources.read.listed-readable", WARN, MODERN,
          REFUSE("resources/read >/params/uri", -32603)),
    NAMED("field/is-error-as-text", "tools.call.result-shape", FAIL, MODERN,
          SET("tools/call /result/isError", "/result/isError", "'true'")),
    NAMED("field/500-for-ever", UNSERVED, FAIL, LEGACY HTTP,
          MARK(AT_SENT, "tools/call >/params/arguments:string", "broken"),
          REPLY("after:broken", 500)),
    NAMED("field/bad-envelope-ignored", "advice.stdio.invalid-input-unanswered", NOTE, LEGACY,
          DROP("envelope")),
    NAMED("field/split-character", "advice.text.replacement-character", NOTE, LEGACY HTTP,
          LIKE("advice.text.replacement-character")),
    NAMED("field/digit-id", "jsonrpc.result.id", FAIL, LEGACY HTTP,
          LIKE("jsonrpc.result.id/digits")),
    NAMED("field/answers-notification", "jsonrpc.notification.no-reply", FAIL, LEGACY,
          DO(AT_REQUEST, "one-way >/method !notifications/initialized|notifications/cancelled",
             fault_emit, "{'jsonrpc':'2.0','error':{'code':-32601,'message':'Method not found.'}}",
             NULL)),
    NAMED("field/null-acknowledgment", "http.notification.202", FAIL, LEGACY HTTP,
          BODY("202", "null"), HEADER("202", "Content-Type", "application/json"),
          STATUS("202", 200)),
    NAMED("field/unknown-method-code", "jsonrpc.unknown-method", WARN, LEGACY,
          CODE("unknown-method", -32602)),
    NAMED("field/params-as-internal-error", "jsonrpc.invalid-params", WARN, LEGACY,
          SET("params", "/error",
              "{'code':-32603,'message':'MissingFieldException: a field is required'}")),
    NAMED("field/params-as-invalid-request", "jsonrpc.invalid-params", WARN, LEGACY HTTP,
          CODE("params", -32600)),
    NAMED("field/headers-half-checked", "http.header.name-mismatch", FAIL,
          DUAL HTTP ALSO("http.header.name-missing") ALSO("http.header.method-missing"),
          SKIP("method-header-missing|name-header-missing|name-header-differs")),
    NAMED("field/unchecked-annotation", "tools.x-mcp-header.primitive", FAIL, DUAL HTTP,
          LIKE("tools.x-mcp-header.primitive/array")),
    NAMED("field/version-header-unchecked", "http.version-header.invalid-400", FAIL, LEGACY STREAM,
          SKIP("legacy-version")),
    NAMED("field/change-before-acknowledgment", "subscriptions.ack.first", FAIL, DUAL HTTP,
          LIKE("subscriptions.ack.first")),
    NAMED("field/unfinished-event", "http.stream.framing", FAIL, LEGACY STREAM,
          REWRITE(AT_FRAME, "priming", NULL, ""), REWRITE(AT_FRAME, "response", "\n\n", "\n"),
          SKIP("end-stream POST stream")),
    NAMED("field/origin-unchecked", "http.origin.validated", FAIL, LEGACY HTTP, SKIP("origin")),
    NAMED("field/exits-on-probe", "advice.legacy.exits-on-probe", NOTE, UP_TO("2025-06-18"),
          LIKE("advice.legacy.exits-on-probe")),
    NAMED("field/500-on-probe", "http.version-header.invalid-400", FAIL, LEGACY HTTP,
          SKIP("legacy-version"), STATUS("server/discover|unknown-method", 500)),
    NAMED("field/wedged-by-cancellation", UNSERVED, FAIL, LEGACY CONFIG, LIKE("cancel.stops-work"),
          MARK(AT_SENT, "cancelled error", "wedged"), WEDGED),
    NAMED("field/dies-when-client-left", UNSERVED, FAIL, LEGACY HTTP CONFIG,
          EXIT(AT_MESSAGE, "response gone", 1)),
    NAMED("field/endless-pages", "pagination.cursor-continues", WARN, LEGACY,
          MISREAD("tools/list", "/params/cursor", NULL)),
    NAMED(
        "field/root-any-of", "tools.input-schema.object", FAIL, LEGACY HTTP,
        TOOL("{'name':'export','inputSchema':{'anyOf':[{'type':'object'},{'required':['id']}]}}")),
    NAMED("field/lists-without-type", "result.type.present", FAIL, DUAL HTTP,
          UNSET("tools/list|prompts/list", "/result/resultType")),
    NAMED("field/colliding-responses", UNSERVED, FAIL, LEGACY, DELAY("tools/call", 2),
          MARK(AT_MESSAGE, "tools/call response during:tools/call", "wedged"), WEDGED),
    NAMED("field/answer-on-second-post", "http.post-stream.has-response", NOTE, LEGACY HTTP CONFIG,
          DO(AT_REQUEST, "two-way", take_over_answer, NULL, NULL)),

    ODDITY("field/one-tool-only", LEGACY HTTP, LIKE("odd/tools-only")),
    ODDITY(
        "field/negotiated-version-only", LEGACY HTTP,
        REFUSE(
            "@mcp-session-id @mcp-protocol-version !initialize !@mcp-protocol-version=$(revision)",
            -32600)),
    ODDITY("field/discover-not-found", LEGACY, REFUSE("server/discover", -32601)),
    NAMED("field/wrapper-exits", "", "untested", LEGACY, EXIT(AT_START, "", 127)),
    ODDITY("field/charset", LEGACY STREAM,
           HEADER("stream", "Content-Type", "text/event-stream; charset=utf-8")),
    ODDITY("field/comments", LEGACY STREAM, WRAP(AT_FRAME, "", ": ping\n\n:\n", "")),
    ODDITY("field/unnamed-events", LEGACY STREAM, REWRITE(AT_FRAME, "", "event: message\n", "")),
    ODDITY("field/redirect", LEGACY HTTP, LIKE("odd/redirect")),
    {0},
};
