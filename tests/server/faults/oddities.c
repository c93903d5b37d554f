// Legal behaviour that a careless checker takes for a fault.
#include "fault.h"
#include "http.h"
#include "offer.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define ACK "subscriptions/acknowledged"
#define CANNED(name, schema, result)                                                               \
    TOOL("{'name':'" name "','inputSchema':{'type':'object'}," schema READ_ONLY "}"),              \
        DEFINE("/behaviour/" name, "{'result':" result "}")
#define END_SESSION(at, when)                                                                      \
    MARK(at, when, "ended-$(@mcp-session-id)"), REPLY("after:ended-$(@mcp-session-id)", 404)
#define TEN "abcdefghij"

constexpr int STDERR_LINES = 2048;

static bool is_locked_out(void) {
    const char *path = getenv("MCPASSAY_SERVER_LOCK");
    return path && flock(open(path, O_CREAT | O_RDWR, 0600), LOCK_EX | LOCK_NB) != 0;
}

static void lock_or_exit(moment *now, const fault_step *step) {
    if (is_locked_out()) {
        fputs("Another instance holds the lock\n", stderr);
        fault_exit(now, step);
    }
}

static void lock_or_mark(moment *now, const fault_step *step) {
    if (is_locked_out()) {
        fault_mark(now, step);
    }
}

// More than a pipe holds.
static void flood_stderr(moment *, const fault_step *step) {
    for (int i = 0; i < STDERR_LINES; i++) {
        fputs(step->what, stderr);
    }
}

static void redirect(moment *now, const fault_step *step) {
    exchange *http = now->http;
    if (text_is(http->path, "/mcp")) {
        buffer_text(&http->reply_headers, "Location: /mcp/\r\n");
        fault_reply(now, step);
    } else if (text_is(http->path, "/mcp/")) {
        http->path = "/mcp";
    }
}

// Replaces each byte `what` with the text `value`.
static void replace_every(moment *now, const fault_step *step) {
    buffer changed = {0};
    for (size_t i = 0; i < now->bytes->len; i++) {
        slice byte = {now->bytes->data + i, 1};
        buffer_add(&changed, slice_is(byte, step->what) ? slice_of(step->value) : byte);
    }
    buffer_free(now->bytes);
    *now->bytes = changed;
}

static void write_in_two(moment *now, const fault_step *) {
    size_t half = now->bytes->len / 2;
    fwrite(now->bytes->data, 1, half, stdout);
    fflush(stdout);
    buffer_drop(now->bytes, half);
}

static void set_cursor(moment *now, const fault_step *step) {
    call *self = now->call;
    json_set(self->memory, self->params, "cursor",
             json_string(self->memory, seal(self, step->what)));
}

// Each request gets a session of its own, for a client that can do nothing.
static void lend_session(moment *now, const fault_step *) {
    revision named = revision_parse(slice_of(exchange_header(now->http, "mcp-protocol-version")));
    session *client = session_new(now->server);
    client->negotiated = true;
    client->revision = named < REVISION_MODERN ? named : REVISION_2025_03_26;
    json_set(now->http->memory, now->message, "mcp-session-id",
             json_string(now->http->memory, client->id));
}

static void forget_altered_state(moment *now, const fault_step *) {
    call *self = now->call;
    if (!seal_is_intact(self, json_get_text(self->params, "requestState"))) {
        json_set(self->memory, self->params, "requestState", NULL);
    }
}

static void pad_base64(moment *now, const fault_step *step) {
    JSON_EACH (header, now->message) {
        slice value = slice_of(header->valuestring);
        size_t markers = strlen(step->what) + strlen("?=");
        if (slice_starts(value, step->what) && slice_ends(value, "?=") && value.len > markers) {
            header->valuestring =
                arena_format(now->http->memory, "%.*s%.*s?=", (int)value.len - 2, value.data,
                             (int)((4 - (value.len - markers) % 4) % 4), "===");
        }
    }
}

const fault oddities_faults[] = {
    ODDITY("odd/silent-on-discover", LEGACY, DROP("server/discover")),
    ODDITY("odd/any-error-on-discover", LEGACY, CODE("server/discover", -32000)),
    ODDITY("odd/lists-legacy-versions", DUAL,
           SET("server/discover modern result", "/result/supportedVersions/-", "'2025-11-25'"),
           SET("version-unsupported", "/error/data/supported/-", "'2025-11-25'")),
    ODDITY("odd/one-era-per-process", DUAL, MARK(AT_SENT, "modern result", "modern"),
           MARK(AT_SENT, "initialize result", "legacy"),
           REFUSE("initialize legacy after:modern", -32600),
           REFUSE("modern two-way after:legacy", -32600)),
    ODDITY("odd/legacy-unless-opened-as-modern", DUAL,
           MARK(AT_REQUEST, "two-way modern !server/discover !after:legacy", "modern"),
           MARK(AT_REQUEST, "one-way !after:modern", "legacy"),
           UNSET("modern result after:legacy", "/result/resultType")),
    ODDITY("odd/version-header-optional", DUAL HTTP, SKIP("version-header-missing")),
    ODDITY("odd/no-get-stream", DUAL HTTP, REPLY("GET", 405)),
    ODDITY("odd/no-delete", LEGACY HTTP, REPLY("DELETE", 405)),
    ODDITY("odd/initialize-not-found", MODERN,
           SET("handshake", "/error", "{'code':-32601,'message':'Use 2026-07-28.'}")),
    ODDITY("odd/mismatch-as-unsupported", MODERN HTTP,
           SET("version-header-differs !>/params" META("protocolVersion") "=2026-07-28", "/error",
               "{'code':-32022,'message':'Unsupported.','data':{'supported':['2026-07-28'],'"
               "requested':$(>/params" META("protocolVersion") ")}}")),
    ODDITY("odd/version-must-be-a-date", MODERN HTTP,
           REFUSE("two-way @mcp-protocol-version !@mcp-protocol-version^-", -32020)),
    ODDITY("odd/early-requests-served", LEGACY, SKIP("not-initialized")),
    ODDITY("odd/single-instance", DUAL, DO(AT_START, "", lock_or_exit, "1", NULL)),
    ODDITY("odd/single-instance/stays-up", DUAL, DO(AT_START, "", lock_or_mark, "locked", "set"),
           REFUSE("two-way after:locked", -32603)),
    ODDITY("odd/single-instance/modern", MODERN, LIKE("odd/single-instance/stays-up")),
    ODDITY("odd/slow-beside-subscription", MODERN,
           DELAY("server/discover during:subscriptions/listen", 650)),
    ODDITY("odd/rate-limit-error", MODERN, MARK(AT_SENT, "refused", "limited"),
           REFUSE("resources/read >/params/uri^mcpassay-none: !after:limited", 429)),
    ODDITY("odd/rate-limit-error/any-method", MODERN HTTP, MARK(AT_SENT, "refused", "limited"),
           REFUSE("two-way >/params/cursor:object !after:limited", 429)),
    ODDITY("odd/rate-limit-error/in-result", MODERN,
           MARK(AT_SENT, "/result/isError ask_form", "limited"),
           ANSWER("ask_form >/params/inputResponses/mcpassay_extra !after:limited",
                  "{'content':[{'type':'text','text':'Your quota is used up.'}],'isError':true}")),
    ODDITY("odd/shuts-out-all-but-ping", LEGACY, MARK(AT_SENT, "parse", "banned"),
           REFUSE("two-way !ping after:banned", 1403)),
    ODDITY("odd/busy", DUAL HTTP, MARK(AT_HEAD, "503", "busy"),
           REPLY("@mcp-method=prompts/list !after:busy", 503), HEADER("503", "Retry-After", "0")),
    ODDITY("odd/foreign-scheme-refused", DUAL,
           REFUSE("resources/read >/params/uri^mcpassay-none:", 1403)),
    ODDITY("odd/cancelled-ids-stay-taken", MODERN,
           MARK(AT_REQUEST, "notifications/cancelled >/params/requestId=0", "taken"),
           DROP("response /id=0 after:taken")),
    ODDITY("odd/reply-put-off", LEGACY HTTP, MARK(AT_HEAD, "429", "limited"),
           REPLY("POST ^'action' !after:limited", 429)),
    ODDITY("odd/resource-vanishes", MODERN HTTP, MARK(AT_SENT, "resources/list", "gone"),
           REFUSE("resources/read >/params/uri=notes://today", -32602),
           UNSET("resources/list after:gone " FIRST_PAGE, "/result/resources/0")),
    ODDITY("odd/list-shifts-between-pages", MODERN HTTP,
           SET("resources/list result >/params/cursor !after:shifted", "/result/resources/-",
               "{'uri':'notes://today','name':'today'}"),
           MARK(AT_SENT, "resources/list >/params/cursor", "shifted")),
    ODDITY("odd/resource-needs-sign-in", LEGACY, UNSET("resources/read notes://me", "/result"),
           SET("resources/read notes://me", "/error",
               "{'code':-32042,'message':'Sign in first.','data':{'elicitations':[{'mode':'url',"
               "'elicitationId':'sign-in-$(count)','message':'Sign in.',"
               "'url':'https://example.invalid/sign-in'}]}}")),
    ODDITY("odd/resource-dislikes-answer", LEGACY HTTP "--stream ",
           BEFORE("resources/read notes://me response", REQUEST("'roots-$(count)'", "roots/list")),
           UNSET("resources/read notes://me response", "/result"),
           SET("resources/read notes://me !request", "/error",
               "{'code':-32603,'message':'No root holds the notes.'}")),
    ODDITY("odd/same-reply-to-any-form", MODERN,
           SET("ask_form complete", "/result/content", "[{'type':'text','text':'Noted.'}]"),
           UNSET("ask_form complete", "/result/isError"),
           LIKE("elicitation.form.validates-answer")),
    ODDITY("odd/tools-only", DUAL, DEFINE("/capabilities", "{'tools':{}}"),
           DEFINE("/tools", "[" PLAIN_TOOL("search") "]")),
    ODDITY("odd/no-capabilities", DUAL, DEFINE("/capabilities", "{}")),

    ODDITY("odd/no-id-when-unreadable", MODERN, UNSET("error /id:null", "/id")),
    ODDITY("odd/number-spellings", MODERN, DEFINE("/ttlMs", "6.0e4"),
           SET("error", "/error/code", "$(/error/code).0"),
           SET("response /id:number !/id^.|/id^e|/id^E", "/id", ID ".0")),
    ODDITY("odd/errors-with-400", MODERN HTTP, STATUS("error 200", 400)),
    ODDITY("odd/extra-members", DUAL, SET("response", "/servedBy", "'node-1'"),
           SET("result !ping", "/result/tookMs", "1.5"), DEFINE("/tools/*/category", "null")),
    ODDITY("odd/nul-and-surrogate", MODERN,
           DEFINE("/tools/=echo/description", "'Repeats\\u0000 a \\ud800 text.'")),
    ODDITY("odd/escaped-slashes", MODERN, DO(AT_TEXT, "", replace_every, "/", "\\/")),
    ODDITY("odd/padded-lines", MODERN, WRAP(AT_TEXT, "", " \t", " ")),
    ODDITY("odd/meta-keys", MODERN, DEFINE("/discoveryMeta/plain", "{'not a key':1}"),
           DEFINE("/discoveryMeta/example~1", "1")),
    ODDITY("odd/experimental-values", DUAL,
           DEFINE("/capabilities/experimental", "{'any name':{'ratio':0.5,'limit':null}}"),
           DEFINE("/capabilities/future", "{}")),
    ODDITY("odd/custom-notification", DUAL,
           BEFORE("tools/list result", NOTICE("example/tick", "{}"))),
    ODDITY("odd/server-pings", LEGACY,
           BEFORE("tools/list result", REQUEST("'ping-$(count)'", "ping"))),
    ODDITY("odd/replies-overtake", DUAL, DELAY("tools/list|server/discover|ping", 5)),

    ODDITY("odd/noisy-stderr", DUAL,
           DO(AT_START, "", flood_stderr, "ERROR {\"jsonrpc\":\"2.0\"} is only a line in the log\n",
              NULL)),
    ODDITY("odd/exit-status", MODERN, EXIT(AT_EXIT, "", 1)),
    ODDITY("odd/lines-in-pieces", DUAL, DO(AT_FRAME, "", write_in_two, NULL, NULL)),
    ODDITY("odd/pretty-body", DUAL HTTP, DO(AT_TEXT, "response !stream", fault_indent, NULL, NULL),
           HEADER("response", "Content-Type", "Application/JSON; charset=UTF-8")),
    ODDITY("odd/sse-crlf", DUAL STREAM, DO(AT_FRAME, "", replace_every, "\n", "\r\n")),
    ODDITY("odd/sse-cr", DUAL STREAM, DO(AT_FRAME, "", replace_every, "\n", "\r")),
    ODDITY("odd/sse-data-lines", MODERN STREAM,
           REWRITE(AT_FRAME, "", "data: {", "unknown: field\ndata:{\ndata:")),
    ODDITY("odd/sse-bom", MODERN STREAM, WRAP(AT_FRAME, "tools/list", "\xEF\xBB\xBF", "")),
    ODDITY("odd/sse-modern-ids", MODERN STREAM, WRAP(AT_FRAME, "", "id: $(count)\ndata:\n\n", "")),
    ODDITY("odd/sse-absolute-endpoint", OLD_SSE,
           REWRITE(AT_DUTY, "endpoint-event", "data: ", "data: $(origin)"),
           WRAP(AT_DUTY, "endpoint-event", ": hello\n\n", "event: ping\ndata: now\n\n"),
           STATUS("202", 200)),
    ODDITY("odd/notifications-refused", MODERN HTTP, REFUSE("one-way", -32600)),
    ODDITY("odd/strict-media-types", DUAL HTTP, REPLY("POST !@content-type^application/json", 415),
           REPLY("POST|GET !@accept^text/event-stream", 406)),
    ODDITY("odd/no-origin-trusted", MODERN HTTP, REPLY("@origin", 403)),
    ODDITY("odd/unpadded-base64", MODERN HTTP, DO(AT_HTTP, "", pad_base64, "=?base64?", NULL)),
    ODDITY("odd/redirect", DUAL HTTP, DO(AT_HTTP, "", redirect, "307", NULL)),
    ODDITY("odd/closes-connections", DUAL HTTP, HEADER("", "Connection", "close")),
    ODDITY("odd/session-expires", LEGACY HTTP, END_SESSION(AT_REQUEST, "tools/call media")),
    ODDITY("odd/session-expires/before-a-reply", LEGACY HTTP,
           END_SESSION(AT_SENT, "ask_form request")),
    ODDITY("odd/session-expires/mid-stream", UP_TO("2025-06-18") STREAM,
           END_SESSION(AT_REQUEST, "tools/call media"),
           DO(AT_MESSAGE, "media result", fault_hang_up, NULL, NULL)),
    ODDITY("odd/session-expires/at-get", LEGACY HTTP, END_SESSION(AT_HTTP, "GET")),
    ODDITY("odd/session-expires/at-delete", LEGACY HTTP, END_SESSION(AT_HTTP, "DELETE !@origin")),
    ODDITY("odd/undeclared-notification-refused", UP_TO("2025-03-26") HTTP,
           MARK(AT_REQUEST, "initialize >/params/capabilities/roots/listChanged", "declared"),
           REPLY("POST ^roots/list_changed !after:declared", 400)),
    ODDITY("odd/no-sessions", LEGACY HTTP, REPLY("GET|DELETE", 405),
           DO(AT_HTTP, "POST", lend_session, NULL, NULL), HEADER("", "Mcp-Session-Id", NULL),
           DO(AT_FRAME, "", fault_event_id, "", NULL),
           DEFINE("/capabilities", "{'tools':{},'prompts':{},'resources':{},'completions':{}}")),
    ODDITY("odd/unknown-session-400", LEGACY HTTP,
           MARK(AT_HEAD, "DELETE 204", "$(@mcp-session-id)"),
           STATUS("session-unknown !after:$(@mcp-session-id)", 400)),
    ODDITY("odd/early-close", LEGACY STREAM,
           DO(AT_MESSAGE, "result tools/list|tools/call", fault_hang_up, NULL, NULL)),

    ODDITY("odd/early-close/initialize", LEGACY STREAM,
           DO(AT_MESSAGE, "result initialize", fault_hang_up, NULL, NULL)),
    ODDITY("odd/early-close/long-retry", LEGACY STREAM,
           REWRITE(AT_FRAME, "priming media", "retry: 10\n", "retry: 60000\n"),
           DO(AT_MESSAGE, "result media", fault_hang_up, NULL, NULL)),

    ODDITY("odd/no-subscriptions", MODERN, DEFINE("/capabilities/*/listChanged", NULL),
           DEFINE("/capabilities/resources/subscribe", NULL),
           REFUSE("subscriptions/listen", -32601)),
    ODDITY("odd/grants-nothing", MODERN,
           MISREAD("subscriptions/listen >/params/notifications:object", "/params/notifications",
                   "{}")),
    ODDITY("odd/traffic-before-acknowledgment", MODERN, BEFORE(ACK, NOTICE("example/tick", "{}"))),
    ODDITY("odd/closes-with-result", MODERN CONFIG, DROP("cancelled")),
    ODDITY("odd/closes-with-cancellation", MODERN CONFIG, DROP("subscriptions/listen result"),
           UNSET("cancelled", "/params/_meta")),
    ODDITY("odd/closes-with-result-first", MODERN CONFIG, DROP("cancelled"),
           AFTER("subscriptions/listen result", NOTICE("cancelled", "{'requestId':" ID "}"))),
    ODDITY("odd/sub-resource-update", MODERN CONFIG,
           SET("resources/updated", "/params/uri", "'notes://today/morning'")),
    ODDITY("odd/answers-despite-cancellation", DUAL CONFIG, SKIP("cancel slow")),
    ODDITY("odd/no-progress", DUAL CONFIG, DROP("progress")),
    ODDITY("odd/fractional-progress", DUAL,
           SET("progress", "/params/progress", "$(/params/progress).5"),
           SET("progress", "/params/total", "2")),
    ODDITY("odd/null-log-data", DUAL, SET("message", "/params/data", "null")),

    ODDITY(
        "odd/header-as-data", MODERN HTTP,
        TOOL_TAKING("'properties':{'x-mcp-header':{'type':'string'},'options':{'type':'object',"
                    "'default':{'x-mcp-header':'not a token'},'examples':[{'x-mcp-header':''}]}},"
                    "'$defs':{'x-mcp-header':{'const':{'x-mcp-header':1}}}")),
    ODDITY("odd/unusual-schemas", MODERN,
           TOOL_TAKING("'properties':{'any':true,'tree':{'$ref':'#'},'far':{'$ref':'https://"
                       "example.invalid/s'}},'x-vendor':[1]")),
    ODDITY("odd/bad-arguments-as-error", DUAL,
           SET("arguments", "/error", "{'code':-32602,'message':'Invalid arguments.'}"),
           UNSET("arguments", "/result")),
    ODDITY("odd/structured-null", MODERN,
           CANNED("nothing", "'outputSchema':{'type':'null'},",
                  "{'content':[{'type':'text','text':'null'}],'structuredContent':null}")),
    ODDITY("odd/structured-array", MODERN,
           CANNED("several", "'outputSchema':{'type':'array'},",
                  "{'content':[{'type':'text','text':'[ 1.0 ]'}],'structuredContent':[1]}")),
    ODDITY("odd/error-without-structure", DUAL,
           CANNED("broken", "'outputSchema':{'type':'object'},", "{'content':[],'isError':true}")),
    ODDITY("odd/bare-definitions", DUAL, DEFINE("/tools/*/description", NULL),
           DEFINE("/prompts/*/description", NULL),
           UNSET("resources/read", "/result/contents/*/mimeType"),
           DEFINE("/behaviour/media/result/content/4/resource/mimeType", NULL)),
    ODDITY("odd/tool-names", DUAL,
           TOOL(PLAIN_TOOL(TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN TEN "abcdefgh")),
           TOOL(PLAIN_TOOL(".9-lives")), TOOL(PLAIN_TOOL("Delete_Everything"))),
    ODDITY("odd/list-changes-once", MODERN HTTP,
           SET("tools/list " LAST_PAGE "after:listed", "/result/tools/-", PLAIN_TOOL("late")),
           MARK(AT_SENT, "tools/list " LAST_PAGE, "listed")),
    ODDITY("odd/prompts-in-any-order", MODERN,
           SET("prompts/list " FIRST_PAGE "used", "/result/prompts",
               "[$(/result/prompts/1),$(/result/prompts/0)]")),
    ODDITY("odd/empty-cursor", DUAL, SET("tools/list " FIRST_PAGE, "/result/nextCursor", "''"),
           DO(AT_REQUEST, "tools/list >/params/cursor=", set_cursor, "9.tools", NULL)),
    ODDITY("odd/empty-page", DUAL, SET("prompts/list " FIRST_PAGE, "/result/prompts", "[]")),
    ODDITY("odd/state-per-process", MODERN, LIKE("advice.replica.sticky")),
    ODDITY("odd/zero-ttl", MODERN, SET("/result/ttlMs >/params/cursor", "/result/ttlMs", "0")),
    ODDITY("odd/catch-all-template", DUAL,
           DEFINE("/resourceTemplates/-", "{'uriTemplate':'notes://{+path}','name':'any'}"),
           SKIP("unknown-resource >/params/uri^notes://")),
    ODDITY("odd/state-only-round", MODERN,
           ANSWER("resources/read notes://today !>/params/requestState " CLIENT_CAN(""),
                  "{'resultType':'input_required','requestState':'{\\'step\\':1}'}")),
    ODDITY("odd/unprotected-state", MODERN,
           SKIP("state-altered|state-request "
                "ask_form|ask_url|ask_sign_in|ask_model|ask_model_with_tools|ask_roots")),
    ODDITY("odd/altered-state-starts-over", MODERN CONFIG,
           DO(AT_REQUEST, ">/params/requestState:string", forget_altered_state, NULL, NULL)),
    {0},
};
