// --soak: a stream that is held open, and what a restart does to a subscription.
#include "suite/probes/web.h"

#include <signal.h>

#define SHUTDOWN "advice.shutdown.subscriptions"

// NULL unless it is acknowledged.
static exchange *open_subscription(probe *p) {
    exchange *x = subscribe(p, full_filter(p), NULL);
    return x->seen.acknowledged && x->outcome == OUTCOME_OPEN ? x : NULL;
}

static bool closed_gracefully(void *context) {
    const exchange *x = context;
    return x->result || x->seen.closed;
}

static void test_soak(probe *p) {
    bool modern = p->plan->revision == REVISION_MODERN;
    exchange *x = modern                                ? open_subscription(p)
                  : p->session->channel == CHANNEL_HTTP ? legacy_stream(p)
                                                        : p->session->stream;
    if (!x) {
        return;
    }
    client *owner = p->run->client;
    double start = client_now(owner);
    size_t heard = x->sse.comments + x->events;
    exchange_watch(x, closed_gracefully, p->run->options->soak);
    double held = client_now(owner) - start;
    if (loop_halted(owner->events)) {
        return;
    }
    // A legacy client reopens a GET stream that was ended in good order.
    bool dropped = x->outcome != OUTCOME_OPEN && !closed_gracefully(x) &&
                   (modern || x == p->session->stream || x->stream == STREAM_BROKEN);
    probe_report(p, x, "advice.soak.dropped", dropped ? GRADE_BROKEN : GRADE_HELD,
                 "the stream ends without a word after %.1f s", held);
    bool alive = x->sse.comments + x->events > heard;
    if (alive || dropped || x->outcome == OUTCOME_OPEN) {
        probe_report(p, x, "advice.soak.keep-alive", alive ? GRADE_HELD : GRADE_BROKEN,
                     "the stream carries nothing for %.1f s", held);
    }
}

static bool open_anew(probe *p) {
    p->session = plan_connect(p->plan, NULL);
    return session_open(p->session, false);
}

// Returns why the server is not back, or NULL.
static const char *restart(probe *p) {
    client *owner = p->run->client;
    session_close(p->session);
    client_unhost(owner);
    const char *failure = client_host(owner);
    return failure || open_anew(p) ? failure : exchange_describe(p->session->opening, p->memory);
}

static void test_restart(probe *p) {
    exchange *x = open_anew(p) ? open_subscription(p) : NULL;
    if (!x) {
        return;
    }
    process_signal(p->session->process ? p->session->process : p->run->client->hosted, SIGTERM);
    exchange_watch(x, closed_gracefully, p->run->options->target.timeout);
    if (loop_halted(p->run->client->events)) {
        return;
    }
    probe_report(p, x, SHUTDOWN, closed_gracefully(x) ? GRADE_HELD : GRADE_BROKEN,
                 "after SIGTERM, an open subscription %s",
                 x->outcome == OUTCOME_OPEN ? "is left open" : "ends without a result");
    const char *failure = restart(p);
    if ((failure || !open_subscription(p)) && !loop_halted(p->run->client->events)) {
        probe_report(p, failure ? NULL : p->sent.items[p->sent.count - 1], SHUTDOWN, GRADE_BROKEN,
                     "after a restart, no subscription opens%s%s", failure ? ": " : "",
                     failure ? failure : "");
    }
}

void soak_test_restart(run *of) {
    const rule_selection *wanted = &of->options->selection;
    for (size_t i = 0; i < of->plans.count && !loop_halted(of->client->events); i++) {
        probe p = probe_outside(of->plans.items[i], "SIGTERM and a restart");
        if (p.plan->listens && probe_has(&p, "soak hosted") && rule_selected(wanted, SHUTDOWN)) {
            test_restart(&p);
        }
    }
}

const probe_kind soak_probes[] = {
    {"a stream that is held open", "advice.soak.*", "soak", PLACE_ALONE, test_soak, NULL},
    {0},
};
