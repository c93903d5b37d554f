// The send path.
#include "client/gate.h"
#include "client/inbound.h"
#include "client/mirroring.h"
#include "client/pacing.h"
#include "client/throttle.h"
#include "transport/url.h"

static sent_kind kind_of(const exchange *x, const json_document *document) {
    bool one_line = x->session->channel != CHANNEL_STDIO ||
                    slice_find(x->bytes, slice_of("\n")) >= x->bytes.len - 1;
    if (document->flaws || !one_line) {
        return SENT_MALFORMED;
    }
    if (cJSON_IsArray(x->sent)) {
        return json_first(x->sent) ? SENT_BATCH : SENT_MALFORMED;
    }
    bool replies = json_get(x->sent, "result") || json_get(x->sent, "error");
    if (!text_is(json_get_text(x->sent, "jsonrpc"), "2.0") || replies == (x->method != NULL) ||
        (x->params && !cJSON_IsObject(x->params)) ||
        (x->id && !replies && !request_id_is_legal(x->id))) {
        return SENT_MALFORMED;
    }
    return replies ? SENT_REPLY : x->id ? SENT_REQUEST : SENT_NOTIFICATION;
}

// What was sent is read back from the bytes, so no caller can misstate it.
static json_document read_back(exchange *x, const request *r) {
    if (!r->raw.data && !r->body) {
        x->kind = SENT_BARE;
        return (json_document){0};
    }
    x->bytes =
        r->raw.data ? arena_copy(x->memory, r->raw) : slice_of(json_print(x->memory, r->body));
    json_document document = json_parse(x->memory, x->bytes);
    x->sent = document.value;
    x->id = json_get(x->sent, "id");
    x->id_hash = json_hash(x->id);
    x->method = json_get_text(x->sent, "method");
    x->params = json_get(x->sent, "params");
    x->meta = json_get(x->params, "_meta");
    x->kind = kind_of(x, &document);
    return document;
}

static void override_headers(exchange *x, const header_list *changes) {
    for (size_t i = 0; i < changes->count; i++) {
        headers_remove(&x->headers, changes->items[i].name);
    }
    for (size_t i = 0; i < changes->count; i++) {
        const header *field = &changes->items[i];
        if (field->value) {
            LIST_ADD(x->memory, x->headers,
                     (header){arena_text(x->memory, slice_of(field->name)),
                              arena_text(x->memory, slice_of(field->value))});
        }
    }
}

// False when the request would leave the origin that the user named.
static bool address(exchange *x, const request *r) {
    session *s = x->session;
    const char *home = s->url ? s->url : s->client->url;
    x->http_method = arena_text(x->memory, slice_of(r->http_method ? r->http_method : "POST"));
    x->url = r->url                                ? arena_text(x->memory, slice_of(r->url))
             : s->post_url && x->kind != SENT_BARE ? s->post_url
                                                   : home;
    x->headers = mirroring_headers(x);
    if (!r->anonymous) {
        override_headers(x, &s->client->target->headers);
    }
    override_headers(x, &r->headers);
    if (x->kind == SENT_REQUEST && s->revision == REVISION_MODERN) {
        x->agreement = mirroring_agreement(x);
    }
    return !r->url || url_same_origin(r->url, home) || (r->document && r->anonymous);
}

static bool is_off_era(const exchange *x) {
    const session *s = x->session;
    const char *version = json_get_text(x->meta, META_VERSION);
    if (s->revision != REVISION_MODERN) {
        const char *named = headers_get(&x->headers, HEADER_VERSION);
        return version || (named && !text_is(named, revision_name(s->revision)));
    }
    if (s->channel == CHANNEL_STDIO && (x->kind == SENT_NOTIFICATION || x->kind == SENT_REPLY)) {
        return false;
    }
    return !version || revision_parse(slice_of(version)) < REVISION_MODERN ||
           text_is(x->method, "initialize") || x->kind != SENT_REQUEST ||
           (s->channel == CHANNEL_HTTP &&
            !slice_is(header_trim(slice_of(headers_get(&x->headers, HEADER_VERSION))), version));
}

static void transcribe_head(exchange *x, const http_request *sent) {
    buffer head = {0};
    buffer_text(&head, sent->method);
    buffer_byte(&head, ' ');
    buffer_text(&head, sent->url);
    for (size_t i = 0; i < sent->headers.count; i++) {
        buffer_byte(&head, '\n');
        buffer_text(&head, sent->headers.items[i].name);
        buffer_text(&head, ": ");
        buffer_text(&head, sent->headers.items[i].value);
    }
    transcript_add(x->session, x, ENTRY_SENT, buffer_slice(&head));
    buffer_free(&head);
}

void outbound_http(exchange *x, bool new_connection) {
    client *owner = x->session->client;
    http_request sent = {x->http_method, x->url, x->headers, x->bytes, new_connection, false};
    if (x->resumed && x->kind != SENT_BARE) {
        exchange as_get = {.session = x->session, .memory = x->memory, .kind = SENT_BARE};
        as_get.headers = mirroring_headers(&as_get);
        override_headers(&as_get, &owner->target->headers);
        LIST_ADD(x->memory, as_get.headers, (header){"Last-Event-ID", x->last_event_id});
        sent = (http_request){.method = "GET", .url = x->url, .headers = as_get.headers};
    }
    sent.close_after = !owner->heard_head || owner->maybe_serial ||
                       text_is(headers_get(&sent.headers, "Connection"), "close");
    transcribe_head(x, &sent);
    if (sent.body.data) {
        transcript_add(x->session, x, ENTRY_SENT, sent.body);
    }
    x->status = 0;
    x->stream = STREAM_OPEN;
    if (owner->http) {
        x->transfer = http_start(owner->http, &sent,
                                 (http_listener){inbound_head, inbound_body, inbound_end, x});
        pacing_started(x);
    }
}

void outbound_http_again(exchange *x) {
    x->repeat_at = 0;
    x->repeats++;
    outbound_http(x, x->status == 0);
}

static void write_in_pieces(session *s, slice bytes, size_t pieces) {
    client *owner = s->client;
    double deadline = client_now(owner) + owner->target->timeout;
    s->writing = true;
    for (; pieces > 1; pieces--) {
        size_t len = bytes.len / pieces;
        // Cut inside a character where there is one.
        for (size_t i = len; i < len + len / 2; i++) {
            if ((unsigned char)bytes.data[i] >> 6U == 2) {
                len = i;
                break;
            }
        }
        process_write(s->process, slice_part(bytes, 0, len));
        bytes = slice_from(bytes, len);
        process_await_read(s->process, deadline);
    }
    process_write(s->process, bytes);
    s->writing = false;
}

void session_flush(session *s) {
    if (s->process && s->held.len && !s->writing) {
        process_write(s->process, buffer_slice(&s->held));
        buffer_clear(&s->held);
    }
}

static void write_line(session *s, exchange *x) {
    transcript_add(s, x, ENTRY_SENT, x->bytes);
    buffer_add(&s->held, x->bytes);
    buffer_text(&s->held, slice_ends(x->bytes, "\n") ? "" : "\n");
    if (x->held || s->writing || !s->process) {
        return;
    }
    if (x->pieces > 1) {
        write_in_pieces(s, buffer_finish(&s->held, x->memory), x->pieces);
    }
    session_flush(s);
}

static bool expects_nothing(const exchange *x) {
    return x->session->channel == CHANNEL_STDIO && exchange_answers_due(x) == 0;
}

static void transmit(session *s, exchange *x, const request *r) {
    s->client->requests++;
    s->initialized |= text_is(x->method, "notifications/initialized");
    s->deleted |= text_is(x->http_method, "DELETE");
    s->subscribed |= text_is(x->method, "resources/subscribe");
    if (session_is_shared(s)) {
        s->disturbed |= x->invalid || x->pieces > 1;
        s->off_era |=
            x->off_era && x->kind == SENT_REQUEST && (s->negotiated || !s->client_capabilities);
    }
    if (s->channel == CHANNEL_STDIO) {
        write_line(s, x);
    } else {
        outbound_http(x, r->new_connection || s->new_connections);
    }
    x->transmitted = true;
    if (expects_nothing(x)) {
        exchange_settle(x, OUTCOME_ENDED, NULL);
    }
}

// The request that a cancellation names is no longer owed an answer.
static void note_cancellation(session *s, const exchange *notice) {
    const cJSON *id = json_get(notice->params, "requestId");
    for (size_t i = 0; id && i < s->exchange_count; i++) {
        exchange *named = s->exchanges[i];
        if (named->outcome == OUTCOME_OPEN && json_equal(named->id, id)) {
            named->cancelled = true;
            named->cancelled_at = notice->sent_at;
            exchange_settle(named, OUTCOME_ABANDONED, NULL);
        }
    }
}

// A dual-era process takes its era from how the client opens, and server/discover may leave that
// open. So a modern request goes before anything that could be taken for legacy.
static void choose_era_before(const exchange *x) {
    session *s = x->session;
    bool modern = x->kind == SENT_REQUEST && !x->invalid &&
                  text_is(json_get_text(x->meta, META_VERSION), revision_name(REVISION_MODERN)) &&
                  cJSON_IsObject(json_get(x->meta, META_CAPABILITIES));
    if (s->era_chosen || !s->process || s->revision != REVISION_MODERN || x->kind == SENT_REPLY) {
        return;
    }
    if (modern) {
        s->era_chosen = !text_is(x->method, "server/discover");
    } else if (s->opening && s->survey) {
        const char *list = survey_shortest_list(s->survey, NULL);
        exchange_release(session_call(s, list ? list : list_kinds[LIST_TOOLS].method, NULL));
    }
}

exchange *session_send(session *s, const request *r) {
    client *owner = s->client;
    arena *memory = arena_new();
    exchange *x = ARENA_NEW(memory, exchange);
    *x = (exchange){.session = s,
                    .memory = memory,
                    .own_headers = r->headers.count > 0,
                    .as_user = !r->headers.count && !r->anonymous && !r->url,
                    .held = r->held,
                    .pieces = r->pieces,
                    .answer_style = r->answer_style,
                    .document = r->document,
                    .retry_ms = -1};
    json_document document = read_back(x, r);
    bool at_home = s->channel == CHANNEL_STDIO ? x->kind != SENT_BARE : address(x, r);
    x->invalid = r->invalid || x->kind == SENT_MALFORMED ||
                 (x->kind == SENT_BATCH && s->revision != REVISION_2025_03_26);
    x->off_era = is_off_era(x) || s->off_era;
    choose_era_before(x);
    if (x->kind == SENT_REQUEST) {
        throttle_await_turn(owner);
    }
    if (s->channel != CHANNEL_STDIO && x->kind != SENT_REPLY) {
        pacing_await_turn(owner);
        inbound_close_lingering(s, client_now(owner) - LINGER_SECONDS);
    }
    if ((owner->one_per_read || s->one_per_read) && s->process && x->kind != SENT_REPLY &&
        !s->held.len) {
        process_await_read(s->process, client_now(owner) + owner->target->timeout);
    }
    roster_add(s, x);
    x->sent_at = x->clock_start = client_now(owner);
    if (!at_home || !gate_admits(s->survey, x, &document)) {
        exchange_settle(x, OUTCOME_BLOCKED,
                        at_home ? "it could run a tool that may not run; allow it with --call"
                                : "it does not go to the target");
    } else if (loop_halted(owner->events) && !text_is(x->http_method, "DELETE")) {
        exchange_settle(x, OUTCOME_ABANDONED, NULL);
    } else if (s->ended) {
        exchange_settle(x, OUTCOME_DROPPED, s->failure);
    } else {
        if (text_is(x->method, "notifications/cancelled")) {
            note_cancellation(s, x);
        }
        transmit(s, x, r);
    }
    return x;
}
