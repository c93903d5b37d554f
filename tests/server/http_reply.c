// The answer to an HTTP request: one JSON body, or an event stream that a legacy client can resume.
#include "hook.h"
#include "http.h"

#include <stdio.h>
#include <stdlib.h>

constexpr int LARGEST_REPLAYED_EVENT = 16 * 1024;

static const char *reason_for(int status) {
    static const struct {
        int status;
        const char *reason;
    } reasons[] = {{200, "OK"},          {202, "Accepted"},          {204, "No Content"},
                   {400, "Bad Request"}, {401, "Unauthorized"},      {403, "Forbidden"},
                   {404, "Not Found"},   {405, "Method Not Allowed"}};
    for (size_t i = 0; i < COUNT(reasons); i++) {
        if (reasons[i].status == status) {
            return reasons[i].reason;
        }
    }
    return "";
}

// `body` is NULL for a stream.
static void write_head(exchange *self, call *cause, cJSON *message, int status, buffer *body) {
    buffer *headers = &self->reply_headers;
    buffer_text(headers, !body ? "Content-Type: text/event-stream\r\nCache-Control: no-cache\r\n"
                                 "X-Accel-Buffering: no\r\n"
                         : body->len ? "Content-Type: application/json\r\n"
                                     : "");
    moment now = {.at = AT_HEAD,
                  .server = self->channel.server,
                  .call = cause,
                  .http = self,
                  .message = message,
                  .bytes = headers,
                  .body = body,
                  .status = status};
    hook(&now);
    self->replied = true;
    if (!self->connection) {
        return;
    }
    if (body && now.status != 204) {
        buffer_format(headers, "Content-Length: %zu\r\n", body->len);
    } else if (!body && !self->unchunked) {
        buffer_text(headers, "Transfer-Encoding: chunked\r\n");
    }
    connection_write(self->connection,
                     slice_of(arena_format(self->memory, "HTTP/1.1 %d %s\r\n%s\r\n", now.status,
                                           reason_for(now.status), buffer_slice(headers).data)));
    if (body) {
        connection_write(self->connection, slice_part(buffer_slice(body), 0,
                                                      text_is(self->verb, "HEAD") ? 0 : SIZE_MAX));
        connection_finish(self->connection);
    }
}

void exchange_reply(exchange *self, int status, cJSON *json) {
    buffer body = {0};
    moment now = {.at = AT_MESSAGE, .server = self->channel.server, .http = self, .message = json};
    if (json && !hook(&now)) {
        json_write(&body, now.message);
    }
    write_head(self, NULL, now.message, status, &body);
    buffer_free(&body);
}

bool deny_if(exchange *self, bool broken, const char *check, int status) {
    if (!broken || !http_duty(self, check)) {
        return false;
    }
    self->refusal = check;
    exchange_reply(self, status, NULL);
    return true;
}

void exchange_write_stream(exchange *self, slice bytes) {
    if (!self->connection || !bytes.len) {
        return;
    }
    char size[24];
    snprintf(size, sizeof size, "%zx\r\n", bytes.len);
    connection_write(self->connection, slice_of(self->unchunked ? "" : size));
    connection_write(self->connection, bytes);
    connection_write(self->connection, slice_of(self->unchunked ? "" : "\r\n"));
}

static bool is_resumable(const exchange *self) {
    return self->session && !self->channel.server->options.sse;
}

// A NULL `message` makes the priming event, which only has an id.
static void write_event(exchange *self, call *cause, cJSON *message) {
    buffer frame = {0};
    buffer text = {0};
    unsigned number = is_resumable(self) ? ++self->session->events : 0;
    if (number) {
        buffer_format(&frame, "id: %u-%u\n", self->stream, number);
    }
    if (message) {
        message_write(&text, &self->channel, cause, message);
    }
    buffer_text(&frame, message ? "event: message\ndata: " : "retry: 10\ndata:");
    buffer_add(&frame, buffer_slice(&text));
    buffer_text(&frame, "\n\n");
    hook(&(moment){.at = AT_FRAME,
                   .server = self->channel.server,
                   .call = cause,
                   .http = self,
                   .label = message ? NULL : "priming",
                   .message = message,
                   .bytes = &frame});
    exchange_write_stream(self, buffer_slice(&frame));
    buffer_free(&text);
    if (number && frame.len <= LARGEST_REPLAYED_EVENT) {
        past_event *kept = &self->session->past[number % REPLAYED_EVENTS];
        buffer_free(&kept->frame);
        *kept = (past_event){self->stream, number, frame};
    } else {
        buffer_free(&frame);
    }
}

static void on_keep_alive(evutil_socket_t, short, void *context) {
    if (http_duty(context, "keep-alive")) {
        exchange_write_stream(context, slice_of(": keep-alive\n\n"));
    }
}

void exchange_open_stream(exchange *self, call *cause) {
    server *host = self->channel.server;
    if (self->replied) {
        return;
    }
    self->streaming = true;
    write_head(self, cause, NULL, 200, NULL);
    if (host->options.keep_alive_ms) {
        struct timeval interval = interval_of(host->options.keep_alive_ms);
        self->keep_alive = event_new(host->loop, -1, EV_PERSIST, on_keep_alive, self);
        event_add(self->keep_alive, &interval);
    }
    if (is_resumable(self) && !self->stream) {
        self->stream = ++self->session->streams * 2 + text_is(self->verb, "GET");
        if (self->session->revision >= REVISION_2025_11_25) {
            write_event(self, cause, NULL);
        }
    }
}

static void exchange_send(channel *out, call *cause, cJSON *message) {
    exchange *self = (exchange *)out;
    int status = cause && cause->status ? cause->status : 200;
    // An error that has a status of its own cannot travel in a stream.
    bool plain = !json_get(message, "method") && (status != 200 || !out->server->options.stream);
    if (!self->replied && plain) {
        buffer body = {0};
        message_write(&body, out, cause, message);
        write_head(self, cause, message, status, &body);
        buffer_free(&body);
        return;
    }
    exchange_open_stream(self, cause);
    if (self->streaming) {
        write_event(self, cause, message);
    }
}

void exchange_hang_up(exchange *self) {
    if (self->connection) {
        connection_write(self->connection, slice_of(self->unchunked ? "" : "0\r\n\r\n"));
        connection_finish(self->connection);
    }
}

static void exchange_close(channel *out) {
    exchange *self = (exchange *)out;
    if (self->connection && self->owes_response) {
        exchange_open_stream(self, NULL); // a cancelled request gets an empty stream
    } else if (self->connection && !self->replied) {
        exchange_reply(self, 202, NULL);
    }
    if (self->connection && !http_duty(self, "end-stream")) {
        self->listening = true;
        out->holders = 1;
        return;
    }
    exchange_hang_up(self);
    if (self->keep_alive) {
        event_free(self->keep_alive);
    }
    TAILQ_REMOVE(&out->server->exchanges, self, link);
    buffer_free(&self->reply_headers);
    arena_free(self->memory);
}

exchange *exchange_new(server *host) {
    arena *memory = arena_new();
    exchange *self = ARENA_NEW(memory, exchange);
    self->channel = (channel){host, exchange_send, exchange_close, 1};
    self->memory = memory;
    self->headers = json_new(memory, cJSON_Object);
    TAILQ_INSERT_TAIL(&host->exchanges, self, link);
    return self;
}

const char *exchange_header(const exchange *self, const char *lower_case_name) {
    return json_get_text(self->headers, lower_case_name);
}

void exchange_listen(exchange *self) {
    exchange_open_stream(self, NULL);
    self->listening = true;
    self->channel.holders++;
    self->session->out = &self->channel;
}

static void stop_listening(exchange *self) {
    session *client = self->session;
    self->listening = false;
    if (client && client->out == &self->channel) {
        client->out = NULL;
        exchange *other = NULL;
        TAILQ_FOREACH(other, &self->channel.server->exchanges, link) {
            if (other->session == client && other->listening && text_is(other->verb, "GET")) {
                client->out = &other->channel;
            }
        }
    }
    channel_release(&self->channel);
}

void exchange_disconnected(exchange *self) {
    server *host = self->channel.server;
    if (self->listening) {
        if (host->options.sse && self->session) {
            session_end(host, self->session);
        } else {
            stop_listening(self);
        }
        return;
    }
    // A modern client cancels by leaving; a legacy one may come back.
    self->channel.holders++;
    for (call *next, *each = TAILQ_FIRST(&host->calls); each; each = next) {
        next = TAILQ_NEXT(each, link);
        if (each->http == self &&
            (call_is_modern(each) ? duty(each, "cancel") : !duty(each, "outlive-connection"))) {
            call_end(each);
        }
    }
    channel_release(&self->channel);
}

void exchange_resume(exchange *self, const char *last_event_id) {
    session *client = self->session;
    char *dash = NULL;
    self->stream = (unsigned)strtoul(last_event_id, &dash, 10);
    unsigned long seen = *dash == '-' ? strtoul(dash + 1, NULL, 10) : 0;
    if (!seen || seen > client->events || self->stream / 2 > client->streams || !self->stream) {
        self->stream = 0;
        exchange_listen(self);
        return;
    }
    exchange_open_stream(self, NULL);
    for (unsigned i = 1; i <= REPLAYED_EVENTS; i++) {
        const past_event *past = &client->past[(client->events + i) % REPLAYED_EVENTS];
        if (past->number > seen &&
            (past->stream == self->stream || !http_duty(self, "own-stream"))) {
            exchange_write_stream(self, buffer_slice(&past->frame));
        }
    }
    if (self->stream % 2) {
        exchange_listen(self);
        return;
    }
    exchange *first = NULL;
    TAILQ_FOREACH(first, &self->channel.server->exchanges, link) {
        if (first != self && first->session == client && first->stream == self->stream &&
            !first->listening) {
            exchange_hang_up(first);
            first->unchunked = self->unchunked;
            connection_attach(self->connection, first);
            return;
        }
    }
}

void exchanges_leave_session(server *host, const session *client) {
    for (exchange *next, *each = TAILQ_FIRST(&host->exchanges); each; each = next) {
        next = TAILQ_NEXT(each, link);
        if (each->session == client) {
            each->session = NULL;
            if (each->listening) {
                exchange_hang_up(each);
                stop_listening(each);
            }
        }
    }
}
