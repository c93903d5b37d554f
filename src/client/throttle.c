#include "client/throttle.h"

constexpr int TOO_MANY_REQUESTS = 429;
constexpr int MOST_PAUSES = 6;
constexpr double pause_seconds = 1;
constexpr double first_spacing = 0.025;

static bool says_too_fast(const exchange *x) {
    static const char *const phrases[] = {
        "rate limit",     "rate-limit",          "rate_limit", "ratelimit", "too many requests",
        "too many calls", "too many concurrent", "throttl",    "slow down", "quota"};
    slice lower = exchange_wording(x);
    bool says = x->code == TOO_MANY_REQUESTS;
    for (size_t i = 0; i < COUNT(phrases); i++) {
        // An error may quote the request, as in "Unknown tool: get_rate_limit".
        says |= slice_contains(lower, phrases[i]) && !slice_contains(x->bytes, phrases[i]);
    }
    return says && !slice_contains(lower, "quotation"); // as in a parse error
}

void throttle_learn(exchange *x) {
    client *owner = x->session->client;
    x->throttled = (x->error || result_is_tool_error(x->result)) && says_too_fast(x);
    // A handler may only pass on what another service has told it.
    if (!x->throttled || exchange_runs_handler(x) || owner->unpaced || x->status >= 400 ||
        x->sent_at < owner->throttle.paused_at) {
        return;
    }
    owner->throttle.paused_at = client_now(owner);
    owner->throttle.next_at = owner->throttle.paused_at + pause_seconds;
    owner->throttle.spacing = fmax(2 * owner->throttle.spacing, first_spacing);
    if (++owner->throttle.pauses > MOST_PAUSES) {
        loop_halt(
            owner->events,
            "the server limits our rate even at %.1f s a request; lift its limit for the test",
            owner->throttle.spacing / 2);
    }
}

void throttle_await_turn(client *owner) {
    while (owner->throttle.pauses && !loop_halted(owner->events)) {
        if (client_now(owner) >= owner->throttle.next_at) {
            owner->throttle.next_at = client_now(owner) + owner->throttle.spacing;
            return;
        }
        loop_wait(owner->events, NULL, NULL, owner->throttle.next_at);
    }
}
