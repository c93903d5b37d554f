// The stdio transport. Output is gathered while input is being served, and written in one go.
#include "codec/lines.h"
#include "hook.h"
#include "offer.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

constexpr int CHUNK = 64 * 1024;

typedef struct {
    channel channel;
    session *session;
    line_splitter lines;
    struct event *readable;
    bool gathering;
} pipes;

static void pipes_send(channel *out, call *cause, cJSON *message) {
    buffer line = {0};
    message_write(&line, out, cause, message);
    buffer_byte(&line, '\n');
    hook(&(moment){
        .at = AT_FRAME, .server = out->server, .call = cause, .message = message, .bytes = &line});
    fwrite(line.data, 1, line.len, stdout);
    buffer_free(&line);
    if (!((pipes *)out)->gathering) {
        fflush(stdout);
    }
}

static void take_line(void *context, slice line) {
    pipes *self = context;
    if (slice_trim(line).len) {
        server_receive(&self->channel, NULL, self->session, line);
    }
}

// Work in hand is finished first. What waits for the client never can be.
static void take_end_of_input(pipes *self) {
    server *host = self->channel.server;
    take_line(self, buffer_slice(&self->lines.partial));
    event_del(self->readable);
    if (!server_duty(host, "exit-at-eof", NULL)) {
        return;
    }
    host->stopping = true;
    for (call *next, *each = TAILQ_FIRST(&host->calls); each; each = next) {
        next = TAILQ_NEXT(each, link);
        if (!duty(each, "finish-at-eof")) {
            call_end(each);
        } else if (each->granted || each->awaiting) {
            call_run(each, call_conclude);
        }
    }
    if (!host->call_count) {
        event_base_loopbreak(host->loop);
    }
}

static void on_readable(evutil_socket_t input, short, void *context) {
    pipes *self = context;
    char bytes[CHUNK];
    ssize_t count = read(input, bytes, sizeof bytes);
    self->gathering = true;
    if (count > 0) {
        buffer chunk = {0};
        buffer_add(&chunk, (slice){bytes, (size_t)count});
        server_duty(self->channel.server, "read", &chunk);
        lines_feed(&self->lines, buffer_slice(&chunk), take_line, self);
        buffer_free(&chunk);
    } else if (count == 0 || (errno != EINTR && errno != EAGAIN)) {
        take_end_of_input(self);
    }
    self->gathering = false;
    fflush(stdout);
}

int stdio_serve(server *host) {
    pipes self = {.channel = {.server = host, .send = pipes_send, .holders = 1},
                  .session = session_new(host)};
    self.session->out = &self.channel;
    self.readable = event_new(host->loop, STDIN_FILENO, EV_READ | EV_PERSIST, on_readable, &self);
    event_add(self.readable, NULL);
    event_base_dispatch(host->loop);
    calls_end_all(host);
    session_end(host, self.session);
    event_free(self.readable);
    buffer_free(&self.lines.partial);
    return EXIT_SUCCESS;
}
