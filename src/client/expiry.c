#include "client/expiry.h"

#include "client/mirroring.h"

bool expiry_explains(const exchange *x) {
    session *s = x->session;
    bool unanswered = x->outcome == OUTCOME_SILENT || (x->seen.cut_short && !x->answers);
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
