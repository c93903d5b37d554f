// --replica: steps of one flow on different instances.
#include "client/mirroring.h"
#include "suite/probes/web.h"

#define STICKY "advice.replica.sticky"

static size_t count_replicas(plan *of) {
    return of->run->options->replicas.count;
}

static void test_session(probe *p, session *replica) {
    request call = request_new(replica, p->memory, web_plain_method(p), NULL);
    request_header(&call, HEADER_SESSION, p->session->id);
    if (p->plan->revision >= REVISION_2025_06_18) {
        request_header(&call, HEADER_VERSION, revision_name(p->plan->revision));
    }
    exchange *x = web_wait(probe_send_on(p, replica, &call));
    p->doing = arena_format(p->memory, "a request of this session at %s", replica->url);
    web_expect(p, x, STICKY, x->result, GRADE_BROKEN, "a result");
}

static void test_flows(probe *p, session *replica) {
    session *home = p->session;
    p->other = replica;
    for (p->item = 0; p->item < LIST_KINDS; p->item++) {
        if (p->plan->survey->lists[p->item].pages.count) {
            probe_report(p, NULL, STICKY, list_differs_elsewhere(p) ? GRADE_BROKEN : GRADE_HELD,
                         "%s gives another set at %s", list_kinds[p->item].method, replica->url);
        }
        test_cursor_elsewhere(p);
        p->session = home;
    }
    for (size_t i = 0; i < p->plan->tools.count; i++) {
        if (p->plan->tools.items[i].asks_input) {
            test_retry_elsewhere(p, &p->plan->tools.items[i]);
        }
    }
}

static void test_replica(probe *p) {
    session *replica = plan_connect(p->plan, p->run->options->replicas.items[p->item]);
    if (p->plan->revision != REVISION_MODERN) {
        test_session(p, replica);
    } else if (session_open(replica, false)) {
        test_flows(p, replica);
    } else {
        const char *why =
            arena_format(p->memory, "The replica %s was not tested: %s gets %s.", replica->url,
                         replica->opening->method, exchange_describe(replica->opening, p->memory));
        probe_report(p, replica->opening, STICKY, GRADE_UNDECIDED, "%s", why);
        run_remark(p->run, "%s", why);
    }
    session_close(replica);
}

const probe_kind replica_probes[] = {
    {"a step on another replica", STICKY, "", PLACE_ALONE, test_replica, count_replicas},
    {0},
};
