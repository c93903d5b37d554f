#include "suite/probes/web.h"

#include "suite/losses.h"
#include "suite/variables.h"

bool web_is_stream(const exchange *x) {
    return x->status == 200 && x->streamed;
}

exchange *web_wait(exchange *x) {
    if (x->kind != SENT_BARE) {
        return exchange_wait(x);
    }
    if (!exchange_watch(x, exchange_has_head, x->session->client->target->timeout)) {
        exchange_expire(x);
    }
    return x;
}

bool web_decided(const exchange *x) {
    return x->status && x->status != 407 && x->status != 429 && !http_is_gateway_error(x->status) &&
           !(exchange_has_2xx(x) && !probe_conclusive(x));
}

bool web_expect(probe *p, const exchange *x, const char *rule, bool held, grade otherwise,
                const char *expected) {
    bool decided = web_decided(x) && (held || !losses_note_expiry(p, x));
    grade how = !decided ? GRADE_UNDECIDED : held ? GRADE_HELD : otherwise;
    probe_grade(p, x, rule, how, expected);
    return how == GRADE_HELD;
}

const char *web_plain_method(const probe *p) {
    return json_text(case_variable(p->session, p->memory, p->run->options->config, "list"));
}
