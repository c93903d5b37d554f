// Cancels a slow call, and drops its connection.
#include "suite/probes/probes.h"

// A tool that took this long without being configured as slow will do.
constexpr double slow_enough = 0.15;
constexpr double too_slow = 1.5;
constexpr double overrun = 1.25;

typedef struct {
    request call;
    bool configured;
    double seconds;
} slow_call;

// The slowest tool that is still worth waiting for.
static const tool_record *slow_candidate(const probe *p) {
    const tool_record *slowest = NULL;
    for (size_t i = 0; i < p->plan->tools.count; i++) {
        const tool_record *each = &p->plan->tools.items[i];
        if (each->succeeded && !each->asks_input && !each->large && each->seconds < too_slow &&
            each->seconds > (slowest ? slowest->seconds : slow_enough + p->run->client->latency)) {
            slowest = each;
        }
    }
    return slowest;
}

static bool slow_request(probe *p, slow_call *slow) {
    slow->configured = probe_trigger_request(p, "slow", &slow->call);
    const tool_record *candidate = slow->configured ? NULL : slow_candidate(p);
    if (candidate) {
        slow->call = tool_request(p, candidate, candidate->arguments);
    }
    if (slow->configured || candidate) {
        request_meta(&slow->call, "progressToken",
                     json_copy(p->memory, json_get(slow->call.body, "id")));
    }
    return slow->configured || candidate;
}

// What changes each time that a slow call runs to its end; NULL when not configured.
static const cJSON *witness(probe *p) {
    const exchange *x = probe_trigger(p, "slowFinished");
    return x && exchange_succeeded(x) ? json_get(x->result, "content") : NULL;
}

// Interrupts the call a little way in, and waits until it would have ended.
static exchange *interrupt(probe *p, slow_call *slow, void (*how)(exchange *)) {
    client *owner = p->run->client;
    slow_request(p, slow);
    exchange *x = probe_send(p, &slow->call);
    exchange_watch(x, exchange_has_notification, slow->seconds / 4);
    if (x->outcome != OUTCOME_OPEN) {
        return NULL;
    }
    how(x);
    loop_wait(owner->events, NULL, NULL, x->sent_at + slow->seconds * overrun);
    p->control = x;
    p->doing = how == exchange_cancel ? "a request after a cancelled call"
                                      : "a request after a dropped connection";
    p->needs_health_check = true;
    return probe_fence(p, p->session) ? x : NULL;
}

static void judge_cancelled(probe *p, const exchange *x, bool finished) {
    if (p->session->channel == CHANNEL_HTTP && p->plan->revision == REVISION_MODERN) {
        if (!finished) {
            probe_pass(p, "cancel.stops-work");
        }
    } else if (x->error || (x->result && exchange_refused(x))) {
        probe_report(p, x, "cancel.stops-work", GRADE_BROKEN,
                     "a cancelled call is answered with %s", exchange_describe(x, p->memory));
    } else {
        // A server may ignore what it cannot cancel.
        probe_report(p, x, "cancel.stops-work", x->result || finished ? GRADE_NOTE : GRADE_HELD,
                     "a cancelled call runs to its end");
    }
}

static void test_cancellation(probe *p) {
    slow_call slow = {0};
    if (!slow_request(p, &slow)) {
        return;
    }
    const cJSON *at_start = witness(p);
    // Timed alone: among other calls, or on a busy machine, a quick tool can look slow.
    const exchange *whole = probe_ask(p, &slow.call);
    slow.seconds = whole->answered_at - whole->sent_at;
    if (!exchange_succeeded(whole) ||
        (!slow.configured && slow.seconds < slow_enough + p->run->client->latency)) {
        return;
    }
    p->plan->has_slow_call = true;
    const cJSON *before = witness(p);
    // The witness counts only if a finished call changes it, and nothing else does.
    bool witnessed = at_start && !json_equal(at_start, before) && json_equal(before, witness(p));
    const exchange *x = interrupt(p, &slow, exchange_cancel);
    if (!x) {
        return;
    }
    const cJSON *after = witness(p);
    bool finished = witnessed && !json_equal(before, after);
    judge_cancelled(p, x, finished);
    if (witnessed) {
        probe_report(p, x, "http.disconnect.cancels", finished ? GRADE_BROKEN : GRADE_HELD,
                     "a call runs to its end although its response stream was closed");
    }
    if (p->session->channel == CHANNEL_HTTP && p->plan->revision != REVISION_MODERN &&
        (x = interrupt(p, &slow, exchange_disconnect)) && witnessed) {
        bool stopped = json_equal(after, witness(p));
        if (stopped) { // it may only be late
            loop_wait(p->run->client->events, NULL, NULL,
                      client_now(p->run->client) + slow.seconds);
            stopped = json_equal(after, witness(p));
        }
        probe_report(p, x, "http.disconnect.not-cancel", stopped ? GRADE_BROKEN : GRADE_HELD,
                     "a call is abandoned when its connection drops");
    }
}

// The client breaks a rule here, so losing the first, valid request is only a note.
static void test_id_clash(probe *p) {
    slow_call slow = {0};
    if (!slow_request(p, &slow) || !(slow.configured || p->plan->has_slow_call)) {
        return;
    }
    exchange *first = probe_send(p, &slow.call);
    if (!probe_fence(p, p->session) || first->outcome != OUTCOME_OPEN) {
        return;
    }
    slow_request(p, &slow);
    json_set(p->memory, slow.call.body, "id", json_copy(p->memory, first->id));
    slow.call.invalid = true;
    p->control = probe_send(p, &slow.call);
    slow_request(p, &slow); // a later call under its own id shows how long the first may take
    if (exchange_wait(probe_send(p, &slow.call))->result &&
        !exchange_watch(first, NULL, probe_patience(p)) && !loop_halted(p->run->client->events)) {
        probe_report(p, first, "http.post-stream.has-response", GRADE_NOTE,
                     "a running call gets no response once another POST has wrongly used its id");
    }
}

const probe_kind cancellation_probes[] = {
    {"two calls under one id", "http.post-stream.has-response", "session", PLACE_INVALID,
     test_id_clash, NULL},
    {"a cancelled call", "cancel.stops-work http.disconnect.*", "tools", PLACE_LAST,
     test_cancellation, NULL},
    {0},
};
