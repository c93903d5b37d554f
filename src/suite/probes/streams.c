// The GET stream of legacy Streamable HTTP, several streams at once, and resumption.
#include "suite/probes/web.h"

static bool is_listening(const exchange *x) {
    return x && x->outcome == OUTCOME_OPEN && (!x->status || web_is_stream(x));
}

// Some servers hold the head back until they have something to send. Once a later request has
// been answered, the GET has most likely been read.
static exchange *open_stream(probe *p) {
    request get = request_bare(p->memory, "GET");
    exchange *x = session_send(p->session, &get);
    request ping = probe_request(p, "ping", NULL);
    exchange *fence = probe_send(p, &ping);
    exchange_watch(fence, NULL, probe_patience(p));
    return x;
}

exchange *legacy_stream(probe *p) {
    exchange *held = p->plan->stream;
    if (!held || held->session != p->session || (!is_listening(held) && web_is_stream(held))) {
        held = p->plan->stream = open_stream(p);
    }
    return is_listening(held) ? held : NULL;
}

// The stream opens before any call and stays open, as a client's does: a request of the server that
// finds no stream is lost, and the monitors see what is sent there.
static void test_listening(probe *p) {
    legacy_stream(p);
}

static void judge_listening(probe *p) {
    exchange *x = p->plan->stream;
    if (!x) {
        return;
    }
    if (!x->status && x->outcome == OUTCOME_OPEN) {
        probe_skip(p, "http.get.stream-or-405", "the server sends no head until it has a message");
        return;
    }
    bool held = web_is_stream(x) || x->status == 405;
    // Another client may hold the only stream, and without a session a dual-era server cannot tell
    // whose GET it is.
    grade how = x->status == 409 || x->status == 401 || x->status == 403 ? GRADE_UNDECIDED
                : probe_has(p, "dual-era !session")                      ? GRADE_DOUBTFUL
                                                                         : GRADE_BROKEN;
    if (!held && (x->session != p->session || !probe_call(p, "ping", NULL)->result)) {
        how = GRADE_UNDECIDED; // the session has ended
    }
    p->doing = "GET on the endpoint";
    web_expect(p, x, "http.get.stream-or-405", held, how, "an event stream, or status 405");
}

// A call that makes the server send something on the GET stream.
static bool stimulus(probe *p, request *call) {
    static const char *const triggers[] = {"toolsListChanged", "promptsListChanged",
                                           "resourcesListChanged"};
    for (size_t i = 0; i < COUNT(triggers); i++) {
        if (probe_trigger_request(p, triggers[i], call)) {
            return true;
        }
    }
    for (size_t i = 0; p->plan->stream->notifications.count && i < p->plan->tools.count; i++) {
        const tool_record *each = &p->plan->tools.items[i];
        if (each->succeeded && each->logs && !each->asks_input) {
            *call = tool_request(p, each, each->arguments);
            return true;
        }
    }
    return false;
}

// How many notifications the call puts on `stream`.
static size_t provoke(probe *p, exchange *stream) {
    size_t before = stream->notifications.count;
    request call;
    if (stimulus(p, &call) && probe_ask(p, &call)->result && probe_fence(p, p->session)) {
        probe_quiet(p);
    }
    return stream->notifications.count - before;
}

static void test_broadcast(probe *p) {
    request unused;
    exchange *first = legacy_stream(p);
    if (!first) {
        probe_skip(p, "http.streams.no-broadcast", "the server offers no GET stream");
        return;
    }
    if (!stimulus(p, &unused)) {
        return;
    }
    exchange *second = open_stream(p);
    LIST_ADD(p->memory, p->sent, second);
    size_t on_first = is_listening(second) ? provoke(p, first) : 0;
    bool twice = on_first && on_first == second->notifications.count &&
                 json_equal(first->notifications.items[first->notifications.count - 1],
                            second->notifications.items[on_first - 1]);
    if (twice) { // two equal notifications may be two events: then one stream alone gets both
        exchange_disconnect(second);
        probe_fence(p, p->session);
        probe_quiet(p);
        twice = provoke(p, first) == on_first;
    }
    p->control = first;
    probe_report(p, second, "http.streams.no-broadcast", twice ? GRADE_BROKEN : GRADE_HELD,
                 "with two GET streams open, a notification comes on both");
}

static size_t count_if_resumable(plan *of) {
    return session_has_seen(of->first, SEEN_RESUMABLE, (slice){0});
}

// On a session of its own, where no other message could be replayed.
static void test_resumption(probe *p) {
    exchange *earlier = probe_call(p, web_plain_method(p), NULL);
    p->control = probe_call(p, web_plain_method(p), NULL);
    if (!earlier->last_event_id || !p->control->answers) {
        return;
    }
    request get = request_bare(p->memory, "GET");
    request_header(&get, "Last-Event-ID", earlier->last_event_id);
    exchange *x = probe_send(p, &get);
    if (probe_fence(p, p->session) && x->outcome == OUTCOME_OPEN) {
        probe_quiet(p);
    }
    bool foreign = false;
    for (size_t i = 0; i < x->notifications.count; i++) {
        const cJSON *replayed = x->notifications.items[i];
        foreign |=
            !json_get(replayed, "method") && json_equal(json_get(replayed, "id"), p->control->id);
    }
    probe_report(p, x, "http.resume.same-stream-only", foreign ? GRADE_BROKEN : GRADE_HELD,
                 "resuming one request's stream replays the response from another's");
}

const probe_kind stream_probes[] = {
    {"a GET stream", "http.get.* http.streams.*", "http !modern", PLACE_PREPARE, test_listening,
     NULL},
    {"a GET stream", "http.get.stream-or-405", "", PLACE_END_MAIN, judge_listening, NULL},
    {"two GET streams", "http.streams.no-broadcast", "session", PLACE_LAST, test_broadcast, NULL},
    {"a resumed stream", "http.resume.same-stream-only", "", PLACE_FRESH, test_resumption,
     count_if_resumable},
    {0},
};
