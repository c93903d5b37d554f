#include "suite/gaps.h"

constexpr int MOST_SERVER_REQUESTS = 20000;
constexpr int MOST_UNASKED = 500000;
constexpr int MOST_GATEWAY_ERRORS = 20;

static void count_unasked(run *of, const message *received) {
    of->server_requests += received->kind == MESSAGE_REQUEST;
    of->unasked +=
        received->kind != MESSAGE_RESPONSE || !received->about || received->about->answers;
    if (of->server_requests > MOST_SERVER_REQUESTS) {
        loop_halt(of->client->events, "the server floods us: more than %d requests",
                  MOST_SERVER_REQUESTS);
    } else if (of->unasked > MOST_UNASKED) {
        loop_halt(of->client->events,
                  "the server floods us: more than %d messages or lines that answer nothing",
                  MOST_UNASKED);
    }
}

void gaps_see_message(run *of, const message *received) {
    count_unasked(of, received);
    if (json_flawed(&received->document, JSON_SAMPLED)) {
        run_remark(of, "A tool's result has more than " JSON_MAX_VALUES_TEXT
                       " values; only the first were held "
                       "against its outputSchema.");
    }
    bool provoked = received->about && received->about->invalid; // it may quote what we sent
    if (json_flawed(&received->document, JSON_PRUNED) && received->kind != MESSAGE_NOISE &&
        !provoked) {
        loop_halt(of->client->events,
                  "a message is past the limit of 512 levels or " JSON_MAX_VALUES_TEXT
                  " values, and cannot be "
                  "judged in full%s",
                  received->about && text_is(received->about->method, "tools/call")
                      ? "; leave its tool out with --no-call"
                      : "");
    }
}

// A server may guard single tools, prompts or resources; their rules are then untested.
static bool is_barred(const exchange *x) {
    bool basic = slice_ends(slice_of(x->method), "/list") || text_is(x->method, "ping");
    bool guardable = text_among(x->method, "tools/call prompts/get completion/complete "
                                           "resources/read resources/subscribe "
                                           "resources/unsubscribe subscriptions/listen");
    return x->status / 100 == 3 || x->status == 407 || (x->status == 401 && !guardable) ||
           (x->status == 403 && basic);
}

void gaps_see_response(run *of, const exchange *x) {
    if (of->gap || !of->plans.count || !x->as_user || x->kind != SENT_REQUEST || x->invalid ||
        x->off_era) {
        return;
    }
    of->gateway_errors += http_is_gateway_error(x->status) && !x->answers;
    if (of->gateway_errors > MOST_GATEWAY_ERRORS) {
        of->gap = arena_format(of->memory,
                               "more than %d valid requests get a gateway's error, last status %d",
                               MOST_GATEWAY_ERRORS, x->status);
    } else if (is_barred(x)) {
        exchange ended = *x;
        ended.outcome = x->outcome == OUTCOME_OPEN ? OUTCOME_ENDED : x->outcome;
        of->gap =
            arena_format(of->memory, "after the opening, a valid %s gets %s%s", x->method,
                         exchange_describe(&ended, of->memory),
                         x->status < 400 ? "" : "; give valid credentials with -H or --bearer-env");
    }
}
