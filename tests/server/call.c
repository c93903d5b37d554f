// The life of a call, and the messages it sends.
#include "hook.h"
#include "http.h"
#include "offer.h"

constexpr int MOST_WAITING_CALLS = 2048;

void channel_release(channel *out) {
    if (--out->holders == 0) {
        out->close(out);
    }
}

void channel_send(channel *out, call *cause, cJSON *message) {
    moment now = {
        .at = AT_MESSAGE, .server = out->server, .call = cause, .out = out, .message = message};
    if (!hook(&now)) {
        now.out->send(now.out, cause, now.message);
        now.at = AT_SENT;
        hook(&now);
    }
}

void message_write(buffer *text, channel *out, call *cause, cJSON *message) {
    json_write(text, message);
    hook(&(moment){
        .at = AT_TEXT, .server = out->server, .call = cause, .message = message, .bytes = text});
}

static cJSON *envelope(arena *memory, const char *name, cJSON *value) {
    cJSON *message = json_new(memory, cJSON_Object);
    json_append(message, "jsonrpc", json_string(memory, "2.0"));
    if (value) {
        json_append(message, name, value);
    }
    return message;
}

cJSON *notification_new(arena *memory, const char *method, cJSON *params) {
    cJSON *message = envelope(memory, "method", json_string(memory, method));
    json_set(memory, message, "params", params);
    return message;
}

call *call_new(arena *memory, channel *out, exchange *http, session *client, cJSON *message) {
    call *self = ARENA_NEW(memory, call);
    *self = (call){.memory = memory,
                   .server = out->server,
                   .out = out,
                   .http = http,
                   .session = client,
                   .message = message,
                   .delay_ms = out->server->options.delay_ms};
    out->holders++;
    return self;
}

static void call_free(call *self) {
    channel *out = self->out;
    arena_free(self->memory);
    channel_release(out);
}

static void stop_timer(call *self) {
    if (self->timer) {
        event_free(self->timer);
        self->timer = NULL;
    }
}

void call_end(call *self) {
    server *host = self->server;
    stop_timer(self);
    if (self->parked) {
        TAILQ_REMOVE(&host->calls, self, link);
        self->parked = false;
        if (--host->call_count == 0 && host->stopping) {
            event_base_loopexit(host->loop, NULL);
        }
    }
    self->done = true;
    if (!self->running) {
        call_free(self);
    }
}

void calls_end_all(server *host) {
    while (!TAILQ_EMPTY(&host->calls)) {
        call_end(TAILQ_FIRST(&host->calls));
    }
}

void call_run(call *self, call_step *step) {
    server *host = self->server;
    self->running++;
    step(self);
    self->running--;
    if (self->done) {
        call_end(self);
    } else if (!self->parked) {
        self->parked = true;
        TAILQ_INSERT_TAIL(&host->calls, self, link);
        if (++host->call_count > MOST_WAITING_CALLS) {
            call_run(TAILQ_FIRST(&host->calls), call_conclude);
        }
    }
}

struct timeval interval_of(long milliseconds) {
    return (struct timeval){milliseconds / 1000, milliseconds % 1000 * 1000};
}

static void on_timer(evutil_socket_t, short, void *context) {
    call *self = context;
    call_run(self, self->resume);
}

void call_wait(call *self, long milliseconds, call_step *step) {
    stop_timer(self);
    self->resume = step;
    self->timer = evtimer_new(self->server->loop, on_timer, self);
    struct timeval interval = interval_of(milliseconds);
    evtimer_add(self->timer, &interval);
}

static void send_delayed(call *self) {
    channel_send(self->out, self, self->delayed);
    call_end(self);
}

static void respond(call *self, const char *name, cJSON *outcome) {
    cJSON *id = self->id               ? json_share(self->memory, self->id)
                : self->expects_answer ? json_new(self->memory, cJSON_NULL)
                                       : NULL;
    self->delayed = envelope(self->memory, "id", id);
    json_append(self->delayed, name, outcome);
    self->awaiting = 0;
    if (self->delay_ms) {
        call_wait(self, self->delay_ms, send_delayed);
    } else {
        send_delayed(self);
    }
}

void call_conclude(call *self) {
    self->delay_ms = 0;
    if (self->delayed) {
        send_delayed(self);
    } else if (self->granted) {
        subscription_close(self);
    } else {
        call_fail(self, "given-up", INTERNAL_ERROR, "The request was given up.", NULL);
    }
}

void call_notify(call *self, const char *method, cJSON *params) {
    channel_send(self->out, self, notification_new(self->memory, method, params));
}

void call_result(call *self, cJSON *result) {
    if (call_is_modern(self)) {
        if (!json_get(result, "resultType")) {
            json_append(result, "resultType", json_string(self->memory, "complete"));
        }
        if (!json_get(result, "_meta")) {
            json_append(result, "_meta", json_new(self->memory, cJSON_Object));
        }
        json_append(json_get(result, "_meta"), MCP_KEY("serverInfo"),
                    json_share(self->memory, catalogue_part(self, "serverName")));
    }
    respond(self, "result", result);
}

void call_cacheable(call *self, cJSON *result, const char *scope) {
    if (call_is_modern(self)) {
        json_append(result, "ttlMs", json_share(self->memory, catalogue_part(self, "ttlMs")));
        json_append(result, "cacheScope", json_string(self->memory, scope));
    }
    call_result(self, result);
}

static int status_of(const call *self, int code) {
    switch (code) {
    case PARSE_ERROR:
    case INVALID_REQUEST:
    case HEADER_MISMATCH:
    case MISSING_CAPABILITY:
    case UNSUPPORTED_VERSION:
        return 400;
    case INSUFFICIENT_SCOPE:
        return 403;
    case METHOD_NOT_FOUND:
        return call_is_modern(self) ? 404 : 0;
    default:
        return 0;
    }
}

void call_fail(call *self, const char *check, int code, const char *message, cJSON *data) {
    // Only HTTP has a way to refuse a notification.
    if (!self->expects_answer && (!self->http || self->out != &self->http->channel)) {
        call_end(self);
        return;
    }
    self->refusal = check;
    self->status = self->status ? self->status : status_of(self, code);
    cJSON *error = json_build(self->memory, "{'code':%d,'message':%s}", code, message);
    json_set(self->memory, error, "data", data);
    respond(self, "error", error);
}

bool refuse_if(call *self, bool broken, const char *check, int code, const char *message) {
    if (!broken || !duty(self, check)) {
        return false;
    }
    call_fail(self, check, code, message, NULL);
    return true;
}

bool call_is_modern(const call *self) {
    return self->revision == REVISION_MODERN;
}

cJSON *call_meta(const call *self, const char *key) {
    return json_get(json_get(self->params, "_meta"), key);
}
