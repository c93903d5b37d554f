// The end of stdin: on a fresh process, on a used one, and with work and a subscription open.
#include "suite/probes/probes.h"

// So many that a server which does not drain loses some on every run.
constexpr int PENDING_REQUESTS = 24;
constexpr double shortest_grace = 2;
constexpr double children_grace = 0.5;
constexpr double most_work = 1;
constexpr double longest_head_start = 0.005;

// `work` is how long the requests in hand may take, one after another.
static void close_input(probe *p, const char *when, double work) {
    session *s = p->session;
    client *owner = p->run->client;
    // A slow start tells of a slow or busy machine.
    double startup = p->plan->first->startup;
    double grace = fmin(owner->target->timeout, shortest_grace + 2 * startup) +
                   (s->startup > 0 ? work : 4 * startup);
    bool exited = session_await_exit(s, grace);
    // A process that has said nothing yet may have been held up in its start.
    bool try_alone = !exited && s->startup == 0 && !p->confirming;
    p->lost |= try_alone;
    if (try_alone || loop_halted(owner->events)) {
        session_close(s);
        return;
    }
    probe_report(p, NULL,
                 p->plan->revision == REVISION_MODERN ? "stdio.eof.exits"
                                                      : "advice.stdio.eof-ignored",
                 exited ? GRADE_HELD : GRADE_BROKEN,
                 "%s, the process still runs %.1f s after its stdin was closed", when, grace);
    if (exited) {
        bool gone = loop_wait(owner->events, process_group_gone, s->process,
                              client_now(owner) + children_grace + startup);
        probe_report(p, NULL, "advice.stdio.children-left", gone ? GRADE_HELD : GRADE_BROKEN,
                     "the server exits and leaves processes of its own running");
    }
    session_close(s);
}

static void test_fresh(probe *p) {
    if (p->confirming && probe_verdict(p, "stdio.eof.exits") > VERDICT_PASS) {
        session_close(p->session); // a used process has shown it since
    } else {
        close_input(p, "before any request", 0);
    }
}

static void test_used(probe *p) {
    close_input(p, "after use", 0);
}

// Many servers drop only what is still running, and which tool is slowest is a matter of chance.
// So the last places go to one call of each, and the very last to those that report progress.
static void choose_calls(const probe *p, const tool_record **calls, size_t count) {
    double spare = most_work;
    for (int progresses = 1; progresses >= 0; progresses--) {
        for (size_t i = 0; i < p->plan->tools.count && count && spare > 0; i++) {
            const tool_record *each = &p->plan->tools.items[i];
            if (each->progresses == progresses && tool_is_plain(each) && tool_is_quick(p, each)) {
                calls[--count] = each;
                spare -= each->seconds;
            }
        }
    }
    const tool_record *quickest = quickest_tool(p, tool_is_plain);
    while (count) {
        calls[--count] = quickest && tool_is_quick(p, quickest) ? quickest : NULL;
    }
}

// The Python SDK tells some of those that it drops "Connection closed", and which ones is a race.
static bool was_finished(const exchange *x) {
    return x->answers && !slice_contains(slice_of(json_get_text(x->error, "message")), "closed");
}

static void test_busy(probe *p) {
    client *owner = p->run->client;
    bool subscribed =
        p->plan->listens && subscribe(p, full_filter(p), NULL)->outcome == OUTCOME_OPEN;
    exchange *pending[PENDING_REQUESTS];
    const tool_record *calls[PENDING_REQUESTS];
    size_t count = p->lane && p->lane->one_by_one ? 1 : PENDING_REQUESTS;
    double work = 0;
    choose_calls(p, calls, count);
    for (size_t i = 0; i < count; i++) {
        request made = calls[i] ? tool_request(p, calls[i], calls[i]->arguments)
                                : probe_request(p, request_ping_method(p->session), NULL);
        made.held = i + 1 < count;
        pending[i] = probe_send(p, &made);
        work += calls[i] ? calls[i]->seconds : owner->latency;
    }
    // On a busy machine the server may get to run before we have closed its stdin.
    bool in_doubt = client_now(owner) - pending[count - 1]->sent_at > longest_head_start;
    close_input(p, subscribed ? "with a subscription open" : "after use", work);
    for (size_t i = 0; i < count && p->session->garbled_at < 0; i++) {
        in_doubt &= was_finished(pending[i]);
        if (pending[i]->outcome != OUTCOME_ABANDONED) {
            probe_report(p, pending[i], "advice.stdio.eof-drops-pending",
                         was_finished(pending[i]) ? GRADE_HELD : GRADE_BROKEN,
                         "the server exits at the end of stdin without finishing requests that it "
                         "had been sent");
        }
    }
    p->lost |= in_doubt && p->session->garbled_at < 0;
}

const probe_kind shutdown_probes[] = {
    {"the end of stdin on a fresh process", "stdio.eof.exits", "stdio modern", PLACE_NEW,
     test_fresh, NULL},
    {"the end of stdin after use", "stdio.eof.exits", "stdio", PLACE_END_SECOND, test_used, NULL},
    {"the end of stdin with requests pending", "stdio.eof.exits advice.stdio.*", "stdio",
     PLACE_END_MAIN, test_busy, NULL},
    {0},
};
