// The endpoints: Streamable HTTP in both eras, the older HTTP+SSE pair, and CORS.
#include "hook.h"
#include "http.h"

#include <string.h>

static bool admit_origin(exchange *http) {
    const server *host = http->channel.server;
    const char *origin = exchange_header(http, "origin");
    if (!origin) {
        return true;
    }
    if (text_is(origin, host->options.allowed_origin) && http_duty(http, "allowed-origin")) {
        buffer_format(&http->reply_headers,
                      "Access-Control-Allow-Origin: %s\r\nVary: Origin\r\n"
                      "Access-Control-Expose-Headers: Mcp-Session-Id, WWW-Authenticate\r\n",
                      origin);
        return true;
    }
    return !deny_if(http, !text_is(origin, host->origin), "origin", 403);
}

// No wildcard can stand for Mcp-Param-*, so what the page asks for is granted by name.
static void preflight(exchange *http) {
    const char *asked = exchange_header(http, "access-control-request-headers");
    buffer_format(&http->reply_headers,
                  "Access-Control-Allow-Methods: GET, POST, DELETE\r\n"
                  "Access-Control-Allow-Headers: %s\r\n",
                  asked && !strchr(asked, '\r') ? asked : "Content-Type");
    exchange_reply(http, 204, NULL);
}

static void refuse_verb(exchange *http, const char *allowed) {
    buffer_format(&http->reply_headers, "Allow: %s\r\n", allowed);
    exchange_reply(http, 405, NULL);
}

// The check that a legacy request fails, or NULL.
static const char *legacy_offence(exchange *http, int *status) {
    const char *version = exchange_header(http, "mcp-protocol-version");
    *status = 400;
    if (version &&
        revision_parse(slice_of(version)) > http->channel.server->options.newest_legacy &&
        http_duty(http, "legacy-version")) {
        return "legacy-version";
    }
    if (http->session) {
        return NULL;
    }
    *status = exchange_header(http, "mcp-session-id") ? 404 : 400;
    return *status == 404 ? "session-unknown" : "session-missing";
}

bool http_admits_legacy(call *self) {
    if (!self->http || text_is(self->method, "initialize")) {
        return true;
    }
    int status = 0;
    const char *offence = legacy_offence(self->http, &status);
    if (offence) {
        self->status = status;
        call_fail(self, offence, INVALID_REQUEST,
                  text_is(offence, "legacy-version") ? "Unsupported MCP-Protocol-Version."
                                                     : "The session is missing or has ended.",
                  NULL);
    }
    return !offence;
}

static void serve_session(exchange *http) {
    int status = 0;
    const char *last_event_id = exchange_header(http, "last-event-id");
    http->refusal = legacy_offence(http, &status);
    if (http->refusal) {
        exchange_reply(http, status, NULL);
    } else if (text_is(http->verb, "DELETE")) {
        if (http_duty(http, "end-session")) {
            session_end(http->channel.server, http->session);
        }
        exchange_reply(http, 204, NULL);
    } else if (last_event_id) {
        exchange_resume(http, last_event_id);
    } else {
        exchange_listen(http);
    }
}

static void serve_streamable(exchange *http) {
    server *host = http->channel.server;
    bool sessions = host->options.era != ERA_MODERN;
    http->session = session_find(host, exchange_header(http, "mcp-session-id"));
    if (text_is(http->verb, "POST")) {
        server_receive(&http->channel, http, http->session, http->body);
    } else if (sessions && text_among(http->verb, "GET DELETE")) {
        serve_session(http);
    } else {
        refuse_verb(http, sessions ? "GET, POST, DELETE" : "POST");
    }
}

static void open_sse(exchange *http) {
    if (!text_is(http->verb, "GET")) {
        refuse_verb(http, "GET");
        return;
    }
    http->session = session_new(http->channel.server);
    exchange_listen(http);
    buffer event = {0};
    buffer_format(&event, "event: endpoint\ndata: /messages?session=%s\n\n", http->session->id);
    server_duty(http->channel.server, "endpoint-event", &event);
    exchange_write_stream(http, buffer_slice(&event));
    buffer_free(&event);
}

static void post_to_sse(exchange *http) {
    slice query = slice_of(http->query);
    slice_next(&query, '=');
    session *client =
        session_find(http->channel.server, arena_text(http->memory, slice_next(&query, '&')));
    if (!text_is(http->verb, "POST")) {
        refuse_verb(http, "POST");
    } else if (!client) {
        exchange_reply(http, 404, NULL);
    } else {
        server_receive(client->out, NULL, client, http->body);
    }
}

void http_route(exchange *http) {
    server *host = http->channel.server;
    if (hook(&(moment){.at = AT_HTTP, .server = host, .http = http, .message = http->headers}) ||
        !admit_origin(http) || auth_serves_metadata(http)) {
        return;
    }
    bool endpoint = text_is(http->path, "/mcp");
    if (!endpoint && !(host->options.sse && text_is(http->path, "/messages"))) {
        exchange_reply(http, 404, NULL);
    } else if (text_is(http->verb, "OPTIONS")) {
        preflight(http);
    } else if (auth_admits(http)) {
        (!host->options.sse ? serve_streamable : endpoint ? open_sse : post_to_sse)(http);
    }
}
