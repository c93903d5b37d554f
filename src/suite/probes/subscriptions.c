// Opens subscriptions. The monitors judge what they deliver.
#include "suite/gateway.h"
#include "suite/losses.h"
#include "suite/probes/probes.h"

#define ACKNOWLEDGED "notifications/subscriptions/acknowledged"

constexpr double aftermath_seconds = 0.3;

static bool is_acknowledged(void *x) {
    return exchange_count(x, ACKNOWLEDGED) > 0;
}

cJSON *full_filter(probe *p) {
    const listing *resources = &p->plan->survey->lists[LIST_RESOURCES];
    return json_build(p->memory,
                      "{'toolsListChanged':true,'promptsListChanged':true,'resourcesListChanged':"
                      "true,'resourceSubscriptions':[%s]}",
                      resources->entries.count ? resources->entries.items[0]->key : MADE_UP_URI);
}

request listen_request(probe *p, const cJSON *filter) {
    return probe_request(p, "subscriptions/listen", "{'notifications':%j}", filter);
}

exchange *subscribe(probe *p, const cJSON *filter, const cJSON *id) {
    request listen = listen_request(p, filter);
    if (id) {
        json_set(p->memory, listen.body, "id", json_copy(p->memory, id));
    }
    exchange *x = probe_send(p, &listen);
    if (exchange_watch(x, exchange_has_notification, p->run->options->target.timeout)) {
        exchange_watch(x, is_acknowledged, probe_patience(p));
    }
    return x;
}

static bool judge_opening(probe *p, exchange *x) {
    if (x->notifications.count) {
        probe_pass(p, "subscriptions.supported");
        probe_pass(p, "advice.gateway.buffering");
        return is_acknowledged(x);
    }
    if (x->outcome == OUTCOME_OPEN && !loop_halted(p->run->client->events)) {
        bool proxied = gateway_shows(p->plan->first->opening);
        const char *text = arena_format(
            p->memory, "subscriptions/listen gets no acknowledgment within %g s%s",
            p->run->options->target.timeout, proxied ? "; the gateway may be holding it back" : "");
        probe_report(p, x, "subscriptions.ack.first", proxied ? GRADE_UNDECIDED : GRADE_BROKEN,
                     "%s", text);
        if (proxied) {
            probe_report(p, x, "advice.gateway.buffering", GRADE_BROKEN, "%s", text);
        }
    } else if (probe_wait(p, x)->result || !probe_has(p, "changes")) {
        return false; // the monitors judge a result
    } else {
        // Any other error may be a refusal of this one subscription.
        bool lacks_method = x->code == ERROR_METHOD_NOT_FOUND || x->status == 404;
        probe_expect_or(p, x, "subscriptions.supported", false,
                        lacks_method ? GRADE_BROKEN : GRADE_DOUBTFUL,
                        "an acknowledgment, as changes are advertised");
    }
    return false;
}

// Not through probe_wait: a server that is busy with the subscription has not lost the request.
static bool serves_meanwhile(probe *p, const exchange *listen) {
    request ping = probe_request(p, request_ping_method(p->session), NULL);
    exchange *x = exchange_wait(probe_send(p, &ping));
    p->control = listen;
    if (x->outcome != OUTCOME_SILENT) {
        p->doing = "a request beside an open subscription";
        return probe_expect(p, probe_wait(p, x), "stateless.interleaving",
                            x->outcome == OUTCOME_ANSWERED, "a response");
    }
    probe_report(p, x, "stateless.interleaving", GRADE_BROKEN,
                 "while a subscription is open, %s gets %s", x->method,
                 exchange_describe(x, p->memory));
    if (p->session->process) {
        session_close(p->session);
    }
    return false;
}

static void test_cancellation(probe *p, exchange *listen) {
    client *owner = p->run->client;
    bool changes_by_itself = listen->outcome == OUTCOME_OPEN && listen->notifications.count > 1;
    exchange_cancel(listen);
    p->doing = "a request after a cancelled subscription";
    if (probe_fence(p, p->session) && changes_by_itself && p->session->process) {
        // What comes in the first half may have been on its way.
        loop_wait(owner->events, NULL, NULL, client_now(owner) + aftermath_seconds);
        size_t delivered = listen->notified_bytes;
        loop_wait(owner->events, NULL, NULL, client_now(owner) + aftermath_seconds);
        if (listen->notified_bytes > delivered && !listen->seen.closed) {
            probe_report(p, listen, "stdio.cancel.silence", GRADE_BROKEN,
                         "a subscription still delivers %g s after its cancellation was read",
                         aftermath_seconds);
        }
    }
}

static void test_subscriptions(probe *p) {
    exchange *first = subscribe(p, full_filter(p), NULL);
    if (!judge_opening(p, first) || !serves_meanwhile(p, first)) {
        return;
    }
    p->plan->listens = true;
    // Each asks for less than the first. No later request has one of these ids.
    static const char *const narrower[][2] = {
        {"{'toolsListChanged':true,'promptsListChanged':false}", "701"},
        {"{'promptsListChanged':true,'resourcesListChanged':true}", "702"},
        {"{'toolsListChanged':true}", "'77'"},
        {"{}", "'listen-a'"},
    };
    exchange *x = NULL;
    for (size_t i = 0; i < COUNT(narrower); i++) {
        if (x && x->outcome == OUTCOME_OPEN && p->session->channel == CHANNEL_HTTP) {
            exchange_cancel(x); // each may hold one of the server's few threads
        }
        bool was_open = first->outcome == OUTCOME_OPEN && !first->seen.closed;
        x = subscribe(p, json_build(p->memory, narrower[i][0]),
                      json_build(p->memory, narrower[i][1]));
        if (i > 0 || !was_open || !probe_has(p, "tools-change")) {
            continue; // one that grants nothing may be refused or closed at once
        }
        bool both_open = is_acknowledged(x) && probe_fence(p, p->session) &&
                         first->outcome == OUTCOME_OPEN && !first->seen.closed;
        // An error that blames nothing in the request may be for want of resources.
        grade otherwise = is_own_failure(x) ? GRADE_NOTE : GRADE_BROKEN;
        probe_report(p, x, "subscriptions.concurrent", both_open ? GRADE_HELD : otherwise,
                     "a second subscription %s",
                     is_acknowledged(x)
                         ? "ends the first"
                         : arena_format(p->memory, "gets %s", exchange_describe(x, p->memory)));
        if (!both_open) {
            return;
        }
    }
    call_noisiest_tool(p); // nothing of it may show on a subscription
    probe_quiet(p);
    probe_quiet(p);
    test_cancellation(p, first);
}

// A cancelled subscription gets no response, so its id stays taken: this follows the cases that
// use the same one.
static void test_falsy_id(probe *p) {
    if (p->plan->listens) {
        subscribe(p, full_filter(p), json_build(p->memory, "0"));
    }
}

// Subscriptions often have a route of their own.
static void test_wrong_header(probe *p) {
    static const char rule[] = "http.header.method-mismatch";
    if (p->plan->listens && probe_verdict(p, rule) == VERDICT_PASS) {
        request listen = listen_request(p, full_filter(p));
        request_header(&listen, "Mcp-Method", "tools/list");
        exchange *x = probe_send(p, &listen);
        exchange_watch(x, exchange_has_notification, probe_patience(p));
        probe_grade(p, x, rule, is_acknowledged(x) ? GRADE_BROKEN : GRADE_HELD, "error -32020");
    }
}

static void test_closure(probe *p) {
    request trigger;
    if (!p->plan->listens || !probe_trigger_request(p, "closeSubscriptions", &trigger)) {
        return;
    }
    exchange *x = subscribe(p, full_filter(p), NULL);
    if (!is_acknowledged(x) || !exchange_succeeded(p->control = probe_ask(p, &trigger))) {
        return;
    }
    exchange_watch(x, NULL, probe_patience(p));
    bool signalled = x->result || x->seen.closed;
    if (p->session->channel == CHANNEL_STDIO) {
        probe_report(p, x, "subscriptions.close.cancelled",
                     signalled || p->session->ended ? GRADE_HELD : GRADE_BROKEN,
                     "a subscription is ended with neither notifications/cancelled nor a result");
    }
    if (signalled) { // the texts disagree on which signal is due, so either will do
        probe_pass(p, "subscriptions.close.result");
    } else if (x->outcome != OUTCOME_OPEN && p->session->channel == CHANNEL_HTTP) {
        probe_report(p, x, "subscriptions.close.result", GRADE_BROKEN,
                     "a subscription's stream ends without a result");
    }
    if (signalled && !x->seen.closed) {
        probe_pass(p, "cancel.server.only-subscriptions");
    }
}

const probe_kind subscription_probes[] = {
    {"subscriptions/listen", "", "modern", PLACE_ALONE, test_subscriptions, NULL},
    {"a subscription with the id 0", "", "modern", PLACE_LAST, test_falsy_id, NULL},
    {"subscriptions/listen with another Mcp-Method", "http.header.method-mismatch", "modern http",
     PLACE_LAST, test_wrong_header, NULL},
    {"the call that closes subscriptions", "subscriptions.close.*", "modern", PLACE_LAST,
     test_closure, NULL},
    {0},
};
