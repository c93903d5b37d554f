#include "client/expiry.h"

#include "client/mirroring.h"

static bool has_refused_reply(const session *s) {
    for (size_t i = 0; i < s->exchange_count; i++) {
        if (s->exchanges[i]->kind == SENT_REPLY && s->exchanges[i]->status == 404) {
            return true;
        }
    }
    return false;
}

bool expiry_explains(const exchange *x) {
    session *s = x->session;
    // Silence alone is no sign: a server that is only slow would keep the ping waiting too.
    bool stranded = x->outcome == OUTCOME_SILENT && (s->expired || has_refused_reply(s));
    bool unanswered = stranded || (x->seen.cut_short && !x->answers);
    if ((x->status != 404 && !unanswered) || !s->id ||
        !text_is(headers_get(&x->headers, HEADER_SESSION), s->id)) {
        return false;
    }
    if (!s->expired && !s->deleted) {
        request ask = request_new(s, x->memory, request_ping_method(s), NULL);
        exchange *ping = session_send(s, &ask);
        // An ended session is refused at once.
        exchange_watch(ping, NULL, fmin(s->client->target->timeout, 1 + 2 * s->client->latency));
        s->expired |= ping->status == 404;
        exchange_release(ping);
    }
    return s->expired;
}
