// Faults of the legacy HTTP transports.
#include "fault.h"
#include "http.h"

#include <stdlib.h>
#include <string.h>

#define WEB LEGACY HTTP

static channel *get_stream(const moment *now) {
    return now->call && now->call->session ? now->call->session->out : NULL;
}

static void divert_to_get_stream(moment *now, const fault_step *) {
    now->out = get_stream(now) ? get_stream(now) : now->out;
}

static void copy_to_get_stream(moment *now, const fault_step *) {
    channel *out = get_stream(now);
    if (out) {
        out->send(out, now->call, now->message);
    }
}

static void answer_on_get_stream(moment *now, const fault_step *) {
    moment aside = *now;
    aside.message = json_build(moment_memory(now),
                               "{'jsonrpc':'2.0','id':%j,'result':{'content':[]}}", now->call->id);
    copy_to_get_stream(&aside, NULL);
}

static void broadcast(moment *now, const fault_step *) {
    exchange *other = NULL;
    TAILQ_FOREACH(other, &now->server->exchanges, link) {
        if (now->http && other != now->http && other->listening &&
            other->session == now->http->session) {
            exchange_write_stream(other, buffer_slice(now->bytes));
        }
    }
}

static void refuse_second_stream(moment *now, const fault_step *step) {
    const session *client = session_find(now->server, exchange_header(now->http, "mcp-session-id"));
    if (client && client->out) {
        fault_reply(now, step);
    }
}

static bool opens_session(const moment *now) {
    return now->server->options.sse ? text_is(now->http->verb, "GET")
                                    : slice_contains(now->http->body, "\"initialize\"");
}

static void refuse_second_session(moment *now, const fault_step *step) {
    if (opens_session(now) && now->server->session_count) {
        fault_reply(now, step);
    }
}

static void end_earlier_session(moment *now, const fault_step *step) {
    if (opens_session(now) && now->server->session_count >= strtoul(step->what, NULL, 10)) {
        session_end(now->server, TAILQ_FIRST(&now->server->sessions));
    }
}

static void end_posting_session(moment *now, const fault_step *step) {
    session_end(now->server, session_find(now->server, now->http->query + strlen("session=")));
    fault_mark(now, step);
    now->stop = true;
    exchange_reply(now->http, 202, NULL);
}

static void break_stream(moment *now, const fault_step *step) {
    exchange *http = moment_http(now);
    exchange_open_stream(http, now->call);
    connection_break(http->connection);
    fault_mark(now, step);
}

// As a server does that keeps its one transport in a global variable.
static void post_to_newest_session(moment *now, const fault_step *) {
    const session *newest = NULL;
    const session *each = NULL;
    TAILQ_FOREACH(each, &now->server->sessions, link) {
        newest = each;
    }
    now->http->query = arena_format(now->http->memory, "session=%s", newest ? newest->id : "");
}

#define CLOSE_EARLY DO(AT_MESSAGE, PROMPTS_PAGE, fault_hang_up, NULL, NULL)

const fault sessions_faults[] = {
    FAULT("http.get.stream-or-405", FAIL, WEB, REPLY("GET @mcp-session-id", 404)),
    FAULT("http.get.stream-or-405/page", FAIL, WEB, REPLY("GET @mcp-session-id", 200),
          BODY("GET 200", "<p>MCP server</p>"), HEADER("GET 200", "Content-Type", "text/html")),
    FAULT("http.get.no-responses", FAIL, WEB ALSO("jsonrpc.response.once"),
          DO(AT_MESSAGE, "tools/call response !>/params/_meta/progressToken", copy_to_get_stream,
             NULL, NULL)),
    FAULT("http.get.no-responses/before-progress", FAIL, WEB ALSO("jsonrpc.response.once") CONFIG,
          DO(AT_MESSAGE, "progress /params/progress=1", answer_on_get_stream, NULL, NULL)),
    FAULT("http.get.unrelated-only", WARN, WEB,
          DO(AT_MESSAGE, "progress", divert_to_get_stream, NULL, NULL)),
    FAULT("http.post-stream.has-response", WARN, UP_TO("2025-06-18") STREAM,
          DROP("resources/templates/list >/params/cursor result")),
    FAULT("http.post-stream.related", WARN, WEB,
          BEFORE(PROMPTS_PAGE, NOTICE("resources/list_changed", "{}"))),
    FAULT("http.post-stream.no-early-close", WARN, UP_TO("2025-06-18") STREAM,
          BEFORE(PROMPTS_PAGE, NOTICE("message", "{'level':'emergency','data':'Listing.'}")),
          CLOSE_EARLY),
    FAULT("http.post-stream.priming-event", NOTE, LEGACY STREAM,
          REWRITE(AT_FRAME, "priming", NULL, "")),
    FAULT("http.stream.retry-before-close", WARN, LEGACY STREAM,
          REWRITE(AT_FRAME, "priming", "retry: 10\n", ""), CLOSE_EARLY),
    FAULT("http.disconnect.not-cancel", WARN, WEB CONFIG, SKIP("outlive-connection")),
    FAULT("http.streams.no-broadcast", FAIL, WEB CONFIG,
          DO(AT_FRAME, "GET notification", broadcast, NULL, NULL)),
    FAULT("http.streams.no-broadcast/progress", FAIL, WEB,
          DO(AT_FRAME, "progress", broadcast, NULL, NULL)),
    FAULT("http.event-id.unique", FAIL, LEGACY STREAM,
          DO(AT_FRAME, "response", fault_event_id, "id: 1\n", NULL)),
    FAULT("http.resume.same-stream-only", FAIL, LEGACY STREAM, SKIP("own-stream")),
    FAULT("jsonrpc.response.sent/stream-breaks-once", WARN, UP_TO("2025-06-18") STREAM,
          DO(AT_MESSAGE, "media result !after:broken", break_stream, "broken", "set")),
    FAULT("jsonrpc.response.sent/stream-breaks", FAIL, UP_TO("2025-06-18") STREAM,
          DO(AT_MESSAGE, "media result", break_stream, "broken", "set")),
    FAULT("http.session.id-characters", FAIL, WEB, WRAP(AT_DUTY, "session-id", "session ", "")),
    FAULT("http.session.id-unguessable", WARN, WEB,
          REWRITE(AT_DUTY, "session-id", NULL, "$(count)")),
    FAULT("http.session.id-unguessable/long-counter", WARN, WEB,
          REWRITE(AT_DUTY, "session-id", NULL, "session-00000000000000000000$(count)")),
    FAULT("http.session.missing-400", WARN, WEB, STATUS("session-missing", 404)),
    FAULT("http.session.ended-404", FAIL, WEB, STATUS("session-unknown", 400)),
    FAULT("http.session.ended-404/still-served", FAIL, WEB, SKIP("end-session")),
    FAULT("http.session.ended-404/get", FAIL, WEB, STATUS("GET session-unknown", 200),
          HEADER("GET session-unknown", "Content-Type", "text/event-stream")),
    FAULT("http.session.delete", WARN, WEB, REPLY("DELETE", 400)),
    FAULT("http.version-header.invalid-400", FAIL, WEB, SKIP("legacy-version")),
    FAULT("http.version-header.invalid-400/get", FAIL, WEB, SKIP("legacy-version GET")),
    FAULT("http.version-header.absent-default", WARN, WEB,
          REFUSE("@mcp-session-id 2025-06-18|2025-11-25 !@mcp-protocol-version", -32600)),

    FAULT("sse.two-endpoints", FAIL, OLD_SSE, REPLY("POST path:/messages", 404)),
    FAULT("sse.endpoint-event", WARN, OLD_SSE,
          WRAP(AT_DUTY, "endpoint-event", "event: ready\ndata: connected\n\n", "")),
    FAULT("jsonrpc.response.sent/sse-closed-once", WARN, OLD_SSE,
          DO(AT_HTTP, "POST ^'media' !after:closed", end_posting_session, "closed", "set")),
    FAULT("sse.endpoint-event/json", FAIL, OLD_SSE,
          REWRITE(AT_DUTY, "endpoint-event", "data: ", "data: {'uri': '"),
          REWRITE(AT_DUTY, "endpoint-event", "\n\n", "'}\n\n")),
    FAULT("sse.endpoint-event/unnamed", FAIL, OLD_SSE,
          REWRITE(AT_DUTY, "endpoint-event", "event: endpoint\n", "")),
    FAULT("sse.endpoint-event/silent", FAIL, OLD_SSE, REWRITE(AT_DUTY, "endpoint-event", NULL, "")),
    FAULT("sse.message-events", FAIL, OLD_SSE,
          REWRITE(AT_FRAME, PROMPTS_PAGE, "event: message", "event: response")),
    FAULT("sse.message-events/not-json", FAIL, OLD_SSE,
          WRAP(AT_FRAME, PROMPTS_PAGE, "event: message\ndata: working\n\n", "")),
    FAULT("sse.origin.validated", FAIL, OLD_SSE, SKIP("origin")),
    FAULT("sse.authenticates", NOTE, OLD_SSE "--auth " REMOTE, LIKE("http.authenticates")),

    ODDITY("odd/one-get-stream", WEB CONFIG, DO(AT_HTTP, "GET", refuse_second_stream, "409", NULL)),
    ODDITY("odd/one-session", WEB CONFIG, DO(AT_HTTP, "", refuse_second_session, "400", NULL)),
    ODDITY("odd/one-session/newest", WEB CONFIG, DO(AT_HTTP, "", end_earlier_session, "1", NULL)),
    ODDITY("odd/one-session/dual-era", DUAL HTTP, LIKE("odd/one-session")),
    ODDITY("odd/one-sse-client", OLD_SSE, DO(AT_HTTP, "", refuse_second_session, "409", NULL)),
    ODDITY("odd/one-sse-client/newest", OLD_SSE, LIKE("odd/one-session/newest")),
    ODDITY("odd/one-sse-client/global", OLD_SSE,
           DO(AT_HTTP, "POST path:/messages", post_to_newest_session, NULL, NULL)),
    ODDITY("odd/two-sse-clients", OLD_SSE, DO(AT_HTTP, "", end_earlier_session, "2", NULL)),
    ODDITY("odd/five-sse-clients", OLD_SSE, DO(AT_HTTP, "", end_earlier_session, "5", NULL)),
    ODDITY("odd/session-not-deletable", WEB, REPLY("DELETE", 405)),
    {0},
};
