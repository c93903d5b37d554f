// Finds the request that a message belongs to, and applies the message to it.
#include "client/answers.h"
#include "client/inbound.h"

enum { NOTIFICATIONS_KEPT = 256, NOTIFICATION_BYTES_KEPT = 256 << 10, MOST_REPLIES_AT_ONCE = 64 };
enum {
    BULK_BYTES = 1 << 20,
    BULK_STRING_KEPT = 64 << 10,
    BULK_ITEMS_KEPT = 64,
    KEPT_LIMIT_MB = 100,
    NOISE_KEPT = 120
};

static bool awaits_answer(const exchange *x) {
    return x->transmitted && x->answers == 0 &&
           (x->kind == SENT_REQUEST || x->kind == SENT_MALFORMED || x->kind == SENT_BATCH);
}

static bool is_open(const exchange *x) {
    return x->outcome == OUTCOME_OPEN && awaits_answer(x);
}

static bool asked_under(const exchange *x, const cJSON *id, uint64_t hash) {
    JSON_EACH (item, x->kind == SENT_BATCH ? x->sent : NULL) {
        if (json_equal(json_get(item, "id"), id)) {
            return true;
        }
    }
    return x->id_hash == hash && x->transmitted && x->kind != SENT_REPLY && json_equal(x->id, id);
}

// The newest request under `id` that lacks its answer, or else the newest. The id of malformed
// input is only a guess, so that comes last.
static exchange *request_by_id(const session *s, const cJSON *id) {
    uint64_t hash = json_hash(id);
    exchange *newest = NULL;
    for (size_t i = s->exchange_count; id && i-- > 0;) {
        exchange *x = s->exchanges[i];
        if (asked_under(x, id, hash)) {
            bool lacks = x->answers == 0 || x->outcome == OUTCOME_OPEN;
            if (lacks && x->kind != SENT_MALFORMED) {
                return x;
            }
            newest = newest ? newest : x;
        }
    }
    return newest;
}

// "7" for 7, or 7 for "7".
static exchange *request_by_spelling(const session *s, const cJSON *id) {
    for (size_t i = s->exchange_count; id && i-- > 0;) {
        exchange *x = s->exchanges[i];
        if (awaits_answer(x) && x->id && text_is(x->id->valuestring, id->valuestring)) {
            return x;
        }
    }
    return NULL;
}

// On a shared channel, the likeliest owner of a response with no usable id.
static exchange *guess_owner(const session *s, bool has_id) {
    exchange *only_open = NULL;
    exchange *notification = NULL;
    size_t open = 0;
    for (size_t i = s->exchange_count; i-- > 0;) {
        exchange *x = s->exchanges[i];
        if ((x->invalid || x->pieces > 1) && x->transmitted &&
            (x->answers == 0 || x->kind != SENT_REQUEST) &&
            (!has_id || x->sent_at >= s->caught_up_to)) {
            return x;
        }
        if (is_open(x) && !x->seen.acknowledged) {
            only_open = x;
            open++;
        }
        if (!notification && !has_id && x->kind != SENT_REPLY && x->kind != SENT_BARE &&
            !exchange_answers_due(x) && x->transmitted) {
            notification = x;
        }
    }
    if (notification &&
        (open == 0 || (notification->sent_at >= s->caught_up_to && !notification->answers))) {
        return notification;
    }
    // A server that has echoed such ids before more likely sent a stray response.
    bool plain_id = only_open && cJSON_IsNumber(only_open->id) &&
                    only_open->id->valuedouble > FIRST_REQUEST_ID &&
                    only_open->id->valuedouble <= (double)s->client->next_id;
    return open == 1 && !(has_id && plain_id && s->echoes_ids) ? only_open : NULL;
}

static bool arrives_on_own_stream(const message *m) {
    return m->carrier && m->carrier->kind != SENT_BARE;
}

static void find_answered(message *m) {
    session *s = m->session;
    bool own = arrives_on_own_stream(m);
    m->about = own && asked_under(m->carrier, m->id, json_hash(m->id)) ? m->carrier
                                                                       : request_by_id(s, m->id);
    m->id_matches = m->about != NULL;
    if (own && m->about != m->carrier && !(m->carrier->streamed && m->about)) {
        m->about = m->carrier;
        m->id_matches = false;
    } else if (!m->about) {
        bool has_id = m->id && !cJSON_IsNull(m->id);
        m->about = request_by_spelling(s, m->id);
        if (!m->about && session_is_shared(s) && !(has_id && s->forgot_unanswered)) {
            m->about = guess_owner(s, has_id);
        }
    }
}

static exchange *request_by_token(const session *s, const cJSON *token) {
    for (size_t i = s->exchange_count; token && i-- > 0;) {
        if (json_equal(json_get(s->exchanges[i]->meta, "progressToken"), token)) {
            return s->exchanges[i];
        }
    }
    return NULL;
}

static exchange *oldest_unacknowledged(const session *s) {
    for (size_t i = 0; i < s->exchange_count; i++) {
        exchange *x = s->exchanges[i];
        if (is_open(x) && text_is(x->method, "subscriptions/listen") && !x->seen.acknowledged) {
            return x;
        }
    }
    return NULL;
}

static exchange *find_subject(const message *m) {
    const session *s = m->session;
    bool modern = s->revision == REVISION_MODERN;
    if (text_is(m->method, "notifications/progress") && !(modern && m->carrier)) {
        return request_by_token(s, json_get(m->params, "progressToken"));
    }
    if (m->carrier || !modern) {
        return m->carrier;
    }
    const cJSON *id = text_is(m->method, "notifications/cancelled")
                          ? json_get(m->params, "requestId")
                          : json_get(json_get(m->params, "_meta"), META_SUBSCRIPTION);
    exchange *subject = request_by_id(s, id);
    subject = subject ? subject : request_by_spelling(s, id);
    if (!subject && text_is(m->method, "notifications/subscriptions/acknowledged")) {
        subject = oldest_unacknowledged(s);
    }
    return subject;
}

static message_kind classify(const message *m) {
    const cJSON *value = m->value;
    // On stdout, JSON without a jsonrpc member is a log line unless it plainly is a message.
    bool meant =
        m->carrier || m->in_array || json_get(value, "jsonrpc") ||
        json_get(json_first(value), "jsonrpc") || text_starts(m->method, "notifications/") ||
        ((json_get(value, "result") || json_get(value, "error")) &&
         request_by_id(m->session, m->id)) ||
        (slice_is(slice_trim(m->bytes), "[]") && m->session->revision == REVISION_2025_03_26);
    if (!value) {
        bool starts_as_json = slice_starts(slice_trim(m->bytes), "{");
        return meant || (starts_as_json && slice_contains(m->bytes, "jsonrpc")) ? MESSAGE_UNREADABLE
                                                                                : MESSAGE_NOISE;
    }
    if (!meant || (cJSON_IsArray(value) && !m->in_array)) {
        return meant ? MESSAGE_ARRAY : MESSAGE_NOISE;
    }
    if (json_get(value, "method") && !json_get(value, "result") && !json_get(value, "error")) {
        return m->id && !text_starts(m->method, "notifications/") ? MESSAGE_REQUEST
                                                                  : MESSAGE_NOTIFICATION;
    }
    return m->id || json_get(value, "result") || json_get(value, "error") ? MESSAGE_RESPONSE
                                                                          : MESSAGE_SHAPELESS;
}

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
    x->error = !x->result && cJSON_IsObject(error) ? error : NULL;
    if (x->error && json_is_integer(code) && fabs(code->valuedouble) < INT32_MAX) {
        x->code = (int)code->valuedouble;
        session_first_sight(m->session, SEEN_ERROR_CODE, slice_of(code->valuestring));
    }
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

// The call that a request of the server belongs to, if that can be told.
static exchange *asking_call(const message *m) {
    if (arrives_on_own_stream(m)) {
        return m->carrier;
    }
    exchange *only = NULL;
    for (size_t i = 0; i < m->session->exchange_count; i++) {
        exchange *x = m->session->exchanges[i];
        if (is_open(x) && text_is(x->method, "tools/call")) {
            if (only) {
                return NULL;
            }
            only = x;
        }
    }
    return only;
}

static void reply(const message *m) {
    session *s = m->session;
    exchange *call = text_is(m->method, "ping") ? NULL : asking_call(m);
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

// Returns the exchange that holds on to the message's memory, if any.
static exchange *route(message *m) {
    session *s = m->session;
    m->id = json_get(m->value, "id");
    m->method = json_get_text(m->value, "method");
    m->params = json_get(m->value, "params");
    m->kind = classify(m);
    if (m->kind == MESSAGE_RESPONSE) {
        find_answered(m);
    } else {
        m->about = m->kind == MESSAGE_NOTIFICATION ? find_subject(m) : m->carrier;
    }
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
    s->stray_at = m->kind == MESSAGE_RESPONSE && !x && json_get(m->value, "result")
                      ? client_now(s->client)
                      : s->stray_at;
    s->last_answered = m->kind == MESSAGE_RESPONSE ? x : NULL;
    if (m->kind == MESSAGE_UNREADABLE || m->kind == MESSAGE_SHAPELESS ||
        (m->carrier && json_flawed(&m->document, JSON_TRAILING)) ||
        (m->kind == MESSAGE_RESPONSE && !m->id_matches && (!x || x->kind != SENT_MALFORMED))) {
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
        s->list_changes[0] += text_is(m->method, "notifications/tools/list_changed");
        s->list_changes[1] += text_is(m->method, "notifications/prompts/list_changed");
        s->list_changes[2] += text_is(m->method, "notifications/resources/list_changed");
        s->resource_updates += text_is(m->method, "notifications/resources/updated");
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
    enum { MOST_ITEMS = 1000 };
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
