// When the server may speak unasked: progress, logs, cancellations, and the legacy opening.
#include "suite/monitors/monitors.h"

// A log that was on its way when the level changed.
constexpr double level_change_margin = 1;

// 1 for debug to 8 for emergency; 0 for anything else.
static int severity(const cJSON *level) {
    return (int)text_rank(json_text(level), LOG_LEVELS);
}

static void judge_progress(const sight *at) {
    const message *m = at->received;
    exchange *x = at->about;
    const cJSON *token = json_get(m->params, "progressToken");
    const cJSON *progress = json_get(m->params, "progress");
    bool modern_stream = m->carrier && at->session->revision == REVISION_MODERN;
    if ((!cJSON_IsString(token) && !cJSON_IsNumber(token)) || at->session->disturbed ||
        (!x && at->session->forgot_unanswered) || (m->carrier && m->carrier->invalid)) {
        return;
    }
    if (!x || !json_equal(json_get(x->meta, "progressToken"), token)) {
        bool foreign = modern_stream && session_request_by_token(at->session, token);
        sight_report(at, foreign ? "http.stream.related-only" : "progress.token.known",
                     GRADE_BROKEN, token, "progress is reported under the token %s, which %s",
                     sight_show(at, token),
                     foreign ? "belongs to another request" : "no request supplied");
        return;
    }
    sight_pass(at, "progress.token.known");
    if (modern_stream) {
        sight_pass(at, "http.stream.related-only");
    }
    // Order is certain only within one stream, and a resumed one may repeat itself.
    if (x->seen.answered_aside ||
        (m->carrier && at->session->channel == CHANNEL_HTTP && (m->carrier != x || x->resumed))) {
        return;
    }
    SIGHT_CHECK(at, "progress.stops-at-completion", x->answers == 0, NULL,
                "progress is reported after the response to %.80s", x->method);
    if (cJSON_IsNumber(progress) && x->answers == 0) {
        if (x->seen.progressed) {
            SIGHT_CHECK(at, "progress.increases", progress->valuedouble > x->seen.progress,
                        progress, "progress goes from %.15g to %.15g", x->seen.progress,
                        progress->valuedouble);
        }
        x->seen.progressed = true;
        x->seen.progress = progress->valuedouble;
    }
}

static void judge_threshold(const sight *at, int chosen) {
    const cJSON *level = json_get(at->received->params, "level");
    if (chosen && severity(level)) {
        SIGHT_CHECK(at, "logging.level-threshold", severity(level) >= chosen, level,
                    "a log message has the level %s, below the one that the client chose",
                    sight_show(at, level));
    }
}

static const cJSON *level_of(const exchange *x) {
    return x ? json_get(x->meta, META_LOG_LEVEL) : NULL;
}

// On stdio a log names no request, so any unanswered one with a level may own it.
static exchange *likely_log_owner(const session *s) {
    exchange *owner = NULL;
    for (size_t i = 0; i < s->exchange_count; i++) {
        exchange *x = s->exchanges[i];
        if (x->answers == 0 && x->transmitted && level_of(x) && !exchange_listens(x) &&
            (!owner || severity(level_of(x)) < severity(level_of(owner)))) {
            owner = x;
        }
    }
    return owner ? owner : s->last_answered;
}

static bool handler_is_running(const session *s) {
    for (size_t i = 0; i < s->exchange_count; i++) {
        if (s->exchanges[i]->outcome == OUTCOME_OPEN && exchange_runs_handler(s->exchanges[i])) {
            return true;
        }
    }
    return false;
}

static void judge_modern_log(const sight *at) {
    const message *m = at->received;
    sight owned = *at;
    exchange *x = m->carrier ? m->carrier : likely_log_owner(at->session);
    owned.about = m->carrier || level_of(x) ? x : NULL;
    if (!m->carrier &&
        (at->session->disturbed || at->session->forgot_unanswered || at->session->logs_unasked)) {
        return;
    }
    if (!m->carrier && level_of(x) && x->answers && handler_is_running(at->session)) {
        return; // either late for the last request, or unasked for by the next
    }
    at->session->logs_unasked = !level_of(x); // then no later log on stdio has a known owner
    if (SIGHT_CHECK(&owned, "logging.only-when-asked", level_of(x), NULL,
                    "a log message is sent although no request asked for logs with a logLevel") &&
        x) {
        SIGHT_CHECK(&owned, "logging.own-stream-only", x->answers == 0, NULL,
                    "a log message follows the response to the request that set the level");
        judge_threshold(&owned, severity(level_of(x)));
    }
}

static void judge_legacy_log(const sight *at) {
    const session *s = at->session;
    const exchange *carrier = at->received->carrier;
    for (size_t i = 0; i < s->exchange_count; i++) {
        if (s->exchanges[i]->answers == 0 && text_is(s->exchanges[i]->method, "logging/setLevel")) {
            return;
        }
    }
    bool in_order =
        session_is_shared(s) ||
        (carrier->kind == SENT_BARE ? client_now(s->client) > s->log_level_at + level_change_margin
                                    : carrier->sent_at > s->log_level_at);
    // Without a session the server cannot remember a level.
    if (in_order && (s->id || session_is_shared(s))) {
        judge_threshold(at, s->log_level);
    }
}

static void judge_cancellation(const sight *at) {
    const message *m = at->received;
    const exchange *x = at->about;
    const cJSON *id = json_get(m->params, "requestId");
    if (!id || at->session->forgot_unanswered) {
        return;
    }
    if (at->session->revision == REVISION_MODERN) {
        SIGHT_CHECK(
            at, "cancel.server.only-subscriptions", exchange_listens(x) && json_equal(x->id, id),
            id, "notifications/cancelled names %s, which is no subscription", sight_show(at, id));
    } else if (at->session->id || session_is_shared(at->session)) {
        SIGHT_CHECK(
            at, "cancel.server.own-requests",
            session_has_seen(at->session, "request id", slice_of(json_print(m->memory, id))), id,
            "notifications/cancelled names %s, which is no request of the server",
            sight_show(at, id));
    }
}

static void judge_legacy_timing(const sight *at) {
    const message *m = at->received;
    const session *s = at->session;
    bool tolerated = text_among(m->method, "ping notifications/message");
    if (!s->negotiated && !s->initialized) {
        sight_report(at, "lifecycle.initialize.first", tolerated ? GRADE_NOTE : GRADE_BROKEN, NULL,
                     "the server sends %.80s before it has answered initialize", m->method);
    } else if (m->kind == MESSAGE_REQUEST) {
        SIGHT_CHECK(at, "lifecycle.no-early-requests", tolerated || s->initialized, NULL,
                    "the server sends the request %.80s before notifications/initialized",
                    m->method);
    }
    if (text_is(m->method, "notifications/resources/updated") && !s->subscribed) {
        sight_report(at, "resources.subscribe.updates-only-after", GRADE_BROKEN, NULL,
                     "a resource update is sent although nothing was subscribed to");
    }
    const cJSON *id = json_get(m->params, "elicitationId");
    if (json_text(id) && text_is(m->method, "elicitation/create")) {
        SIGHT_CHECK(at, "elicitation.url.id",
                    session_first_sight(at->session, "elicitation", slice_of(json_text(id))), id,
                    "the elicitationId %s is used twice", sight_show(at, id));
    } else if (json_text(id) && text_is(m->method, "notifications/elicitation/complete")) {
        SIGHT_CHECK(
            at, "elicitation.url.id", session_has_seen(s, "elicitation", slice_of(json_text(id))),
            id, "a completion notice names the elicitationId %s, which this client was never given",
            sight_show(at, id));
    }
}

static void note_legacy_response(const sight *at) {
    session *s = at->session;
    const exchange *x = at->about;
    const cJSON *value = at->received->value;
    JSON_EACH (elicitation, json_at(json_get(value, "error"), "/data/elicitations")) {
        session_first_sight(s, "elicitation",
                            slice_of(json_get_text(elicitation, "elicitationId")));
    }
    if (!x || !json_get(value, "result")) {
        return;
    }
    if (text_is(x->method, "logging/setLevel")) {
        s->log_level = severity(json_get(x->params, "level"));
        s->log_level_at = client_now(s->client);
    } else if (x == s->opening) {
        sight_pass(at, "lifecycle.initialize.first");
        sight_pass(at, "lifecycle.no-early-requests");
    }
}

void monitor_flow(const sight *at) {
    const message *m = at->received;
    const exchange *x = at->about;
    bool modern = at->session->revision == REVISION_MODERN;
    if (x ? x->off_era : at->session->off_era) {
        return;
    }
    if (m->kind == MESSAGE_RESPONSE) {
        if (!modern) {
            note_legacy_response(at);
        }
        return;
    }
    if (!modern) {
        judge_legacy_timing(at);
    }
    bool on_subscription =
        exchange_listens(x) || json_get(json_get(m->params, "_meta"), META_SUBSCRIPTION);
    if (text_is(m->method, "notifications/cancelled")) {
        judge_cancellation(at);
    } else if (text_is(m->method, "notifications/progress") && !on_subscription) {
        judge_progress(at);
    } else if (text_is(m->method, "notifications/message") && !on_subscription) {
        modern ? judge_modern_log(at) : judge_legacy_log(at);
    }
}
