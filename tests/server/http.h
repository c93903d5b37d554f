// HTTP: connections (http_wire.c), answers and streams (http_reply.c), endpoints (http_routes.c)
// and authorization (auth.c).
#ifndef SERVER_HTTP_H
#define SERVER_HTTP_H

#include "server.h"

typedef struct connection connection;

typedef struct {
    const char *token, *user, *audience, *scope;
    bool expired;
} grant;

// One HTTP request and its answer. In a legacy session it outlives its connection, so that the
// stream can be resumed.
struct exchange {
    channel channel;
    TAILQ_ENTRY(exchange) link;
    arena *memory;
    connection *connection; // NULL once the client has gone or has its answer
    size_t connection_number;
    slice head, body; // the body is valid while the request is routed
    const char *verb, *path, *query;
    cJSON *headers; // names in lower case, repeated ones joined
    const grant *grant;
    session *session;
    const char *refusal;
    buffer reply_headers;
    unsigned stream; // its number in the session: odd for a GET, even for a POST
    bool owes_response, replied, streaming, listening;
    bool unchunked; // HTTP/1.0
    struct event *keep_alive;
};

// http_wire.c

void connection_write(connection *self, slice bytes);
// The answer is complete: go on to the next request.
void connection_finish(connection *self);
// Closes it once what was written has gone out.
void connection_break(connection *self);
// Hands the connection to another exchange.
void connection_attach(connection *self, exchange *http);

// http_reply.c

exchange *exchange_new(server *host);
const char *exchange_header(const exchange *self, const char *lower_case_name);
// `json` may be NULL.
void exchange_reply(exchange *self, int status, cJSON *json);
// If `broken`, answers with the status alone and returns true, unless a fault skips this check.
bool deny_if(exchange *self, bool broken, const char *check, int status);
// Starts the event stream, if it has not started. `cause` may be NULL.
void exchange_open_stream(exchange *self, call *cause);
void exchange_write_stream(exchange *self, slice bytes);
// Ends the HTTP answer. The calls behind it go on.
void exchange_hang_up(exchange *self);
void exchange_disconnected(exchange *self);
// Keeps a GET open for the messages of its session.
void exchange_listen(exchange *self);
void exchange_resume(exchange *self, const char *last_event_id);
void exchanges_leave_session(server *host, const session *client);

// http_routes.c

void http_route(exchange *http);
// The version header and the session of a legacy POST. False once it has refused the call.
bool http_admits_legacy(call *self);

// auth.c

// Serves the metadata documents; false for any other path.
bool auth_serves_metadata(exchange *http);
// False once it has refused the request.
bool auth_admits(exchange *http);
bool auth_grants_scope(call *self, const char *scope);
const char *auth_user(const call *self);

#endif
