// Sessions of the legacy HTTP transports: how many can be open, their ids, and their end.
#include "suite/extra_lanes.h"
#include "suite/probes/auth.h"

// Fewer differing characters than this leave too few ids to try.
constexpr int LEAST_VARYING = 10;
constexpr double ping_seconds = 2;

typedef struct {
    exchange *ping;
    const session *second;
} crosstalk;

static bool ping_has_landed(void *context) {
    const crosstalk *both = context;
    // To the second session, the first one's response is one that it cannot place.
    return exchange_settled(both->ping) || both->second->garbled_at >= 0;
}

static bool still_serves(session *first, session *second) {
    request ping = request_new(first, first->memory, "ping", NULL);
    client *owner = first->client;
    second->disturbed = true; // so a response that goes astray is not held against the server
    crosstalk both = {session_send(first, &ping), second};
    loop_wait(owner->events, ping_has_landed, &both,
              client_now(owner) + fmin(owner->target->timeout, ping_seconds + 2 * owner->latency));
    const exchange *x = both.ping;
    // A server that fails every ping is judged elsewhere.
    bool forgotten = (x->status == 404 || x->status == 400) && x->code != ERROR_METHOD_NOT_FOUND;
    bool astray = x->outcome == OUTCOME_OPEN && ping_has_landed(&both);
    exchange_release(both.ping);
    return !first->ended && !forgotten && !astray;
}

static void connect_on_trial(void *s) {
    session_connect(s);
}

// HTTP+SSE has no way to resume a session that the server ends to make room, so the most that the
// tasks will hold at once are opened first. Sets `evicted` if that ends `first`.
static bool bears_crowd(run *of, session *first, bool *evicted) {
    constexpr int BESIDE_TWO = 3;
    session *crowd[BESIDE_TWO + EXTRA_LANES];
    size_t count = extra_lanes_pay(of, first) ? COUNT(crowd) : BESIDE_TWO;
    size_t connecting = 0;
    for (size_t i = 0; i < count; i++) {
        crowd[i] = session_new(of->client, first->channel, first->revision);
        crowd[i]->on_trial = true;
        LIST_ADD(of->client->memory, of->found.made, crowd[i]);
        loop_spawn(of->client->events, connect_on_trial, crowd[i], &connecting);
    }
    loop_join(of->client->events, &connecting);
    *evicted = !still_serves(first, crowd[0]);
    bool borne = !*evicted && !of->spare->ended;
    for (size_t i = 0; i < count; i++) {
        borne &= !crowd[i]->ended;
        session_close(crowd[i]);
    }
    return borne;
}

void sessions_learn_limit(run *of) {
    session *first = of->found.legacy;
    bool unwanted =
        of->options->demanded == REVISION_BIT(REVISION_MODERN) && !of->options->all_revisions;
    if (!first || !(first->id || first->stream) || unwanted) {
        return;
    }
    plan like = {.run = of, .revision = first->revision};
    session *second = plan_connect(&like, NULL);
    bool admitted =
        second->stream
            ? !second->ended
            : exchange_wait(session_initialize(second, revision_name(first->revision), false))
                      ->result != NULL;
    bool evicted = admitted && !still_serves(first, second);
    bool crowds = first->stream && of->options->target.jobs != 1 && !of->options->replaying;
    of->spare = second;
    of->found.one_process = !admitted || evicted || (crowds && !bears_crowd(of, first, &evicted));
    if (of->found.one_process) {
        session_close(second);
        run_remark(of, "The server keeps few sessions at a time, so they were tested in turn.");
    }
    if (evicted) {
        session_close(first);
        session *again = plan_connect(&like, NULL);
        of->found.legacy = session_open(again, true) ? again : first;
    }
}

static size_t varying_span(slice a, slice b) {
    size_t shorter = a.len < b.len ? a.len : b.len;
    size_t same = 0;
    while (same < shorter && a.data[same] == b.data[same]) {
        same++;
    }
    for (size_t back = 1; same < shorter && a.data[a.len - back] == b.data[b.len - back]; back++) {
        same++;
    }
    return a.len + b.len - shorter - same;
}

static void judge_id(probe *p) {
    const session *first = p->plan->first;
    size_t span = varying_span(slice_of(first->id), slice_of(p->session->id));
    p->control = first->opening;
    probe_report(p, p->session->opening, "http.session.id-unguessable",
                 span < LEAST_VARYING ? GRADE_BROKEN : GRADE_HELD,
                 "the ids of two sessions differ in no more than %zu characters", span);
}

static exchange *ask_after_end(probe *p) {
    request late = probe_request(p, web_plain_method(p), NULL);
    return web_wait(probe_send(p, &late));
}

// First from a foreign Origin: middleware is often put on POST and GET alone.
static exchange *end_session(probe *p) {
    request end = request_bare(p->memory, "DELETE");
    request foreign = end;
    request_header(&foreign, "Origin", FOREIGN_ORIGIN);
    exchange *x = web_wait(probe_send(p, &foreign));
    if (!exchange_has_2xx(x)) {
        return web_wait(probe_send(p, &end));
    }
    p->control = NULL;
    p->doing = "DELETE from a foreign Origin";
    probe_grade(p, x, "http.origin.validated",
                probe_has(p, "loopback") ? GRADE_BROKEN : GRADE_DOUBTFUL, "status 403");
    return x;
}

static void test_end(probe *p) {
    if (!p->session->id) {
        return;
    }
    judge_id(p);
    exchange *x = auth_try_bare_delete(p);
    x = x ? x : end_session(p);
    bool already_ended = x->status == 404 && ask_after_end(p)->status == 404;
    p->control = x;
    p->doing = "DELETE with the session id";
    web_expect(p, x, "http.session.delete", exchange_has_2xx(x) || x->status == 405,
               already_ended ? GRADE_UNDECIDED : GRADE_BROKEN, "status 2xx or 405");
    if (already_ended) {
        return;
    }
    if (!exchange_has_2xx(x)) {
        probe_skip(p, "http.session.ended-404", "the server does not let a client end its session");
        return;
    }
    x = ask_after_end(p);
    if (x->status != 404) { // the end may take a moment
        probe_quiet(p);
        x = ask_after_end(p);
    }
    p->doing = "a request in a session that DELETE has ended";
    if (web_expect(p, x, "http.session.ended-404", x->status == 404,
                   x->status == 401 ? GRADE_UNDECIDED : GRADE_BROKEN, "status 404")) {
        request get = request_bare(p->memory, "GET");
        x = probe_send(p, &get);
        exchange_watch(x, exchange_has_head, probe_patience(p));
        p->doing = "GET in a session that DELETE has ended";
        probe_grade(p, x, "http.session.ended-404", web_is_stream(x) ? GRADE_BROKEN : GRADE_HELD,
                    "status 404");
    }
    p->session->id = NULL; // nothing is left to end
}

static void close_spare(probe *p) {
    if (p->run->spare) {
        session_close(p->run->spare);
    }
}

const probe_kind session_probes[] = {
    {"the end of the second session", "", "!modern !stdio", PLACE_MAIN, close_spare, NULL},
    {"the end of a session", "http.session.*", "session", PLACE_FRESH, test_end, NULL},
    {0},
};
