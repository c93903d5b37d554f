#include "client/inbound.h"

#include <stdlib.h>

constexpr int MOST_KEYS = 100000;
constexpr double term_grace = 1;

session *session_new(client *owner, channel over, revision speaking) {
    arena *memory = arena_new();
    session *s = ARENA_NEW(memory, session);
    *s = (session){.client = owner,
                   .memory = memory,
                   .number = ++owner->sessions_made,
                   .channel = over,
                   .revision = speaking,
                   .started_at = client_now(owner),
                   .garbled_at = -1,
                   .older = owner->sessions};
    return owner->sessions = s;
}

static bool has_endpoint(void *x) {
    const session *s = ((const exchange *)x)->session;
    return s->post_url || s->failure;
}

bool session_connect(session *s) {
    client *owner = s->client;
    if (s->channel == CHANNEL_STDIO) {
        s->process =
            process_start(owner->events, s->memory, &owner->target->command,
                          (process_listener){inbound_stdout, inbound_stdout_end, s}, &s->failure);
    } else if (s->channel == CHANNEL_SSE) {
        request get = request_bare(s->memory, "GET");
        s->stream = session_send(s, &get);
        exchange_watch(s->stream, has_endpoint, owner->target->timeout);
        if (!s->post_url && !s->failure) {
            s->failure = "no endpoint event came on its event stream";
        }
    }
    s->ended |= s->failure != NULL;
    return !s->ended;
}

exchange *session_discover(session *s) {
    request discover = request_new(s, s->memory, "server/discover", NULL);
    return s->opening = session_send(s, &discover);
}

exchange *session_initialize(session *s, const char *version, bool capable) {
    s->client_capabilities = request_capabilities(s->memory, s->revision, capable);
    s->off_era = false;
    request opening = request_new(
        s, s->memory, "initialize",
        json_build(s->memory,
                   "{'protocolVersion':%s,'capabilities':%j,'clientInfo':{'name':'mcpassay',"
                   "'version':'" MCPASSAY_VERSION "'}}",
                   version, s->client_capabilities));
    return s->opening = session_send(s, &opening);
}

void session_initialized(session *s) {
    request notice = request_notification(s->memory, "notifications/initialized", NULL);
    exchange_release(exchange_wait(session_send(s, &notice)));
    // A server that takes one read for one message must still get through its opening.
    if (s->process) {
        process_await_read(s->process, client_now(s->client) + s->client->target->timeout);
    }
}

bool session_open(session *s, bool capable) {
    if (s->revision == REVISION_MODERN) {
        return exchange_wait(session_discover(s))->result != NULL;
    }
    if (!exchange_wait(session_initialize(s, revision_name(s->revision), capable))->result) {
        return false;
    }
    session_initialized(s);
    return true;
}

exchange *session_call(session *s, const char *method, const cJSON *params) {
    arena *memory = arena_new();
    request call = request_new(s, memory, method, params);
    exchange *x = session_send(s, &call);
    arena_free(memory);
    return exchange_wait(x);
}

exchange *session_request_by_token(const session *s, const cJSON *token) {
    for (size_t i = s->exchange_count; token && i-- > 0;) {
        if (json_equal(json_get(s->exchanges[i]->meta, "progressToken"), token)) {
            return s->exchanges[i];
        }
    }
    return NULL;
}

bool session_is_shared(const session *s) {
    return s->channel != CHANNEL_HTTP;
}

double session_restart_timeout(const session *s) {
    constexpr int STARTS_AT_ONCE = 5;
    return s->client->target->timeout + (s->process ? STARTS_AT_ONCE * s->startup : 0);
}

slice session_stderr(const session *s) {
    const process *server = s->process ? s->process : s->client->hosted;
    return server ? process_stderr(server) : (slice){0};
}

static uint64_t sight_key(const char *kind, slice key) {
    return slice_hash(slice_of(kind)) * 31 + slice_hash(key);
}

bool session_has_seen(const session *s, const char *kind, slice key) {
    uint64_t hash = sight_key(kind, key);
    return table_get(&s->seen, (slice){(const char *)&hash, sizeof hash}) != NULL;
}

bool session_first_sight(session *s, const char *kind, slice key) {
    if (session_has_seen(s, kind, key)) {
        return false;
    }
    if (s->seen.count < MOST_KEYS) {
        uint64_t hash = sight_key(kind, key);
        table_put(&s->seen, s->memory,
                  arena_copy(s->memory, (slice){(const char *)&hash, sizeof hash}), s);
    }
    return true;
}

bool session_await_exit(session *s, double grace) {
    if (!s->closing) {
        s->closing = true;
        transcript_add(s, NULL, ENTRY_EVENT, slice_of("we closed stdin"));
        process_close_input(s->process);
    }
    return loop_wait(s->client->events, process_exited, s->process, client_now(s->client) + grace);
}

static bool answered_streams_ended(void *context) {
    const session *s = context;
    for (size_t i = 0; i < s->exchange_count; i++) {
        const exchange *x = s->exchanges[i];
        if (x->transfer && (x->outcome == OUTCOME_ANSWERED || x->kind == SENT_REPLY)) {
            return false;
        }
    }
    return true;
}

static void close_streams(session *s) {
    client *owner = s->client;
    double now = client_now(owner);
    if (!loop_wait(owner->events, answered_streams_ended, s, now + LINGER_SECONDS) &&
        !loop_halted(owner->events)) {
        inbound_close_lingering(s, now);
    }
    for (size_t i = 0; i < s->exchange_count; i++) {
        exchange_disconnect(s->exchanges[i]);
    }
    if (s->id) {
        request end = request_bare(s->memory, "DELETE");
        exchange *x = session_send(s, &end);
        loop_outwait(owner->events, exchange_settled, x, client_now(owner) + term_grace);
        exchange_release(x);
    }
}

void session_close(session *s) {
    if (s->stopping) {
        return;
    }
    s->stopping = true;
    if (s->process) {
        process_close_input(s->process);
        s->client->ignores_sigterm |=
            !process_stop(s->process, s->client->ignores_sigterm ? 0 : term_grace);
    } else if (s->channel != CHANNEL_STDIO) {
        close_streams(s);
    }
    s->ended = true;
}

void session_free(session *s) {
    if (!s) {
        return;
    }
    session **link = &s->client->sessions;
    while (*link != s) {
        link = &(*link)->older;
    }
    *link = s->older;
    process_free(s->process);
    for (size_t i = 0; i < s->exchange_count; i++) {
        exchange_free(s->exchanges[i]);
    }
    free(s->exchanges);
    buffer_free(&s->lines.partial);
    buffer_free(&s->spread);
    buffer_free(&s->held);
    arena_free(s->memory);
}
