#include "suite/losses.h"

#include "client/expiry.h"

constexpr int HANDLERS_RETRIED = 1;

static const char unanswered_rule[] = "jsonrpc.response.sent";

bool is_lost(const exchange *x) {
    return x->outcome == OUTCOME_SILENT || x->outcome == OUTCOME_DROPPED;
}

bool is_own_failure(const exchange *x) {
    constexpr int FIRST_SERVER_ERROR = -32000;
    return x->error && x->status < 400 && !x->throttled &&
           (x->code == ERROR_INTERNAL || x->code >= FIRST_SERVER_ERROR);
}

// Keeps it from being released, as evidence.
static void suspect(probe *p, exchange *x) {
    const exchange *earlier = p->run->losses.first;
    // What was tried alone, or was on the wire, shows the cause best.
    if (!earlier || (earlier->answers && !text_is(earlier->method, x->method)) ||
        (!earlier->transmitted && x->transmitted) || (p->confirming && !p->run->losses.confirmed)) {
        p->run->losses.first = x;
        p->run->losses.confirmed = p->confirming;
        p->run->losses.notice = NULL;
        for (size_t i = 0; i < p->sent.count; i++) {
            exchange *before = i ? p->sent.items[i - 1] : NULL;
            if (p->sent.items[i] == x && before && before->kind == SENT_NOTIFICATION) {
                p->run->losses.notice = before;
                p->sent.items[i - 1] = NULL;
            }
            p->sent.items[i] = p->sent.items[i] == x ? NULL : p->sent.items[i];
        }
    }
}

void losses_note(probe *p, exchange *x) {
    const session *s = x->session;
    if (x->resumed && x->outcome == OUTCOME_SILENT && x->repeats == 0) {
        p->run->losses.slow_handler = true;
        probe_report(p, x, "http.post-stream.has-response", GRADE_UNDECIDED,
                     "the server asks us to resume a stream after %g s; raise --timeout",
                     (double)x->retry_ms / 1000);
        return;
    }
    if (x->resumed && x->outcome == OUTCOME_SILENT) { // replaying is optional
        probe_report(p, x, "http.post-stream.has-response", GRADE_BROKEN,
                     "the stream of %s is closed early, and resuming it never brings the response",
                     p->doing);
        return;
    }
    if (x->outcome == OUTCOME_SILENT && exchange_runs_handler(x)) {
        // No deadline is set, and a server may keep others waiting meanwhile.
        p->run->losses.slow_handler = true;
        probe_report(
            p, x, unanswered_rule, x->seen.progressed ? GRADE_UNDECIDED : GRADE_DOUBTFUL,
            "%s gets %s; if it is only slow, raise --timeout or leave it out with --no-call",
            p->doing, exchange_describe(x, p->memory));
        exchange_cancel(x);
        p->needs_health_check = true;
        p->lost =
            text_is(x->method, "tools/call") &&
            p->run->losses.handlers_retried++ < HANDLERS_RETRIED; // it may be quick when alone
        return;
    }
    p->run->client->one_per_read = true;
    p->lost = p->needs_health_check = true;
    bool never_started = s->process && s->startup == 0 && !p->confirming;
    bool closed_by_us = s->stopping && !x->transmitted;
    if (!never_started && !closed_by_us && !s->disturbed && x->kind != SENT_BARE) {
        suspect(p, x);
    }
}

void losses_note_garbled(probe *p, const exchange *x) {
    p->lost = p->run->client->one_per_read = true;
    if (x->session->stray_at >= x->sent_at && p->confirming) {
        bool error = x->session->stray_was_error;
        probe_report(p, x, error ? "jsonrpc.error.id" : "jsonrpc.result.id", GRADE_BROKEN,
                     "the only %s that follows %.80s has another id, or none",
                     error ? "error" : "result", x->method ? x->method : "a request");
    }
}

bool losses_note_expiry(probe *p, const exchange *x) {
    if (!expiry_explains(x)) {
        return false;
    }
    p->lost = p->expired = true;
    run_remark(p->run, "The server ended a session by itself, or when another one was opened "
                       "or deleted; its cases were run again on a new one.");
    return true;
}

void losses_note_throttling(probe *p, const exchange *x) {
    p->throttled |= x->throttled;
    if (x->throttled && p->run->client->throttle.pauses) {
        p->lost = true;
        run_remark(p->run, "The server limits our rate, so requests were slowed down; what it "
                           "refused again is untested.");
    }
}

static bool serves(const exchange *x) {
    return (x->outcome == OUTCOME_ANSWERED || x->outcome == OUTCOME_GARBLED ||
            x->outcome == OUTCOME_ENDED || x->outcome == OUTCOME_ABANDONED) &&
           x->status < 500 && !is_own_failure(x);
}

static const exchange *last_sent(const probe *p, const exchange *but) {
    for (size_t i = p->sent.count; i-- > 0;) {
        if (p->sent.items[i] && p->sent.items[i] != but && (p->sent.items[i]->invalid || i == 0)) {
            return p->sent.items[i];
        }
    }
    return NULL;
}

// Of the last requests that the server never began to answer, the first most likely broke it.
static const exchange *first_unanswered(const client *owner, const exchange *but, size_t *count) {
    const double last_moments = 0.1;
    double since = owner->answered_at - 2 * owner->latency - last_moments;
    const exchange *first = NULL;
    for (const session *s = owner->sessions; s; s = s->older) {
        for (size_t i = 0; i < s->exchange_count; i++) {
            const exchange *x = s->exchanges[i];
            if (x->transmitted && !x->status && x->kind != SENT_BARE && x->sent_at >= since &&
                x->sent_at < but->sent_at && (is_lost(x) || x->outcome == OUTCOME_OPEN) &&
                !text_is(x->method, but->method)) {
                first = !first || x->sent_at < first->sent_at ? x : first;
                ++*count;
            }
        }
    }
    return first;
}

static void blame_http_server(probe *p, const exchange *ping) {
    run *of = p->run;
    bool gateway_only = http_is_gateway_error(ping->status);
    if (!gateway_only && !(ping->outcome == OUTCOME_SILENT && of->losses.slow_handler)) {
        size_t open = 0;
        const exchange *likeliest = ping->status ? NULL : first_unanswered(of->client, ping, &open);
        p->control = likeliest          ? likeliest
                     : of->losses.first ? of->losses.first
                                        : last_sent(p, ping);
        bool among_others = open > 1 || (p->lane && p->lane->active > 1);
        // An error is still a response, and the cause may lie behind the server.
        probe_report(p, ping, unanswered_rule, is_own_failure(ping) ? GRADE_DOUBTFUL : GRADE_BROKEN,
                     "the server stopped serving%s: a valid %s now gets %s",
                     among_others ? " amid several requests (--jobs 1 shows which one does it)"
                                  : arena_format(p->memory, " during \"%s\"", p->doing),
                     ping->method, exchange_describe(ping, p->memory));
        p->control = NULL; // it may be another task's
    }
    of->losses.explained = true;
    loop_halt(of->client->events, "the server stopped serving: %s gets %s", ping->method,
              exchange_describe(ping, p->memory));
}

bool losses_check_health(probe *p) {
    return losses_check_health_by(p, request_ping_method(p->session));
}

bool losses_check_health_by(probe *p, const char *method) {
    session *s = p->session;
    if (s->closing || (s->stopping && s->channel == CHANNEL_HTTP) ||
        loop_halted(p->run->client->events) || (s->revision != REVISION_MODERN && !s->negotiated)) {
        return true;
    }
    request ping = probe_request(p, method, NULL);
    exchange *x = exchange_wait(probe_send(p, &ping));
    if (s->channel == CHANNEL_HTTP && !serves(x) && x->outcome != OUTCOME_SILENT) {
        ping = probe_request(p, method, NULL);
        ping.new_connection = true; // once may be chance
        x = exchange_wait(probe_send(p, &ping));
    }
    if (serves(x) || loop_halted(p->run->client->events)) {
        return true;
    }
    if (s->channel == CHANNEL_HTTP || x->unreachable) {
        blame_http_server(p, x);
        return false;
    }
    // A process that has never served may be shut out by another one's lock.
    p->run->found.one_process |= s->process && is_own_failure(x) && !s->has_served && !s->disturbed;
    if (s->disturbed && last_sent(p, x) && last_sent(p, x)->invalid) {
        p->control = last_sent(p, x);
        probe_report(p, x, "advice.stdio.invalid-input-exits", GRADE_BROKEN,
                     "after %s, a valid request gets %s", p->doing,
                     exchange_describe(x, p->memory));
        if (p->lane && x->outcome == OUTCOME_SILENT) {
            p->lane->given_up = true; // each further case could cost a time-out
        }
    }
    session_close(s);
    return false;
}

void losses_conclude(run *of) {
    const exchange *x = of->losses.first;
    // An answer that came after the time-out shows a slow server, not a lost request.
    if (!x || x->answers || of->losses.explained || loop_interrupted(of->client->events) ||
        (x->outcome == OUTCOME_SILENT && of->losses.slow_handler && !of->losses.confirmed)) {
        return;
    }
    // Closing the stream is how a server of HTTP+SSE ends a session, and a legacy stream of
    // Streamable HTTP may break at any time.
    const exchange *stream = x->session->stream;
    bool may_end = stream ? stream->stream == STREAM_COMPLETE
                          : x->streamed && x->stream == STREAM_BROKEN &&
                                x->session->revision != REVISION_MODERN;
    grade how = may_end && !of->losses.confirmed ? GRADE_DOUBTFUL : GRADE_BROKEN;
    const char *actual = exchange_describe(x, of->memory);
    const char *text =
        arena_format(of->memory, "a valid %.80s gets %s%s", x->method ? x->method : "batch", actual,
                     of->losses.confirmed ? "" : ", after other requests");
    reporter_tell(&of->reporter,
                  &(finding){.seen = {unanswered_rule, how, NULL, text, "a response", actual},
                             .revision = x->session->revision,
                             .session = x->session,
                             .about = x,
                             .control = of->losses.notice});
}
