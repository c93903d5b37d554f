#include "client/expiry.h"
#include "client/inbound.h"
#include "client/survey.h"

constexpr int LOG_LINES = 24;
constexpr int LOG_LINE_BYTES = 8192;
constexpr int DESCRIBED_BYTES = 120;
// After this long, a whole message that lacks its terminator is taken as it is, and an answer
// that may have come garbled is no longer waited for.
constexpr double stall_seconds = 1;

void transcript_add(session *s, exchange *x, entry_direction direction, slice bytes) {
    transcript_entry entry = {direction, client_now(s->client), bytes, bytes.len};
    if (s->client->watcher.entry) {
        s->client->watcher.entry(s->client->watcher.context, s, &entry);
    }
    if (x) {
        // A full log keeps its start and its latest line.
        if (x->log.count < LOG_LINES) {
            entry.bytes = arena_copy(x->memory, slice_part(bytes, 0, LOG_LINE_BYTES));
            LIST_ADD(x->memory, x->log, entry);
        } else {
            buffer_clear(&x->latest);
            buffer_add(&x->latest, slice_part(bytes, 0, LOG_LINE_BYTES));
            entry.bytes = buffer_slice(&x->latest);
            x->log.items[LOG_LINES - 1] = entry;
        }
    }
}

void exchange_settle(exchange *x, outcome how, const char *cause) {
    if (x->outcome == OUTCOME_OPEN) {
        x->outcome = how;
        x->cause = cause ? arena_text(x->memory, slice_of(cause)) : NULL;
    }
}

typedef struct {
    exchange *x;
    loop_condition *ready;
} wish;

static bool is_met(const wish *wanted) {
    return wanted->x->outcome != OUTCOME_OPEN || (wanted->ready && wanted->ready(wanted->x));
}

static bool needs_attention(void *context) {
    const wish *wanted = context;
    return is_met(wanted) || wanted->x->repeat_at > 0;
}

// The server may be waiting for a reply that it has put off, or have given each connection a thread
// and have none left for a new one.
static void unblock_http(const session *s) {
    for (size_t i = 0; i < s->exchange_count; i++) {
        exchange *reply = s->exchanges[i];
        if (reply->kind == SENT_REPLY && reply->repeat_at > 0 &&
            reply->repeat_at <= client_now(s->client) && !s->stopping) {
            outbound_http_again(reply);
        }
    }
    for (size_t i = 0; i < s->exchange_count; i++) {
        if (s->exchanges[i]->transfer && !s->exchanges[i]->status &&
            s->exchanges[i]->sent_at <= client_now(s->client) - stall_seconds / 2) {
            http_end_idle_connections(s->client->http);
            return;
        }
    }
}

static void look_after_stall(exchange *x) {
    session *s = x->session;
    double long_ago = client_now(s->client) - stall_seconds;
    unblock_http(s);
    if (s->expired && x->kind == SENT_REQUEST) {
        exchange_expire(x); // it may be waiting for a reply that we can no longer deliver
    }
    if (s->heard_at <= long_ago) {
        s->channel == CHANNEL_STDIO ? inbound_flush_stdout(s)
                                    : inbound_flush_events(s->stream ? s->stream : x);
    }
    bool garbled = session_is_shared(s) || x->seen.garbled;
    if (garbled && s->garbled_at >= x->sent_at && s->garbled_at <= long_ago && s->startup > 0 &&
        !x->seen.acknowledged && x->kind != SENT_BARE) {
        exchange_settle(x, OUTCOME_GARBLED, NULL);
    }
}

// `clock` may move while we wait.
static bool wait_from(wish wanted, const double *clock, double seconds) {
    exchange *x = wanted.x;
    loop *events = x->session->client->events;
    while (!is_met(&wanted) && !loop_halted(events)) {
        double deadline = *clock + seconds;
        if (x->repeat_at > 0 && x->repeat_at < deadline) {
            loop_wait(events, NULL, NULL, x->repeat_at);
            outbound_http_again(x);
            continue;
        }
        double wake = fmin(deadline, loop_now(events) + stall_seconds / 2);
        if (!loop_wait(events, x->repeat_at > 0 ? NULL : needs_attention, &wanted, wake)) {
            look_after_stall(x);
            if (wake >= *clock + seconds) {
                break;
            }
        }
    }
    return is_met(&wanted);
}

bool exchange_watch(exchange *x, loop_condition *ready, double seconds) {
    double start = client_now(x->session->client);
    return wait_from((wish){x, ready}, &start, seconds);
}

void exchange_expire(exchange *x) {
    client *owner = x->session->client;
    if (x->outcome == OUTCOME_OPEN) {
        bool garbled = x->seen.garbled ||
                       (session_is_shared(x->session) && x->session->garbled_at >= x->sent_at);
        x->waited = client_now(owner) - x->clock_start;
        x->outcome = loop_halted(owner->events) ? OUTCOME_ABANDONED
                     : garbled                  ? OUTCOME_GARBLED
                                                : OUTCOME_SILENT;
    }
}

static void count_time_out(const exchange *x, double allowed) {
    client *owner = x->session->client;
    double now = client_now(owner);
    owner->time_outs.count += fmin((now - owner->time_outs.last_at) / allowed, 1);
    owner->time_outs.last_at = now;
    if (owner->time_outs.most && round(owner->time_outs.count) >= owner->time_outs.most) {
        loop_halt(owner->events,
                  "the server left requests unanswered %d times, last %.80s; if it is only slow, "
                  "raise --timeout",
                  owner->time_outs.most, x->method ? x->method : "an HTTP request");
    }
}

exchange *exchange_wait(exchange *x) {
    session *s = x->session;
    const target *to = s->client->target;
    bool starting = s->process && s->startup == 0;
    double allowed = s->timeout > 0 ? s->timeout : starting ? to->start_timeout : to->timeout;
    bool in_time = wait_from((wish){x, NULL}, &x->clock_start, allowed);
    exchange_expire(x);
    if (!in_time || (x->outcome == OUTCOME_GARBLED && !x->answers && session_is_shared(s))) {
        count_time_out(x, allowed);
    }
    const observer *watcher = &s->client->watcher;
    if (x->seen.cut_short && watcher->cut_short && !expiry_explains(x)) {
        watcher->cut_short(watcher->context, x);
    }
    if (x->outcome == OUTCOME_DROPPED && s->process && !s->client->outlives_stdout) {
        // Its exit status follows at once.
        s->client->outlives_stdout = !loop_wait(s->client->events, process_exited, s->process,
                                                s->ended_at + stall_seconds / 2);
    }
    return x;
}

bool exchange_settled(void *x) {
    return ((const exchange *)x)->outcome != OUTCOME_OPEN;
}

bool exchange_has_head(void *x) {
    const exchange *waiting = x;
    return waiting->status != 0 && waiting->streamed && waiting->transfer;
}

bool exchange_has_notification(void *x) {
    return ((const exchange *)x)->notifications.count > 0;
}

size_t exchange_count(const exchange *x, const char *method) {
    size_t count = 0;
    for (size_t i = 0; i < x->notifications.count; i++) {
        count += text_is(json_get_text(x->notifications.items[i], "method"), method);
    }
    return count;
}

void exchange_disconnect(exchange *x) {
    if (x->transfer && x->outcome == OUTCOME_OPEN) {
        transcript_add(x->session, x, ENTRY_EVENT, slice_of("we closed the connection"));
    }
    x->repeat_at = 0;
    exchange_settle(x, OUTCOME_ABANDONED, NULL);
    inbound_close(x, STREAM_CLOSED);
}

void exchange_cancel(exchange *x) {
    session *s = x->session;
    x->cancelled = true;
    x->cancelled_at = client_now(s->client);
    if (s->channel == CHANNEL_HTTP && s->revision == REVISION_MODERN) {
        exchange_disconnect(x);
    } else if (x->id && x->transmitted && !s->ended) {
        request notice = request_notification(x->memory, "notifications/cancelled",
                                              json_build(x->memory, "{'requestId':%j}", x->id));
        exchange *sent = session_send(s, &notice);
        if (sent->bytes.len) {
            LIST_ADD(x->memory, x->log,
                     (transcript_entry){ENTRY_SENT, sent->sent_at,
                                        arena_copy(x->memory, sent->bytes), sent->bytes.len});
        }
        exchange_release(sent->http_method ? exchange_wait(sent) : sent);
    }
}

static void free_messages(exchange *x) {
    for (size_t i = 0; i < x->kept.count; i++) {
        x->session->client->kept_bytes -= arena_size(x->kept.items[i]);
        arena_free(x->kept.items[i]);
    }
    x->kept.count = x->notifications.count = 0;
    x->response = x->result = x->error = NULL;
}

void exchange_release(exchange *x) {
    x->released = true;
    if (x->outcome != OUTCOME_ANSWERED && x->http_method) {
        exchange_disconnect(x);
    }
    free_messages(x);
}

void exchange_free(exchange *x) {
    if (x->transfer) {
        http_abort(x->transfer);
    }
    free_messages(x);
    buffer_free(&x->partial);
    buffer_free(&x->latest);
    sse_free(&x->sse);
    arena_free(x->memory);
}

bool exchange_needs_input(const exchange *x) {
    return text_is(json_get_text(x->result, "resultType"), "input_required");
}

bool result_is_tool_error(const cJSON *result) {
    const cJSON *flag = json_get(result, "isError");
    return cJSON_IsTrue(flag) ||
           (flag && slice_among_nocase(slice_of(flag->valuestring), "true 1"));
}

bool exchange_succeeded(const exchange *x) {
    const char *type = json_get_text(x->result, "resultType");
    return x->result && (!type || text_is(type, "complete")) && !result_is_tool_error(x->result);
}

bool exchange_refused(const exchange *x) {
    return x->error || result_is_tool_error(x->result) || (x->status >= 400 && x->status < 500);
}

slice exchange_wording(const exchange *x) {
    constexpr int START = 200;
    const char *text = x->error ? json_get_text(x->error, "message")
                                : json_text(json_at(x->result, "/content/0/text"));
    return slice_of(arena_lower(x->memory, slice_part(slice_of(text), 0, START)));
}

bool exchange_has_2xx(const exchange *x) {
    return x->status / 100 == 2;
}

bool exchange_runs_handler(const exchange *x) {
    return survey_called_tool(x) ||
           text_among(x->method, "resources/read prompts/get completion/complete");
}

const char *exchange_header(const exchange *x, const char *name) {
    return headers_get(&x->response_headers, name);
}

static const char *describe_answer(const exchange *x, arena *memory) {
    if (x->error) {
        buffer words = {0}; // on one line
        slice rest = slice_of(json_get_text(x->error, "message"));
        while (slice_trim(rest).len && words.len <= DESCRIBED_BYTES) {
            buffer_text(&words, words.len ? " " : "");
            buffer_add(&words, slice_part(slice_word(&rest), 0, DESCRIBED_BYTES + 1));
        }
        slice line = buffer_finish(&words, memory);
        return arena_format(memory, "error %s%s%.120s%s",
                            json_print(memory, json_get(x->error, "code")), line.len ? " (" : "",
                            line.data, line.len ? ")" : "");
    }
    if (x->result) {
        return exchange_needs_input(x)           ? "an input_required result"
               : result_is_tool_error(x->result) ? "a result with isError"
                                                 : "a result";
    }
    switch (x->outcome) {
    case OUTCOME_OPEN:
        return x->streamed ? "an open stream" : "no answer yet";
    case OUTCOME_SILENT:
        return arena_format(memory, "no answer within %.2g s", x->waited);
    case OUTCOME_DROPPED:
        return x->session->process ? arena_format(memory, "no answer: the server %s",
                                                  process_fate(x->session->process, memory))
                                   : arena_format(memory, "no answer: %s", x->cause);
    case OUTCOME_GARBLED:
        return "no readable answer";
    case OUTCOME_BLOCKED:
        return arena_format(memory, "not sent, as %s", x->cause);
    case OUTCOME_ABANDONED:
        return "no answer before we stopped waiting";
    default:
        if (x->status / 100 == 3 && exchange_header(x, "Location")) {
            return arena_format(memory,
                                "which redirects to %s (only a 307 or 308 within the origin is "
                                "followed, up to five times)",
                                exchange_header(x, "Location"));
        }
        return x->answers ? "a response" : x->body.len ? "no JSON-RPC response" : "an empty body";
    }
}

const char *exchange_describe(const exchange *x, arena *memory) {
    const char *answer = describe_answer(x, memory);
    return x->status ? arena_format(memory, "status %d, %s", x->status, answer) : answer;
}

size_t exchange_answers_due(const exchange *x) {
    size_t count = x->kind == SENT_REQUEST || x->kind == SENT_MALFORMED;
    JSON_EACH (item, x->kind == SENT_BATCH ? x->sent : NULL) {
        count += json_get(item, "id") || !json_get(item, "method");
    }
    return count;
}
