// HTTP responses to messages.
#include "client/inbound.h"
#include "client/mirroring.h"
#include "client/pacing.h"
#include "client/repeats.h"
#include "codec/media_type.h"
#include "transport/url.h"

constexpr int BODY_KEPT = 2048;
constexpr int DOCUMENT_KEPT = 1 << 20;

void inbound_head(void *context, int status, slice head) {
    exchange *x = context;
    session *s = x->session;
    pacing_release(x);
    x->status = status;
    x->head_at = client_now(s->client);
    transcript_add(s, x, ENTRY_RECEIVED, slice_trim(head));
    x->response_headers = headers_parse(x->memory, head);
    pacing_learn(x, head);
    x->streamed = media_type_is(slice_of(exchange_header(x, "Content-Type")), "text/event-stream");
    x->resumed |= x->kind == SENT_BARE && headers_get(&x->headers, "Last-Event-ID");
    const char *id = exchange_header(x, HEADER_SESSION);
    if (id && exchange_has_2xx(x) && x == s->opening && s->revision != REVISION_MODERN) {
        s->id = arena_text(s->memory, slice_of(id));
    }
    if (status == 401 && x->kind == SENT_REQUEST && !x->invalid && !x->own_headers &&
        !s->challenged) {
        s->challenged = json_copy(s->memory, x->sent);
    }
    if (s->client->watcher.head && !x->document) {
        s->client->watcher.head(s->client->watcher.context, x);
    }
}

static void deliver(exchange *x, slice bytes, unsigned framing) {
    message parsed = {.session = x->session,
                      .carrier = x,
                      .bytes = bytes,
                      .framing = framing,
                      .memory = arena_new()};
    parsed.document = json_parse(parsed.memory, bytes);
    // An error status may come with any body.
    const cJSON *value = parsed.document.value;
    bool answers = x->id && json_equal(json_get(value, "id"), x->id) &&
                   cJSON_IsObject(json_get(value, "error"));
    if (!exchange_has_2xx(x) && !json_get(value, "jsonrpc") && !answers) {
        transcript_add(x->session, x, ENTRY_RECEIVED, bytes);
        arena_free(parsed.memory);
        return;
    }
    route_message(&parsed);
}

static void take_endpoint(exchange *x, slice data) {
    session *s = x->session;
    slice text = slice_trim(data);
    bool is_reference = text.len && !slice_starts(text, "{") && !slice_starts(text, "\"");
    const char *url =
        is_reference ? url_resolve(s->memory, x->url, arena_text(s->memory, text)) : NULL;
    transcript_add(
        s, x, ENTRY_RECEIVED,
        slice_of(arena_format(s->memory, "event: endpoint\ndata: %.*s", SLICE_ARG(data))));
    if (url && url_same_origin(url, x->url)) {
        s->post_url = url;
    } else {
        s->foreign_endpoint = url != NULL;
        s->failure = url ? "its endpoint event names another origin, which is not contacted"
                         : "its endpoint event holds no URI";
    }
}

// What we asked to have replayed was judged when it first came.
static void keep_replayed(exchange *x, slice data) {
    constexpr int MOST_KEPT = 64;
    constexpr int LARGEST_KEPT = 64 << 10;
    const cJSON *value = x->notifications.count < MOST_KEPT && data.len <= LARGEST_KEPT
                             ? json_read(x->memory, data)
                             : NULL;
    transcript_add(x->session, x, ENTRY_RECEIVED, data);
    if (value) {
        LIST_ADD(x->memory, x->notifications, value);
    }
}

static void take_event(exchange *x, const sse_event *event, unsigned framing) {
    constexpr int LONGEST_URL = 8192;
    constexpr int LONGEST_ID = 1024;
    constexpr int IDS_KEPT = 10000;
    session *s = x->session;
    if (s->client->watcher.event) {
        s->client->watcher.event(s->client->watcher.context, x, event);
    }
    x->events++;
    if (event->id.len && event->id.len < LONGEST_ID && x->events < IDS_KEPT) {
        x->last_event_id = arena_text(x->memory, event->id);
        session_first_sight(s, SEEN_RESUMABLE, (slice){0});
    }
    x->retry_ms = event->retry >= 0 ? event->retry : x->retry_ms;
    bool named = event->type.len && !slice_is(event->type, "message");
    if (x == s->stream && slice_is(event->type, "endpoint") && !s->post_url && !s->failure) {
        take_endpoint(x, slice_part(event->data, 0, LONGEST_URL));
    } else if (x == s->stream && !s->post_url && !slice_contains(event->data, "\"jsonrpc\"")) {
        transcript_add(s, x, ENTRY_RECEIVED, event->data); // it stands where the endpoint belongs
    } else if (x->resumed && x->kind == SENT_BARE) {
        keep_replayed(x, event->data);
    } else if (slice_trim(event->data).len &&
               (!named || slice_contains(event->data, "\"jsonrpc\""))) {
        deliver(x, event->data, framing);
    }
}

static void on_event(void *context, const sse_event *event) {
    exchange *x = context;
    if (!loop_halted(x->session->client->events)) { // a flood may have queued many megabytes
        take_event(x, event, 0);
    }
}

static void on_unterminated_event(void *context, const sse_event *event) {
    exchange *x = context;
    x->session->client->unterminated = true;
    take_event(x, event, FRAMING_UNTERMINATED);
}

void inbound_flush_events(exchange *x) {
    if (x->streamed && slice_ends(slice_trim(buffer_slice(&x->sse.text)), "}")) {
        arena *memory = arena_new();
        slice held = buffer_slice(&x->sse.text);
        bool whole = json_parse(memory, slice_from(held, slice_find(held, slice_of("{")))).value;
        arena_free(memory);
        if (whole) {
            sse_flush(&x->sse, on_unterminated_event, x);
        }
    }
}

static bool looks_like_the_other(const exchange *x, slice start) {
    return x->streamed ? slice_starts(start, "{")
                       : slice_starts(start, "data:") || slice_starts(start, "event:") ||
                             slice_starts(start, "id:");
}

static void keep_start(exchange *x, slice bytes) {
    if (x->body.len < BODY_KEPT) {
        buffer start = {0};
        buffer_add(&start, x->body);
        buffer_add(&start, slice_part(bytes, 0, BODY_KEPT - x->body.len));
        x->body = buffer_finish(&start, x->memory);
    }
}

size_t inbound_body(void *context, slice bytes) {
    exchange *x = context;
    x->session->heard_at = client_now(x->session->client);
    if (!x->body.len && x->kind == SENT_REQUEST && exchange_has_2xx(x) &&
        looks_like_the_other(x, bytes)) {
        x->streamed = !x->streamed;
        x->mislabelled = true;
    }
    keep_start(x, bytes);
    if (!x->streamed) {
        buffer_add(&x->partial, bytes);
        return x->partial.len;
    }
    sse_feed(&x->sse, bytes, on_event, x);
    if (x->session->client->unterminated) {
        inbound_flush_events(x);
    }
    if (x->kind == SENT_REPLY && x->events) {
        exchange_disconnect(x); // nobody waits for this stream, so nobody else would end it
    }
    return sse_held(&x->sse);
}

void inbound_drop_response(exchange *x) {
    pacing_release(x);
    x->transfer = NULL;
    buffer_free(&x->partial);
    sse_free(&x->sse);
    x->sse = (sse_parser){.comments = x->sse.comments, .stray_lines = x->sse.stray_lines};
}

void inbound_close(exchange *x, stream_state how) {
    if (x->stream != STREAM_OPEN || !x->http_method || !x->transmitted) {
        return;
    }
    if (x->transfer) {
        http_abort(x->transfer);
    }
    inbound_drop_response(x);
    x->stream = how;
    const observer *watcher = &x->session->client->watcher;
    if (watcher->stream_end && !x->document) {
        watcher->stream_end(watcher->context, x);
    }
}

void inbound_close_lingering(session *s, double time) {
    for (size_t i = 0; i < s->exchange_count; i++) {
        exchange *x = s->exchanges[i];
        if (x->transfer && x->outcome == OUTCOME_ANSWERED && x->answered_at <= time) {
            inbound_close(x, STREAM_LINGERED);
        }
    }
}

static void take_body(exchange *x) {
    slice body = buffer_slice(&x->partial);
    x->body = arena_copy(x->memory, slice_part(body, 0, x->document ? DOCUMENT_KEPT : BODY_KEPT));
    bool owes_message = x->session->channel == CHANNEL_HTTP && exchange_answers_due(x);
    if (!x->document && body.len && (owes_message || slice_contains(body, "\"jsonrpc\""))) {
        deliver(x, body, 0);
    } else if (body.len) {
        transcript_add(x->session, x, ENTRY_RECEIVED, body);
    }
}

void inbound_end(void *context, http_end how, const char *cause) {
    exchange *x = context;
    session *s = x->session;
    pacing_release(x);
    x->transfer = NULL;
    if (how != HTTP_COMPLETE && loop_halted(s->client->events)) {
        exchange_disconnect(x); // a limit of ours may have ended it
        return;
    }
    if (repeats_send_again(x, how)) {
        return;
    }
    if (how == HTTP_COMPLETE && x->streamed) {
        inbound_flush_events(x);
    } else if (how == HTTP_COMPLETE) {
        take_body(x);
    } else {
        transcript_add(s, x, ENTRY_EVENT, slice_of(cause));
    }
    x->unreachable = how == HTTP_UNREACHABLE;
    inbound_close(x, how == HTTP_COMPLETE ? STREAM_COMPLETE : STREAM_BROKEN);
    if (x == s->stream) {
        route_channel_end(s, how == HTTP_COMPLETE ? "the event stream ended" : cause);
    } else if (repeats_may_resume(x)) {
        repeats_resume(x);
    } else if (how != HTTP_COMPLETE) {
        exchange_settle(x, OUTCOME_DROPPED, cause);
    } else if (s->channel != CHANNEL_SSE || !exchange_has_2xx(x) || !exchange_answers_due(x)) {
        exchange_settle(x,
                        x->answers        ? OUTCOME_ANSWERED
                        : x->seen.garbled ? OUTCOME_GARBLED
                                          : OUTCOME_ENDED,
                        NULL);
    }
}
