#include "client/match.h"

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

// A server that takes each read for a line refuses each part of a long or split request.
static bool may_draw_more_errors(const exchange *x) {
    constexpr int SHORTEST_READ = 4096;
    return x->code == ERROR_PARSE && x->sent_at >= x->session->caught_up_to &&
           x->answers < x->pieces + x->bytes.len / SHORTEST_READ;
}

static bool is_one_way(const exchange *x) {
    return x->transmitted && x->kind != SENT_REPLY && x->kind != SENT_BARE &&
           !exchange_answers_due(x);
}

static bool is_empty_result(const message *m) {
    const cJSON *result = json_get(m->value, "result");
    JSON_EACH (member, result) {
        if (!text_among(member->string, "_meta resultType")) {
            return false;
        }
    }
    return result != NULL;
}

static bool has_served(const session *s, const char *method) {
    for (size_t i = 0; i < s->exchange_count; i++) {
        const exchange *x = s->exchanges[i];
        if (x->answers && !x->code && text_is(x->method, method)) {
            return true;
        }
    }
    return false;
}

// One of our own numbering, which a server that echoes any id would echo.
static bool has_plain_id(const exchange *x) {
    return cJSON_IsNumber(x->id) && x->id->valuedouble > FIRST_REQUEST_ID &&
           x->id->valuedouble <= (double)x->session->client->next_id;
}

// Whether an open request could explain an empty result, or "Method not found", that has no id.
static bool may_be_for_a_request(const session *s, bool not_found) {
    for (size_t i = 0; i < s->exchange_count && !s->client->answers_notifications; i++) {
        const exchange *x = s->exchanges[i];
        if (is_open(x) && x->sent &&
            (!has_plain_id(x) || (not_found && !has_served(s, x->method)))) {
            return true;
        }
    }
    return false;
}

static exchange *unanswered_notification(const session *s) {
    for (size_t i = s->exchange_count; s->echoes_ids && i-- > 0;) {
        if (is_one_way(s->exchanges[i]) && !s->exchanges[i]->answers) {
            return s->exchanges[i];
        }
    }
    return NULL;
}

// A server that echoes ids may still answer notifications, without one and out of turn.
static exchange *likely_notification(const message *m) {
    const session *s = m->session;
    const cJSON *code = json_at(m->value, "/error/code");
    bool not_found = cJSON_IsNumber(code) && code->valuedouble == ERROR_METHOD_NOT_FOUND;
    exchange *notice = not_found || is_empty_result(m) ? unanswered_notification(s) : NULL;
    // If it was a request's after all, that is sent again alone, after nothing but the opening.
    bool affordable = notice && not_found && !text_is(notice->method, "notifications/initialized");
    return affordable || !may_be_for_a_request(s, not_found) ? notice : NULL;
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
        if (!has_id && may_draw_more_errors(x)) {
            return x;
        }
        if (is_open(x) && !x->seen.acknowledged) {
            only_open = x;
            open++;
        }
        if (!notification && !has_id && is_one_way(x)) {
            notification = x;
        }
    }
    if (notification &&
        (open == 0 || (notification->sent_at >= s->caught_up_to && !notification->answers))) {
        return notification;
    }
    // A server that has echoed such ids before more likely sent a stray response.
    return open == 1 && !(has_id && has_plain_id(only_open) && s->echoes_ids) ? only_open : NULL;
}

// The monitors blame a notification only once no request has gone without its response.
static exchange *guess_without_id(const message *m) {
    exchange *owner = likely_notification(m);
    owner = owner ? owner : guess_owner(m->session, false);
    return owner ? owner : unanswered_notification(m->session);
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
            m->about = has_id ? guess_owner(s, true) : guess_without_id(m);
        }
    }
}

static exchange *oldest_unacknowledged(const session *s) {
    for (size_t i = 0; i < s->exchange_count; i++) {
        exchange *x = s->exchanges[i];
        if (is_open(x) && exchange_listens(x) && !x->seen.acknowledged) {
            return x;
        }
    }
    return NULL;
}

static exchange *find_subject(const message *m) {
    const session *s = m->session;
    bool modern = s->revision == REVISION_MODERN;
    if (text_is(m->method, "notifications/progress") && !(modern && m->carrier)) {
        return session_request_by_token(s, json_get(m->params, "progressToken"));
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

exchange *match_asking_call(const message *m) {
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

void match_message(message *m) {
    m->kind = classify(m);
    if (m->kind == MESSAGE_RESPONSE) {
        find_answered(m);
    } else {
        m->about = m->kind == MESSAGE_NOTIFICATION ? find_subject(m) : m->carrier;
    }
}
