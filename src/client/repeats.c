#include "client/repeats.h"

#include "client/inbound.h"
#include "transport/url.h"

#include <curl/curl.h>
#include <stdlib.h>
#include <time.h>

constexpr int MOST_RESETS = 3;
constexpr int MOST_REDIRECTS = 5;
constexpr int MOST_RESUMPTIONS = 100;
constexpr double first_backoff = 0.25;

static bool follow_redirect(exchange *x) {
    session *s = x->session;
    const char *to = url_resolve(s->client->memory, x->url, exchange_header(x, "Location"));
    if (x->repeats >= MOST_REDIRECTS || !url_same_origin(to, x->url)) {
        return false;
    }
    // The endpoint has moved: later requests go straight there.
    s->client->url = x->url == s->client->url ? to : s->client->url;
    s->url = x->url == s->url ? to : s->url;
    s->post_url = x->url == s->post_url ? to : s->post_url;
    x->url = to;
    inbound_drop_response(x);
    outbound_http_again(x);
    return true;
}

static double retry_after(const exchange *x) {
    const char *value = exchange_header(x, "Retry-After");
    char *end = NULL;
    double seconds = value ? strtod(value, &end) : 0;
    if (value && *end) {
        seconds = difftime(curl_getdate(value, NULL), time(NULL));
    }
    return fmax(seconds, first_backoff * pow(2, fmin(x->repeats, 4)));
}

static bool honour_rate_limit(exchange *x) {
    client *owner = x->session->client;
    double wait = retry_after(x);
    double again = client_now(owner) + wait;
    if (again - x->sent_at > owner->target->timeout && x->status == 503) {
        return false; // it is down, rather than busy
    }
    if (again - x->sent_at > owner->target->timeout) {
        loop_halt(owner->events,
                  "the server limits our rate (status 429) and asks for a wait of %g s more, past "
                  "--timeout; raise --timeout or lower --jobs",
                  wait);
        return false;
    }
    owner->overloaded |= x->status == 503;
    inbound_drop_response(x);
    owner->paused_until = fmax(owner->paused_until, again);
    x->repeat_at = x->clock_start = again;
    return true;
}

bool repeats_send_again(exchange *x, http_end how) {
    if (how == HTTP_STALE && x->repeats == 0) {
        // An idle close cannot be told from a crash; a crash shows again on a new connection.
        transcript_add(x->session, x, ENTRY_EVENT,
                       slice_of("a reused connection closed without an answer"));
        inbound_drop_response(x);
        outbound_http_again(x);
        return true;
    }
    if (how == HTTP_RESET && x->crowded && x->repeats < MOST_RESETS) {
        // The kernel does this when the listen queue of a busy server overflows.
        transcript_add(x->session, x, ENTRY_EVENT, slice_of("one of many connections was reset"));
        inbound_drop_response(x);
        x->repeat_at = x->clock_start = client_now(x->session->client) + first_backoff;
        return true;
    }
    bool put_off = x->status == 429 || (x->status == 503 && exchange_header(x, "Retry-After"));
    return ((x->status == 307 || x->status == 308) && follow_redirect(x)) ||
           (put_off && !x->session->on_trial && honour_rate_limit(x));
}

bool repeats_may_resume(const exchange *x) {
    const session *s = x->session;
    return x->outcome == OUTCOME_OPEN && x->kind == SENT_REQUEST && x->streamed &&
           x->last_event_id && s->channel == CHANNEL_HTTP && s->revision != REVISION_MODERN &&
           x->repeats < MOST_RESUMPTIONS;
}

void repeats_resume(exchange *x) {
    x->resumed = true;
    x->repeat_at =
        client_now(x->session->client) +
        fmax((double)x->retry_ms / 1000, fmin(0.001 * pow(2, x->repeats), first_backoff));
}
