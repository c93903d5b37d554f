// What stands around an HTTP server: a gateway, its limits, and the address that it listens on.
#include "suite/gateway.h"
#include "suite/probes/web.h"
#include "transport/platform.h"
#include "transport/url.h"

#include <string.h>

constexpr int LONG_HEADER_BYTES = 60000;
constexpr int MANY_HEADERS = 200;
// A call must last this long for a lump to show, and a lump is this share of it.
constexpr double least_lump_seconds = 0.2;
constexpr double lump_share = 0.05;

void gateway_judge_detection(run *of) {
    const exchange *probe_sent = of->found.discover;
    if (of->found.modern || !probe_sent || probe_sent->code != ERROR_HEADER_MISMATCH ||
        of->found.channel != CHANNEL_HTTP) {
        return;
    }
    // A legacy plan carries the note for a dual-era server, whose modern side stays hidden.
    plan *in = of->plans.count ? of->plans.items[0] : run_add_unopened_plan(of, REVISION_MODERN);
    probe p = probe_outside(in, "the opening");
    probe_report(&p, probe_sent, "advice.gateway.headers", GRADE_BROKEN, GATEWAY_DROPS_HEADERS,
                 probe_sent->method);
}

static const tool_record *slow_reporter(const plan *of) {
    for (size_t i = 0; i < of->tools.count; i++) {
        const tool_record *each = &of->tools.items[i];
        if (each->succeeded && each->progresses && !each->asks_input &&
            each->seconds > least_lump_seconds + of->run->client->latency) {
            return each;
        }
    }
    return NULL;
}

// An acknowledgment that came in time has settled it already.
static void test_progress_lump(probe *p) {
    const tool_record *tool = slow_reporter(p->plan);
    if (p->plan->listens || !tool || !gateway_shows(p->plan->first->opening)) {
        return;
    }
    request call = tool_request(p, tool, tool->arguments);
    request_meta(&call, "progressToken", json_string(p->memory, "mcpassay-gateway"));
    exchange *x = probe_send(p, &call);
    exchange_watch(x, exchange_has_notification, p->run->options->target.timeout);
    double first = client_now(p->run->client);
    double whole = probe_wait(p, x)->answered_at - x->sent_at;
    size_t count = exchange_count(x, "notifications/progress");
    if (count > 1 && whole > least_lump_seconds) {
        probe_report(p, x, "advice.gateway.buffering",
                     x->answered_at - first < lump_share * whole ? GRADE_BROKEN : GRADE_HELD,
                     "all %zu progress notifications of %s come with its result, after %.2g s",
                     count, p->doing, whole);
    }
}

static exchange *send_with_headers(probe *p, size_t count, size_t bytes) {
    request made = probe_request(p, web_plain_method(p), NULL);
    char *value = memset(arena_alloc(p->memory, bytes + 1), 'a', bytes);
    for (size_t i = 0; i < count; i++) {
        request_header(&made, arena_format(p->memory, "X-Mcpassay-%zu", i), value);
    }
    // What is left unread must not reach a later request.
    request_header(&made, "Connection", "close");
    made.new_connection = made.invalid = true;
    return probe_send(p, &made);
}

static void test_large_headers(probe *p) {
    exchange *sent[] = {send_with_headers(p, 1, LONG_HEADER_BYTES),
                        send_with_headers(p, MANY_HEADERS, 1)};
    for (size_t i = 0; i < COUNT(sent); i++) {
        const exchange *x = web_wait(sent[i]);
        probe_report(p, x, "advice.http.large-headers",
                     x->status >= 500 || x->outcome == OUTCOME_SILENT ? GRADE_BROKEN
                     : x->outcome == OUTCOME_ABANDONED                ? GRADE_UNDECIDED
                                                                      : GRADE_HELD,
                     "a request with %d %s gets %s", i ? MANY_HEADERS : LONG_HEADER_BYTES,
                     i ? "headers" : "bytes in one header", exchange_describe(x, p->memory));
    }
}

static void test_bind(probe *p) {
    const client *owner = p->run->client;
    const char *address =
        platform_wide_listener(p->memory, process_group(owner->hosted), url_port(owner->url));
    probe_report(p, NULL, "advice.http.bind", address ? GRADE_BROKEN : GRADE_HELD,
                 "the server listens on %s, where other machines can reach it",
                 address ? address : "");
}

const probe_kind deployment_probes[] = {
    {"the server's sockets", "advice.http.bind", "hosted loopback", PLACE_MAIN, test_bind, NULL},
    {"progress through a gateway", "advice.gateway.buffering", "tools", PLACE_LAST,
     test_progress_lump, NULL},
    {"large headers", "advice.http.large-headers", "", PLACE_INVALID, test_large_headers, NULL},
    {0},
};
