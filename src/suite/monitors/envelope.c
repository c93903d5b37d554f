// The JSON-RPC envelope.
#include "suite/monitors/monitors.h"

static const char *asked_method(const sight *at) {
    return at->about && at->about->method ? at->about->method : "a request";
}

static void judge_array(const sight *at) {
    const message *m = at->received;
    const session *s = at->session;
    const cJSON *batch_sent = NULL;
    for (size_t i = 0; i < s->exchange_count; i++) {
        const exchange *x = s->exchanges[i];
        batch_sent =
            cJSON_IsArray(x->sent) && (!m->carrier || x == m->carrier) ? x->sent : batch_sent;
    }
    if (s->revision == REVISION_2025_03_26) {
        if (batch_sent && !json_first(m->value)) {
            sight_report(at,
                         json_first(batch_sent) ? "jsonrpc.batch.no-empty-array"
                                                : "jsonrpc.batch.empty-is-invalid",
                         GRADE_BROKEN, NULL, "a batch is answered with an empty array");
        }
    } else if (!batch_sent) {
        sight_report(at,
                     s->revision > REVISION_2025_03_26 ? "jsonrpc.no-batch-sent"
                                                       : "jsonrpc.message-kind",
                     GRADE_BROKEN, NULL, "the server sends a JSON array where one message belongs");
    }
}

static void judge_method(const sight *at) {
    const message *m = at->received;
    const cJSON *method = json_get(m->value, "method");
    if (SIGHT_CHECK(at, "jsonrpc.method-and-params", m->method, method,
                    "method is %s, not a string", json_kind(method))) {
        SIGHT_CHECK(at, "jsonrpc.method-and-params", !m->params || cJSON_IsObject(m->params),
                    m->params, "the params of %.80s are %s, not an object", m->method,
                    json_kind(m->params));
        SIGHT_CHECK(at, "jsonrpc.no-rpc-prefix", !text_starts(m->method, "rpc."), method,
                    "the server uses the reserved method name %.80s", m->method);
    }
}

static void judge_request(const sight *at) {
    const message *m = at->received;
    session *s = at->session;
    bool maybe_legacy = s->off_era || (m->carrier && m->carrier->off_era);
    if (s->revision == REVISION_MODERN) {
        if (!maybe_legacy) {
            sight_report(at, "jsonrpc.no-server-requests", GRADE_BROKEN,
                         json_get(m->value, "method"), "the server sends the request %s",
                         sight_show(at, json_get(m->value, "method")));
        }
    } else if (SIGHT_CHECK(at, "jsonrpc.server-request.id",
                           cJSON_IsString(m->id) || json_is_integer(m->id), m->id,
                           "a request from the server has the id %s", sight_show(at, m->id)) &&
               (s->id || session_is_shared(s))) { // without a session, each POST stands alone
        SIGHT_CHECK(at, "jsonrpc.server-request.id-fresh",
                    session_first_sight(s, "request id", slice_of(json_print(m->memory, m->id))),
                    m->id, "the server uses the request id %s twice in one session",
                    sight_show(at, m->id));
    }
}

static void judge_error_object(const sight *at, const cJSON *error) {
    const cJSON *code = json_get(error, "code");
    const cJSON *text = json_get(error, "message");
    if (at->received->wrapped_error) {
        sight_report(at, "jsonrpc.error.shape", GRADE_BROKEN, error,
                     "the error to %.80s stands inside result, so a client takes it for a success",
                     asked_method(at));
        return;
    }
    if (!cJSON_IsObject(error)) {
        sight_report(at, "jsonrpc.error.shape", GRADE_BROKEN, error, "error is %s, not an object",
                     json_kind(error));
        return;
    }
    SIGHT_CHECK(at, "jsonrpc.error.shape", code && cJSON_IsString(text), text ? text : error,
                "the error's %s is %s", code ? "message" : "code", json_kind(code ? text : code));
    if (code) {
        SIGHT_CHECK(at, "jsonrpc.error.code-integer", json_is_integer(code), code,
                    "the error code is %s, not an integer", sight_show(at, code));
    }
}

// That it failed to read a valid request is for the case that sent it to judge.
static bool could_not_read(const sight *at) {
    const cJSON *code = json_get(json_get(at->received->value, "error"), "code");
    return (cJSON_IsNumber(code) && code->valuedouble == ERROR_PARSE) ||
           (at->about && at->about->pieces > 1);
}

static void blame_reply(const sight *at) {
    sight_report(at, "jsonrpc.notification.no-reply", GRADE_BROKEN, NULL,
                 "the notification %.80s gets a response", at->about->method);
}

// Whether a request sent by `time` still lacks its response, once `answered` has got one.
static bool request_lacks_response(const session *s, double time, const exchange *answered) {
    for (size_t i = 0; i < s->exchange_count; i++) {
        const exchange *x = s->exchanges[i];
        if (x->transmitted && x != answered && !x->answers && x->sent_at <= time && !x->cancelled &&
            !x->seen.acknowledged && exchange_answers_due(x)) {
            return true;
        }
    }
    return false;
}

// On a shared channel a response without an id is a notification's only if no request needs it.
static void settle_doubtful_replies(const sight *at) {
    session *s = at->session;
    for (size_t i = 0; s->doubtful_replies && i < s->exchange_count; i++) {
        exchange *notice = s->exchanges[i];
        bool just_now = notice == at->about;
        if (notice && notice->seen.doubtful_reply &&
            !request_lacks_response(s, just_now ? NEVER : notice->answered_at, at->about)) {
            notice->seen.doubtful_reply = false;
            s->doubtful_replies--;
            s->client->answers_notifications = true;
            blame_reply(&(sight){at->to, s, notice, just_now ? at->received : NULL});
        }
    }
}

static void judge_pairing(const sight *at, bool is_error) {
    const message *m = at->received;
    const session *s = at->session;
    const exchange *x = at->about;
    const char *id_rule = is_error ? "jsonrpc.error.id" : "jsonrpc.result.id";
    bool has_id = m->id && !cJSON_IsNull(m->id);
    bool waiting = false;
    for (size_t i = 0; !x && i < s->exchange_count; i++) {
        waiting |= s->exchanges[i]->outcome == OUTCOME_OPEN &&
                   s->exchanges[i]->kind == SENT_REQUEST && !s->exchanges[i]->seen.acknowledged;
    }
    if (x && x->kind == SENT_NOTIFICATION && !x->invalid && !could_not_read(at)) {
        if (m->carrier != x) {
            at->session->doubtful_replies += !x->seen.doubtful_reply;
            at->about->seen.doubtful_reply = true;
        } else if (!is_error) { // that would be http.notification.refused
            blame_reply(at);
        }
    } else if ((x && x->kind != SENT_REQUEST && !m->id_matches) ||
               (!x && (s->disturbed || s->forgot_unanswered)) || (x && x->invalid && !has_id) ||
               (!has_id && could_not_read(at))) {
        return; // the id of broken input may be unreadable
    } else if (!m->id_matches && (x || (waiting && !has_id))) {
        sight_report(at, id_rule, GRADE_BROKEN, m->id, "%s to %.80s has %s%s%s%s",
                     is_error ? "the error" : "the result", asked_method(at),
                     m->id ? "the id " : "no id", m->id ? sight_show(at, m->id) : "",
                     x ? ", not " : "", x ? sight_show(at, x->id) : "");
    } else if (!x) {
        sight_report(at, "jsonrpc.response.once", GRADE_BROKEN, m->id,
                     "a response names the id %s, which no request had", sight_show(at, m->id));
    } else if (x->kind == SENT_REQUEST) {
        sight_pass(at, id_rule);
        sight_pass(at, "jsonrpc.response.sent");
        bool redelivered = s->noisy || s->disturbed || (m->carrier && m->carrier->resumed);
        SIGHT_CHECK(at, "jsonrpc.response.once", x->answers == 0 || redelivered, m->id,
                    "%.80s is answered twice", x->method);
    }
}

static void judge_response(const sight *at) {
    const message *m = at->received;
    const cJSON *answer = json_get(m->value, "result");
    const cJSON *error = json_get(m->value, "error");
    bool unowed = at->about && at->about->kind == SENT_NOTIFICATION && !error; // fault enough
    if (!unowed && SIGHT_CHECK(at, "jsonrpc.response.result-xor-error", !answer != !error, error,
                               "the response to %.80s has %s", asked_method(at),
                               answer ? "both result and error" : "neither result nor error")) {
        if (error) {
            judge_error_object(at, error);
        } else {
            SIGHT_CHECK(at, "jsonrpc.result.object", cJSON_IsObject(answer), answer,
                        "the result of %.80s is %s, not an object", asked_method(at),
                        json_kind(answer));
        }
    }
    // A dual-era server may refuse a request that it takes for legacy traffic as HTTP does.
    bool refused = is_http_refusal(m->carrier) ||
                   (m->carrier && m->carrier->off_era && m->carrier->status >= 400 &&
                    !text_starts(sight_show(at, json_get(error, "code")), "-3202"));
    if (!refused || (!error && m->carrier->kind == SENT_NOTIFICATION)) {
        judge_pairing(at, error && !cJSON_IsObject(answer));
    }
    settle_doubtful_replies(at);
}

bool monitor_envelope(const sight *at) {
    const message *m = at->received;
    if (m->kind == MESSAGE_ARRAY) {
        judge_array(at);
        return false;
    }
    if (m->kind == MESSAGE_SHAPELESS &&
        (is_http_refusal(m->carrier) || (m->carrier && m->carrier->invalid))) {
        return false;
    }
    if (!SIGHT_CHECK(at,
                     m->carrier && !m->carrier->streamed && !json_get(m->value, "jsonrpc") &&
                             m->kind == MESSAGE_SHAPELESS
                         ? "http.response.json-body"
                         : "jsonrpc.message-kind",
                     m->kind != MESSAGE_SHAPELESS, NULL,
                     "a message is %s that is no request, notification or response",
                     json_kind(m->value))) {
        return false;
    }
    const cJSON *version = json_get(m->value, "jsonrpc");
    SIGHT_CHECK(at, "jsonrpc.version", text_is(json_text(version), "2.0"), version,
                "jsonrpc is %s, not \"2.0\"", sight_show(at, version));
    if (!m->in_array) {
        sight_pass(at, "jsonrpc.no-batch-sent");
    }
    if (m->kind == MESSAGE_RESPONSE) {
        sight_pass(at, "jsonrpc.no-server-requests");
        judge_response(at);
        return true;
    }
    judge_method(at);
    if (m->kind == MESSAGE_REQUEST) {
        judge_request(at);
    } else {
        SIGHT_CHECK(at, "jsonrpc.notification.no-id", !m->id, m->id,
                    "the notification %s has an id", sight_show(at, json_get(m->value, "method")));
    }
    return m->method && (!m->params || cJSON_IsObject(m->params));
}
