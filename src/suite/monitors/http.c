// HTTP responses: statuses, content types and event streams.
#include "suite/monitors/monitors.h"

#include "client/mirroring.h"
#include "codec/media_type.h"
#include "suite/gateway.h"

static bool is_served_request(const exchange *x) {
    return x->session->channel == CHANNEL_HTTP && x->kind == SENT_REQUEST && !x->invalid &&
           exchange_has_2xx(x);
}

static bool is_modern(const exchange *x) {
    return x->session->revision == REVISION_MODERN && !x->off_era;
}

static bool has_known_type(const exchange *x) {
    slice type = slice_of(exchange_header(x, "Content-Type"));
    return media_type_is(type, "application/json") || media_type_is(type, "text/event-stream");
}

static void judge_content_type(const sight *at) {
    const char *type = exchange_header(at->about, "Content-Type");
    SIGHT_CHECK(at, "http.response.content-type", has_known_type(at->about), NULL,
                "%.80s is answered with %s%.100s", at->about->method,
                type ? "the Content-Type " : "no Content-Type", type ? type : "");
}

static void judge_session_id(const sight *at, const char *id) {
    bool visible = *id;
    for (; *id; id++) {
        visible &= *id >= 0x21 && *id <= 0x7E;
    }
    SIGHT_CHECK(at, "http.session.id-characters", visible, NULL,
                "the session id is empty or has a character outside 0x21 to 0x7E");
}

void monitor_http_head(const sight *at) {
    const exchange *x = at->about;
    if (!is_served_request(x) || x->status == 202 || x->status == 204 || x->resumed) {
        return;
    }
    judge_content_type(at);
    const char *id = exchange_header(x, HEADER_SESSION);
    if (id && x == at->session->opening) {
        judge_session_id(at, id);
    }
    if (x->streamed && is_modern(x) &&
        (!gateway_shows(x) || exchange_header(x, "X-Accel-Buffering"))) { // nginx removes it
        SIGHT_CHECK(at, "http.stream.no-buffering-header",
                    slice_is_nocase(slice_of(exchange_header(x, "X-Accel-Buffering")), "no"), NULL,
                    "the event stream for %.80s lacks X-Accel-Buffering: no", x->method);
    }
}

// That it comes first is only what later revisions tell clients to expect.
static void judge_first_sse_event(const sight *at, const sse_event *event) {
    sight_report(at, "sse.endpoint-event",
                 slice_is(event->type, "endpoint") ? GRADE_HELD : GRADE_DOUBTFUL, NULL,
                 "the stream starts with an event named %.60s, not endpoint",
                 event->type.len ? event->type.data : "message");
}

static bool is_new_pair(session *s, const char *kind, slice a, uint64_t b) {
    uint64_t pair[] = {slice_hash(a), b};
    return session_first_sight(s, kind, (slice){(const char *)pair, sizeof pair});
}

static void judge_event_id(const sight *at, const sse_event *event) {
    // The same event on two streams is a broadcast, not a second use of its id.
    bool copy = slice_trim(event->data).len &&
                !is_new_pair(at->session, "event", event->id, slice_hash(event->data));
    SIGHT_CHECK(at, "http.event-id.unique",
                session_first_sight(at->session, "event id", event->id) || copy, NULL,
                "the event id %.100s is used twice", event->id.data);
}

void monitor_http_event(const sight *at, const sse_event *event) {
    const exchange *x = at->about;
    session *s = at->session;
    if (slice_contains(event->data, "\"jsonrpc\"")) {
        SIGHT_CHECK(at, s->channel == CHANNEL_SSE ? "sse.message-events" : "http.stream.event-type",
                    !event->type.len || slice_is(event->type, "message"), NULL,
                    "a message comes in an event named %.60s", event->type.data);
    }
    if (x == s->stream && !s->post_url && event->data.data) {
        judge_first_sse_event(at, event);
    }
    if (s->revision == REVISION_MODERN || x->resumed) {
        return;
    }
    // A stream that gives its events ids can be resumed, and only then is priming of use.
    if (x->events == 0 && x->kind == SENT_REQUEST && event->id.len && x != s->opening) {
        sight_report(at, "http.post-stream.priming-event",
                     slice_trim(event->data).len ? GRADE_NOTE : GRADE_HELD, NULL,
                     "a resumable stream does not open with an event that has an id and no data");
    }
    if (event->id.len) {
        judge_event_id(at, event);
    }
}

static bool is_on_legacy_stream(const sight *at) {
    const exchange *carrier = at->received->carrier;
    return carrier && carrier->streamed && !carrier->resumed &&
           at->session->channel == CHANNEL_HTTP && at->session->revision != REVISION_MODERN;
}

// Progress and requests are each sent once, so a second stream with the same bytes has a copy.
bool monitor_http_is_copy(const sight *at) {
    const message *m = at->received;
    bool progress = text_is(m->method, "notifications/progress") && at->about;
    if (!is_on_legacy_stream(at) || m->in_array ||
        (!progress && (m->kind != MESSAGE_REQUEST || !at->session->id))) {
        return false;
    }
    bool known = !is_new_pair(at->session, "message", m->bytes, progress ? at->about->id_hash : 0);
    bool new_here = is_new_pair(at->session, "carried", m->bytes, (uintptr_t)m->carrier);
    // Two POST streams may each hold a request of their own under one id.
    bool on_get = m->carrier->kind == SENT_BARE;
    bool was_on_get = on_get ? !session_first_sight(at->session, "on GET", m->bytes)
                             : session_has_seen(at->session, "on GET", m->bytes);
    return !SIGHT_CHECK(at, "http.streams.no-broadcast",
                        !(known && new_here && (progress || on_get || was_on_get)), NULL,
                        "the same %.80s comes on two streams", m->method ? m->method : "request");
}

static bool is_stray_change(const message *m) {
    slice asked = slice_of(m->carrier->method);
    return change_announced_by(m->method) < CHANGE_KINDS &&
           (slice_ends(asked, "/list") || slice_is(asked, "ping"));
}

static void judge_legacy_stream(const sight *at) {
    const message *m = at->received;
    const exchange *carrier = m->carrier;
    bool for_request =
        at->about && !at->about->invalid && !carrier->invalid && at->about->kind == SENT_REQUEST;
    if (carrier->kind != SENT_BARE) {
        SIGHT_CHECK(at, "http.post-stream.related",
                    (!for_request || at->about == carrier) && !is_stray_change(m), NULL,
                    "the stream of %.80s carries a message that does not concern it",
                    carrier->method ? carrier->method : "a POST");
    } else if (SIGHT_CHECK(at, "http.get.no-responses", m->kind != MESSAGE_RESPONSE, NULL,
                           "a response comes on a GET stream that resumes nothing")) {
        SIGHT_CHECK(at, "http.get.unrelated-only", !for_request, NULL,
                    "progress for a running request comes on the GET stream");
    }
}

static void judge_carriage(const sight *at) {
    const message *m = at->received;
    const exchange *carrier = m->carrier;
    bool answers = m->kind == MESSAGE_RESPONSE && at->about == carrier;
    if (m->kind == MESSAGE_RESPONSE && at->about) {
        const exchange *usual = at->session->stream ? at->session->stream : at->about;
        at->about->seen.answered_aside |= carrier != usual;
    }
    if (at->session->channel == CHANNEL_SSE) {
        if (answers && exchange_has_2xx(carrier) && carrier->kind == SENT_REQUEST &&
            !carrier->invalid) {
            sight_report(at, "sse.message-events", GRADE_BROKEN, NULL,
                         "a response comes in the body of the POST, not on the event stream");
        }
        return;
    }
    if (answers && carrier->kind == SENT_REQUEST && json_get(m->value, "result") &&
        !cJSON_IsObject(json_get(m->value, "error"))) {
        SIGHT_CHECK(at, "http.response.result-status", carrier->status == 200, NULL,
                    "a result comes with status %d", carrier->status);
    }
    if (answers && carrier->kind == SENT_REQUEST && is_modern(carrier) &&
        !exchange_has_2xx(carrier) && !is_http_refusal(carrier)) {
        judge_content_type(at);
    }
    if (is_served_request(carrier) && has_known_type(carrier) && !exchange_listens(carrier) &&
        (carrier->mislabelled || !carrier->streamed)) {
        SIGHT_CHECK(at,
                    carrier->mislabelled && !carrier->streamed ? "http.stream.framing"
                                                               : "http.response.json-body",
                    !carrier->mislabelled && answers && !m->in_array, NULL, "%s",
                    !carrier->mislabelled
                        ? "an application/json answer is not the one response to its request"
                    : carrier->streamed ? "an application/json answer holds an event stream"
                                        : "an event stream holds bare JSON, without a data field");
    }
}

void monitor_http_message(const sight *at) {
    if (at->received->carrier) {
        judge_carriage(at);
    }
    if (is_on_legacy_stream(at)) {
        judge_legacy_stream(at);
    }
}

// Other refusals speak of the credentials, the session or the load.
static void judge_initialized(const sight *at) {
    const exchange *x = at->about;
    if (x->status < 300 || x->status == 400 || x->status == 405 || x->status == 500) {
        SIGHT_CHECK(at, "advice.http.initialized-refused", x->status < 300, NULL,
                    "notifications/initialized gets status %d", x->status);
    }
}

static void judge_one_way_status(const sight *at) {
    const exchange *x = at->about;
    const char *what = x->kind == SENT_REPLY   ? "a response"
                       : x->kind == SENT_BATCH ? "a batch of notifications"
                                               : x->method;
    if (text_is(x->method, "notifications/initialized") && x->as_user && at->session->negotiated) {
        judge_initialized(at);
    }
    if (x->status >= 400) {
        sight_pass(at, "http.notification.refused");
    } else if (exchange_has_2xx(x) &&
               SIGHT_CHECK(at, "http.notification.refused", !slice_contains(x->body, "\"error\""),
                           NULL, "%.80s is refused with an error, but with status %d", what,
                           x->status) &&
               x->answers == 0) {
        SIGHT_CHECK(at, "http.notification.202", x->status == 202 && x->body.len == 0, NULL,
                    "%.80s gets status %d and %s, not 202 and no body", what, x->status,
                    x->body.len ? "a body" : "no body");
    }
}

static void judge_missing_response(const sight *at) {
    exchange *x = at->about;
    revision in = at->session->revision;
    if (x->sse.stray_lines) {
        sight_report(at, "http.stream.framing", GRADE_BROKEN, NULL,
                     "JSON stands in the stream without a data field");
    } else if (x->streamed && in != REVISION_MODERN) {
        x->seen.cut_short = true; // judged once it is known that the session lives
        x->seen.lacked_retry |= x->retry_ms < 0;
        if (x->last_event_id) {
            return; // it is resumed
        }
    } else if (has_known_type(x) || x->status == 202 || x->status == 204) {
        sight_report(at,
                     x->streamed || x->status != 200 ? "jsonrpc.response.sent"
                                                     : "http.response.json-body",
                     GRADE_BROKEN, NULL, "%.80s gets status %d and %s without a response",
                     x->method, x->status, x->streamed ? "a stream that ends" : "a body");
    }
    x->seen.garbled = true;
}

void monitor_http_cut_short(const sight *at) {
    const exchange *x = at->about;
    if (!x->last_event_id) {
        sight_report(at, "http.post-stream.has-response", GRADE_BROKEN, NULL,
                     "the stream of %.80s ends without its response and cannot be resumed",
                     x->method);
        return;
    }
    sight_report(at, "http.post-stream.no-early-close", GRADE_BROKEN, NULL,
                 "the stream of %.80s is closed before its response", x->method);
    SIGHT_CHECK(at, "http.stream.retry-before-close", !x->seen.lacked_retry, NULL,
                "the stream of %.80s is closed before its response, with no retry field",
                x->method);
    if (x->status >= 400 && !x->answers) {
        sight_report(
            at, "http.post-stream.has-response", GRADE_BROKEN, NULL,
            "the stream of %.80s ends without its response, and resuming it gets status %d",
            x->method, x->status);
    }
}

void monitor_http_end(const sight *at) {
    const exchange *x = at->about;
    if (at->session->channel != CHANNEL_HTTP || x->stream == STREAM_CLOSED) {
        return;
    }
    if (x->kind != SENT_BARE && !exchange_answers_due(x) && x->stream == STREAM_COMPLETE &&
        !x->invalid) {
        judge_one_way_status(at);
    }
    at->about->seen.cut_short |= x->resumed && x->kind == SENT_REQUEST && x->status >= 400;
    if (!is_served_request(x) || x->cancelled || x->stream == STREAM_BROKEN) {
        return;
    }
    if (x->answers && x->streamed && !x->resumed) {
        sight_pass(at, "http.post-stream.has-response");
        sight_pass(at, "http.post-stream.no-early-close");
        SIGHT_CHECK(at, "http.stream.ends-after-response", x->stream == STREAM_COMPLETE, NULL,
                    "the stream of %.80s stays open after its response", x->method);
    } else if (x->seen.acknowledged && !x->answers) {
        SIGHT_CHECK(
            at, "subscriptions.close.result", x->seen.closed || !x->streamed, NULL,
            "a subscription's stream ends with neither a result nor notifications/cancelled");
    } else if (!x->answers && !x->seen.garbled) {
        judge_missing_response(at);
    }
}
