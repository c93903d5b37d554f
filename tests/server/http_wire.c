// HTTP/1.1 connections. libevent's own HTTP server does not serve here: it stops reading while an
// answer is pending, so it misses the disconnect that cancels a request, and it answers an unknown
// verb with 501.
#include "codec/header_value.h"
#include "hook.h"
#include "http.h"

#include <arpa/inet.h>
#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/listener.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr int LARGEST_HEAD = 256 * 1024;
constexpr int MOST_HEADERS = 256;
constexpr int LARGEST_BODY = 64 * 1024 * 1024;

struct connection {
    TAILQ_ENTRY(connection) link;
    server *server;
    size_t number;
    struct bufferevent *socket;
    exchange *http;
    enum { HEAD, BODY, CHUNK_SIZE, TRAILERS, ANSWERING, CLOSING } state;
    size_t wanted; // bytes of the body or chunk
    buffer body;
    bool chunked, last, reading;
};

void connection_write(connection *self, slice bytes) {
    bufferevent_write(self->socket, bytes.data, bytes.len);
}

void connection_attach(connection *self, exchange *http) {
    self->http->connection = NULL;
    self->http = http;
    http->connection = self;
}

void connection_finish(connection *self) {
    self->http->connection = NULL;
    self->http = NULL;
    self->state = self->last ? CLOSING : HEAD;
    if (!self->reading) {
        bufferevent_trigger(self->socket, self->last ? EV_WRITE : EV_READ,
                            BEV_TRIG_DEFER_CALLBACKS);
    }
}

void connection_break(connection *self) {
    self->last = true;
    connection_finish(self);
}

static void connection_free(connection *self) {
    exchange *http = self->http;
    if (http) {
        http->connection = NULL;
        if (self->state == ANSWERING) {
            exchange_disconnected(http);
        } else {
            channel_release(&http->channel);
        }
    }
    TAILQ_REMOVE(&self->server->connections, self, link);
    bufferevent_free(self->socket);
    buffer_free(&self->body);
    free(self);
}

// After a request that cannot be read, the start of the next one is unknown.
static bool reject(connection *self, const char *check, int status) {
    exchange *http = self->http;
    self->last = true;
    http->refusal = check;
    buffer_text(&http->reply_headers, "Connection: close\r\n");
    exchange_reply(http, status, NULL);
    channel_release(&http->channel);
    return true;
}

static bool add_header(exchange *http, slice line) {
    size_t colon = slice_find(line, slice_of(":"));
    if (colon == SIZE_MAX || !header_is_token(slice_part(line, 0, colon))) {
        return false;
    }
    const char *name = arena_lower(http->memory, slice_part(line, 0, colon));
    cJSON *earlier = json_get(http->headers, name);
    char *value = arena_text(http->memory, header_trim(slice_from(line, colon + 1)));
    if (earlier) {
        earlier->valuestring = arena_format(http->memory, "%s, %s", earlier->valuestring, value);
    } else {
        json_append(http->headers, name, json_string(http->memory, value));
    }
    return true;
}

static slice next_line(slice *rest) {
    slice line = slice_next(rest, '\n');
    line.len -= slice_ends(line, "\r");
    return line;
}

static bool expect_body(connection *self) {
    const char *length = exchange_header(self->http, "content-length");
    const char *coding = exchange_header(self->http, "transfer-encoding");
    self->chunked = coding != NULL;
    self->wanted = length ? strtoul(length, NULL, 10) : 0;
    if (coding ? !slice_is_nocase(slice_of(coding), "chunked")
               : length && length[strspn(length, "0123456789")]) {
        return reject(self, "malformed-http", 400);
    }
    if (self->wanted > LARGEST_BODY) {
        return reject(self, "large-body", 413);
    }
    if (exchange_header(self->http, "expect")) {
        connection_write(self, slice_of("HTTP/1.1 100 Continue\r\n\r\n"));
    }
    self->state = self->chunked ? CHUNK_SIZE : BODY;
    return true;
}

static bool parse_head(connection *self) {
    exchange *http = self->http;
    slice rest = http->head;
    slice line = next_line(&rest);
    http->verb = arena_text(http->memory, slice_word(&line));
    slice target = slice_word(&line);
    http->path = arena_text(http->memory, slice_next(&target, '?'));
    http->query = arena_text(http->memory, target);
    if (!slice_starts(line, "HTTP/1.") || memchr(http->head.data, '\0', http->head.len)) {
        return reject(self, "malformed-http", 400);
    }
    http->unchunked = slice_is(line, "HTTP/1.0");
    for (size_t count = 0; rest.len; count++) {
        if (count == MOST_HEADERS) {
            return reject(self, "large-head", 431);
        }
        if (!add_header(http, next_line(&rest))) {
            return reject(self, "malformed-http", 400);
        }
    }
    self->last =
        http->unchunked || slice_is_nocase(slice_of(exchange_header(http, "connection")), "close");
    if (self->last) {
        buffer_text(&http->reply_headers, "Connection: close\r\n");
    }
    return expect_body(self);
}

// Each read_ function returns false when it needs more input.
static bool read_head(connection *self, struct evbuffer *input) {
    ev_ssize_t end = evbuffer_search(input, "\r\n\r\n", 4, NULL).pos;
    if (end < 0 && evbuffer_get_length(input) <= LARGEST_HEAD) {
        return false;
    }
    exchange *http = self->http = exchange_new(self->server);
    http->connection = self;
    http->connection_number = self->number;
    if (end < 0 || end > LARGEST_HEAD) {
        return reject(self, "large-head", 431);
    }
    http->head =
        arena_copy(http->memory, (slice){(char *)evbuffer_pullup(input, end + 4), (size_t)end});
    evbuffer_drain(input, (size_t)end + 4);
    return parse_head(self);
}

static bool answer(connection *self) {
    exchange *http = self->http;
    self->state = ANSWERING;
    http->body = buffer_slice(&self->body);
    http_route(http);
    channel_release(&http->channel);
    buffer_clear(&self->body);
    return true;
}

static bool read_body(connection *self, struct evbuffer *input) {
    if (evbuffer_get_length(input) < self->wanted) {
        return false;
    }
    buffer_add(&self->body,
               (slice){(char *)evbuffer_pullup(input, (ev_ssize_t)self->wanted), self->wanted});
    evbuffer_drain(input, self->wanted);
    self->state = CHUNK_SIZE;
    return self->chunked || answer(self);
}

static bool read_chunk_line(connection *self, struct evbuffer *input) {
    size_t length = 0;
    char *line = evbuffer_readln(input, &length, EVBUFFER_EOL_CRLF);
    if (!line) {
        return evbuffer_get_length(input) > LARGEST_HEAD && reject(self, "malformed-http", 400);
    }
    self->wanted = strtoul(line, NULL, 16);
    free(line);
    if (self->state == TRAILERS) {
        return length || answer(self);
    }
    if (self->wanted > LARGEST_BODY - self->body.len) {
        return reject(self, "large-body", 413);
    }
    if (length) { // an empty line ends the chunk before
        self->state = self->wanted ? BODY : TRAILERS;
    }
    return true;
}

static bool advance(connection *self, struct evbuffer *input) {
    switch (self->state) {
    case HEAD:
        return read_head(self, input);
    case BODY:
        return read_body(self, input);
    case ANSWERING:
        return false;
    case CLOSING:
        evbuffer_drain(input, evbuffer_get_length(input));
        return false;
    default:
        return read_chunk_line(self, input);
    }
}

static void on_input(struct bufferevent *socket, void *context) {
    connection *self = context;
    self->reading = true;
    while (advance(self, bufferevent_get_input(socket))) {
    }
    self->reading = false;
}

static bool is_flushed(struct bufferevent *socket) {
    return evbuffer_get_length(bufferevent_get_output(socket)) == 0;
}

// Closing outright with input unread would reset the connection, and lose the answer.
static void on_flushed(struct bufferevent *socket, void *context) {
    connection *self = context;
    if (self->state != CLOSING || !is_flushed(socket)) {
        return;
    }
    if (bufferevent_get_enabled(socket) & EV_READ) {
        shutdown(bufferevent_getfd(socket), SHUT_WR);
    } else {
        connection_free(self);
    }
}

static void on_end(struct bufferevent *socket, short what, void *context) {
    connection *self = context;
    if ((what & BEV_EVENT_EOF) && !self->http && !is_flushed(socket)) {
        self->state = CLOSING;
    } else {
        connection_free(self);
    }
}

static void on_accept(struct evconnlistener *, evutil_socket_t descriptor, struct sockaddr *, int,
                      void *context) {
    connection *self = memory_new(sizeof *self);
    self->server = context;
    self->number = ++self->server->accepted;
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    self->socket = bufferevent_socket_new(self->server->loop, descriptor, BEV_OPT_CLOSE_ON_FREE);
    bufferevent_setcb(self->socket, on_input, on_flushed, on_end, self);
    bufferevent_set_max_single_write(self->socket, LARGEST_BODY);
    bufferevent_enable(self->socket, EV_READ);
    TAILQ_INSERT_TAIL(&self->server->connections, self, link);
}

int http_serve(server *host) {
    struct sockaddr_in address = {
        .sin_family = AF_INET,
        .sin_port = htons((uint16_t)host->options.port),
        .sin_addr = {htonl(server_duty(host, "loopback", NULL) ? INADDR_LOOPBACK : INADDR_ANY)}};
    socklen_t size = sizeof address;
    struct evconnlistener *listener = evconnlistener_new_bind(
        host->loop, on_accept, host, LEV_OPT_CLOSE_ON_FREE | LEV_OPT_REUSEABLE, SOMAXCONN,
        (struct sockaddr *)&address, (int)size);
    if (!listener) {
        perror("mcpassay-server: cannot listen");
        return EXIT_FAILURE;
    }
    getsockname(evconnlistener_get_fd(listener), (struct sockaddr *)&address, &size);
    host->origin = arena_format(host->memory, "http://127.0.0.1:%d", ntohs(address.sin_port));
    printf("%s/mcp\n", host->origin);
    fflush(stdout);
    event_base_dispatch(host->loop);
    evconnlistener_free(listener);
    calls_end_all(host);
    while (!TAILQ_EMPTY(&host->sessions)) {
        session_end(host, TAILQ_FIRST(&host->sessions));
    }
    for (connection *next, *each = TAILQ_FIRST(&host->connections); each; each = next) {
        next = TAILQ_NEXT(each, link);
        connection_free(each);
    }
    event_base_loop(host->loop, EVLOOP_NONBLOCK); // libevent frees sockets from its loop
    return EXIT_SUCCESS;
}
