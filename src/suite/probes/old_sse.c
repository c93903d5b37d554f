// The HTTP+SSE transport of 2024-11-05.
#include "suite/gateway.h"
#include "suite/probes/web.h"
#include "transport/url.h"

static const session *sse_session(const run *of) {
    for (size_t i = 0; i < of->found.made.count; i++) {
        if (of->found.made.items[i]->stream) {
            return of->found.made.items[i];
        }
    }
    return NULL;
}

// Any site may have an event stream. This one is silent, or speaks of what MCP's would.
static bool is_meant_as_mcp(const exchange *stream) {
    static const char *const signs[] = {"endpoint", "jsonrpc", "session", "/message", "data: /"};
    bool meant = stream->events == 0;
    for (size_t i = 0; i < COUNT(signs); i++) {
        meant |= slice_contains(stream->body, signs[i]);
    }
    return meant;
}

static probe unopened_probe(run *of, const session *s) {
    probe p = probe_outside(run_add_unopened_plan(of, REVISION_2024_11_05), "the event stream");
    p.session = (session *)s;
    return p;
}

void sse_judge_unopened(run *of) {
    const session *s = sse_session(of);
    const exchange *post = of->found.initialize;
    if (of->found.channel != CHANNEL_SSE || loop_halted(of->client->events)) {
        return;
    }
    if (s->post_url && web_decided(post) && post->status >= 400 && probe_conclusive(post) &&
        !post->answers) {
        probe p = unopened_probe(of, s);
        p.control = s->stream;
        p.doing = "a POST to the URI of the endpoint event";
        web_expect(&p, post, "sse.two-endpoints", false, GRADE_BROKEN, "status 2xx");
    } else if (!s->post_url && !post->answers && !s->foreign_endpoint &&
               is_meant_as_mcp(s->stream)) {
        probe p = unopened_probe(of, s);
        bool held_back = s->stream->events == 0 && gateway_shows(s->stream);
        probe_report(&p, s->stream, held_back ? "advice.gateway.buffering" : "sse.endpoint-event",
                     GRADE_BROKEN, "GET opens an event stream, but %s", s->failure);
    }
}

static void test_origin(probe *p) {
    probe_pass(p, "sse.two-endpoints");
    request post = probe_request(p, "ping", NULL);
    request get = request_bare(p->memory, "GET");
    request_header(&post, "Origin", FOREIGN_ORIGIN);
    request_header(&get, "Origin", FOREIGN_ORIGIN);
    exchange *posted = web_wait(probe_send(p, &post));
    if (p->run->found.one_process) {
        exchange_disconnect(p->session->stream); // or that would be why the next is refused
        probe_quiet(p);
    }
    exchange *stream = web_wait(probe_send(p, &get));
    bool streams = web_is_stream(stream) && stream->outcome == OUTCOME_OPEN;
    // The server decides whom it trusts, and either check alone keeps a page from using it.
    bool proven = streams && posted->result && url_is_loopback(p->run->client->url);
    p->control = streams ? posted : NULL;
    p->doing = streams ? "GET from a foreign Origin" : "a POST from a foreign Origin";
    web_expect(p, streams ? stream : posted, "sse.origin.validated", !streams && !posted->result,
               proven ? GRADE_BROKEN : GRADE_DOUBTFUL, "status 4xx on both endpoints");
}

const probe_kind old_sse_probes[] = {
    {"a foreign Origin", "sse.origin.validated sse.two-endpoints", "sse", PLACE_FRESH, test_origin,
     NULL},
    {0},
};
