// Tells the observer of a message, and applies it to its request.
#include "client/answers.h"
#include "client/inbound.h"
#include "client/match.h"
#include "client/throttle.h"

constexpr int NOTIFICATIONS_KEPT = 256;
constexpr int NOTIFICATION_BYTES_KEPT = 256 << 10;
constexpr int MOST_REPLIES_AT_ONCE = 64;
constexpr int BULK_BYTES = 1 << 20;
constexpr int BULK_STRING_KEPT = 64 << 10;
constexpr int BULK_ITEMS_KEPT = 64;
constexpr int KEPT_LIMIT_MB = 100;
constexpr int NOISE_KEPT = 200;

// The opening tells the revision and the capabilities, by which it is itself judged.
static void learn_from_opening(session *s, const exchange *x, const cJSON *result) {
    bool initializes = text_is(x->method, "initialize") && s->revision != REVISION_MODERN;
    if (!cJSON_IsObject(result) || x != s->opening) {
        return;
    }
    s->server_capabilities = json_copy(s->memory, json_get(result, "capabilities"));
    if (initializes) {
        revision offered = revision_parse(slice_of(json_get_text(result, "protocolVersion")));
        s->revision = offered < REVISION_MODERN ? offered : s->revision;
        s->negotiated = true;
    }
}

static void note_answer_time(session *s, exchange *x) {
    double now = x->answered_at = client_now(s->client);
    s->startup = s->startup > 0 ? s->startup : now - s->started_at;
    s->client->latency = fmin(s->client->latency, now - x->sent_at);
    s->client->answered_at = now;
    if (x->kind == SENT_REQUEST) {
        s->caught_up_to = fmax(s->caught_up_to, x->sent_at);
    }
}

// A server may serve one request at a time, so a later one's clock starts only now. So does that
// of any request, when this message was so large that we may have kept others waiting.
static void restart_clocks(const exchange *answered, bool large) {
    const session *home = answered->session;
    for (const session *s = home->client->sessions; s; s = s->older) {
        bool same_server = s == home || !s->process;
        for (size_t i = s->exchange_count; (same_server || large) && !s->ended && i-- > 0;) {
            exchange *x = s->exchanges[i];
            if (!large && x->sent_at < answered->sent_at) {
                break;
            }
            if (x != answered && x->outcome == OUTCOME_OPEN) {
                x->clock_start = fmax(x->clock_start, answered->answered_at);
            }
        }
    }
}

// True when the exchange now holds on to the message.
static bool apply_response(const message *m, exchange *x) {
    bool first = x->answers++ == 0;
    if (first) {
        note_answer_time(m->session, x);
        restart_clocks(x, m->bytes.len > LOOP_SMALL_MESSAGE);
    }
    if (x->outcome == OUTCOME_OPEN && (x->answers >= exchange_answers_due(x) || !m->id_matches)) {
        bool shapeless = !cJSON_IsObject(json_get(m->value, "result")) &&
                         !cJSON_IsObject(json_get(m->value, "error"));
        x->outcome = shapeless ? OUTCOME_GARBLED : OUTCOME_ANSWERED;
    }
    if (!first || x->released) {
        return false;
    }
    const cJSON *result = json_get(m->value, "result");
    const cJSON *error = json_get(m->value, "error");
    const cJSON *code = json_get(error, "code");
    x->response = m->value;
    x->response_line = x->log.count - 1;
    x->result = cJSON_IsObject(result) ? result : NULL;
    m->session->has_served |= x->result != NULL;
    x->error = !x->result && cJSON_IsObject(error) ? error : NULL;
    if (x->error && json_is_integer(code) && fabs(code->valuedouble) < INT32_MAX) {
        x->code = (int)code->valuedouble;
        session_first_sight(m->session, SEEN_ERROR_CODE, slice_of(code->valuestring));
    }
    throttle_learn(x);
    return true;
}

static bool apply_notification(const message *m, exchange *x) {
    x->notified_bytes += m->bytes.len;
    if (x->released || x->notifications.count >= NOTIFICATIONS_KEPT ||
        x->notified_bytes > NOTIFICATION_BYTES_KEPT) {
        return false;
    }
    LIST_ADD(x->memory, x->notifications, m->value);
    return true;
}

static size_t replies_under_way(const session *s) {
    size_t count = 0;
    for (size_t i = 0; i < s->exchange_count; i++) {
        count += s->exchanges[i]->kind == SENT_REPLY && s->exchanges[i]->transfer;
    }
    return count;
}

static void reply(const message *m) {
    session *s = m->session;
    exchange *call = text_is(m->method, "ping") ? NULL : match_asking_call(m);
    answer_style style = call ? call->answer_style : ANSWER_ACCEPT;
    s->asked |= !text_is(m->method, "ping");
    s->server_requests += !text_is(m->method, "ping") && !arrives_on_own_stream(m);
    // Each reply over HTTP costs a connection, and its response could ask again.
    bool flooded = arrives_on_own_stream(m) && (m->carrier->kind == SENT_REPLY ||
                                                m->carrier->replies++ >= MOST_REPLIES_AT_ONCE);
    if (flooded || replies_under_way(s) >= MOST_REPLIES_AT_ONCE ||
        (s->process && process_backlogged(s->process))) {
        return;
    }
    cJSON *result = answer_request(m->memory, m->value, style);
    if (call) {
        call->server_requests++;
        call->misfits += result && style == ANSWER_MISFIT;
    }
    result = result ? result : answer_request(m->memory, m->value, ANSWER_ACCEPT);
    request answer = {.memory = m->memory};
    answer.body =
        result ? json_build(m->memory, "{'jsonrpc':'2.0','id':%j,'result':%j}", m->id, result)
               : json_build(m->memory,
                            "{'jsonrpc':'2.0','id':%j,'error':{'code':%d,'message':"
                            "'Method not found'}}",
                            m->id, ERROR_METHOD_NOT_FOUND);
    session_send(s, &answer)->released = true;
}

// The monitors have judged all of it. No probe reads a huge string, or a handler's long array, to
// its end, and several such answers may be in hand at once.
static void shed_bulk(message *m) {
    size_t size = arena_size(m->memory);
    if (size <= BULK_BYTES || m->in_array) {
        return;
    }
    bool of_handler = exchange_runs_handler(m->about);
    bool mostly_strings = size / 2 < m->bytes.len;
    if (of_handler || mostly_strings) {
        arena *whole = m->memory;
        m->memory = arena_new();
        m->value = json_copy_start(m->memory, m->value, BULK_STRING_KEPT,
                                   of_handler ? BULK_ITEMS_KEPT : SIZE_MAX);
        arena_free(whole);
    }
}

// No id can be read from it, so an answer that has none is in order.
static bool may_lack_id(const exchange *x) {
    return x && (x->kind == SENT_MALFORMED || (x->kind == SENT_BATCH && x->invalid));
}

static bool is_error_object(const cJSON *value) {
    const cJSON *code = json_get(value, "code");
    return json_is_integer(code) && code->valuedouble < 0 && json_get_text(value, "message");
}

// An error that stands inside `result` is blamed once, and then read as the error that was meant.
static void unwrap_error(message *m) {
    const cJSON *result = json_get(m->value, "result");
    const cJSON *error = is_error_object(result) ? result : json_get(result, "error");
    if (!is_error_object(error) || json_get(m->value, "error")) {
        return;
    }
    JSON_EACH (member, result) {
        if (!text_among(member->string,
                        "jsonrpc id error code message data _meta resultType ttlMs cacheScope")) {
            return;
        }
    }
    cJSON *whole = (cJSON *)m->value;
    json_set(m->memory, whole, "error", json_copy(m->memory, error));
    json_set(m->memory, whole, "result", NULL);
    m->wrapped_error = true;
}

// Returns the exchange that holds on to the message's memory, if any.
static exchange *route(message *m) {
    session *s = m->session;
    unwrap_error(m);
    m->id = json_get(m->value, "id");
    m->method = json_get_text(m->value, "method");
    m->params = json_get(m->value, "params");
    match_message(m);
    exchange *x = m->about;
    if (m->kind != MESSAGE_ARRAY || !json_first(m->value)) {
        transcript_add(s, x, ENTRY_RECEIVED, m->bytes);
    }
    if (m->kind == MESSAGE_RESPONSE && x && x->answers == 0) {
        learn_from_opening(s, x, json_get(m->value, "result"));
    }
    if (s->client->watcher.message) {
        s->client->watcher.message(s->client->watcher.context, m);
    }
    s->echoes_ids |= m->id_matches;
    if (m->kind == MESSAGE_RESPONSE &&
        (x ? x->kind == SENT_NOTIFICATION : json_get(m->value, "result") != NULL)) {
        s->stray_at = client_now(s->client);
        s->stray_was_error = !json_get(m->value, "result");
    }
    s->last_answered = m->kind == MESSAGE_RESPONSE ? x : NULL;
    if (m->kind == MESSAGE_UNREADABLE || m->kind == MESSAGE_SHAPELESS ||
        (m->carrier && json_flawed(&m->document, JSON_TRAILING)) ||
        (m->kind == MESSAGE_RESPONSE && !m->id_matches && !may_lack_id(x))) {
        s->garbled_at = client_now(s->client);
        if (m->carrier) {
            m->carrier->seen.garbled = true;
        }
    }
    if (m->kind <= MESSAGE_UNREADABLE && !s->first_noise && slice_trim(m->bytes).len) {
        s->first_noise = arena_text(s->memory, slice_part(slice_trim(m->bytes), 0, NOISE_KEPT));
    }
    if (m->kind == MESSAGE_REQUEST) {
        reply(m);
    } else if (m->kind == MESSAGE_RESPONSE && x) {
        shed_bulk(m);
    } else if (m->kind == MESSAGE_NOTIFICATION) {
        change_kind change = change_announced_by(m->method);
        if (change < CHANGE_KINDS) {
            s->changes[change]++;
        }
        s->logs += text_is(m->method, "notifications/message");
    }
    bool kept = x && ((m->kind == MESSAGE_RESPONSE && apply_response(m, x)) ||
                      (m->kind == MESSAGE_NOTIFICATION && apply_notification(m, x)));
    return kept ? x : NULL;
}

static void hand_over(arena *memory, exchange *keeper) {
    if (keeper) {
        client *owner = keeper->session->client;
        LIST_ADD(keeper->memory, keeper->kept, memory);
        owner->kept_bytes += arena_size(memory);
        if (owner->kept_bytes > (size_t)KEPT_LIMIT_MB << 20U) {
            loop_halt(owner->events, "the answers in hand take more than the limit of %d MB",
                      KEPT_LIMIT_MB);
        }
    } else {
        arena_free(memory);
    }
}

void route_message(message *received) {
    constexpr int MOST_ITEMS = 1000;
    received->value = received->document.value;
    exchange *keeper = route(received);
    size_t count = 0;
    JSON_EACH (item, received->kind == MESSAGE_ARRAY ? received->value : NULL) {
        message inner = {.session = received->session,
                         .carrier = received->carrier,
                         .bytes = received->bytes,
                         .memory = arena_new(),
                         .in_array = true};
        inner.value = json_copy(inner.memory, item);
        exchange *holder = route(&inner);
        hand_over(inner.memory, holder);
        if (++count == MOST_ITEMS) {
            break;
        }
    }
    hand_over(received->memory, keeper);
}

void route_channel_end(session *s, const char *cause) {
    s->ended = true;
    s->ended_at = client_now(s->client);
    s->failure = s->failure ? s->failure : arena_text(s->memory, slice_of(cause));
    transcript_add(s, NULL, ENTRY_EVENT, slice_of(cause));
    for (size_t i = 0; i < s->exchange_count; i++) {
        exchange_settle(s->exchanges[i], s->stopping ? OUTCOME_ABANDONED : OUTCOME_DROPPED, cause);
    }
}
