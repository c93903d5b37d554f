// --origin: what a browser does before and after a page's request.
#include "client/mirroring.h"
#include "suite/probes/web.h"

// More would not fit a preflight; a server that allows so many allows any.
constexpr int MOST_HEADERS_ASKED = 48;

static bool names(probe *p, const exchange *x, const char *header, const char *wanted) {
    slice rest = slice_of(headers_join(p->memory, &x->response_headers, header));
    while (rest.len) {
        slice item = slice_trim(slice_next(&rest, ','));
        if (slice_is_nocase(item, wanted) ||
            (slice_is(item, "*") && !text_is(wanted, "authorization"))) {
            return true;
        }
    }
    return false;
}

static bool allows_origin(probe *p, const exchange *x) {
    const char *allowed =
        headers_join(p->memory, &x->response_headers, "Access-Control-Allow-Origin");
    return text_is(allowed, "*") || text_is(allowed, p->run->options->origin);
}

static void ask_for(probe *p, text_list *asked, const char *name) {
    const char *lower = arena_lower(p->memory, slice_of(name));
    for (size_t i = 0; i < asked->count; i++) {
        if (text_is(asked->items[i], lower)) {
            return;
        }
    }
    if (asked->count < MOST_HEADERS_ASKED && !text_among(lower, "accept host origin cookie")) {
        LIST_ADD(p->memory, *asked, lower);
    }
}

// Those of a request that was sent, and those that other requests would have.
static text_list needed_headers(probe *p, const exchange *sent) {
    text_list asked = {0};
    for (size_t i = 0; i < sent->headers.count; i++) {
        ask_for(p, &asked, sent->headers.items[i].name);
    }
    if (p->plan->revision != REVISION_MODERN) {
        return asked;
    }
    ask_for(p, &asked, "Mcp-Name");
    const listing *tools = &p->plan->survey->lists[LIST_TOOLS];
    for (size_t i = 0; i < tools->entries.count && asked.count < MOST_HEADERS_ASKED; i++) {
        mirrors all = survey_mirrors(p->plan->survey, tools->entries.items[i]);
        for (size_t k = 0; k < all.count; k++) {
            ask_for(p, &asked, mirroring_header_name(p->memory, &all.items[k]));
        }
    }
    return asked;
}

static exchange *send_preflight(probe *p, const text_list *asked) {
    buffer list = {0};
    for (size_t i = 0; i < asked->count; i++) {
        buffer_format(&list, "%s%s", i ? "," : "", asked->items[i]);
    }
    request made = request_bare(p->memory, "OPTIONS");
    made.anonymous = made.document = true;
    request_header(&made, "Accept", "*/*");
    request_header(&made, "Origin", p->run->options->origin);
    request_header(&made, "Access-Control-Request-Method", "POST");
    request_header(&made, "Access-Control-Request-Headers", buffer_finish(&list, p->memory).data);
    return probe_send(p, &made);
}

static void judge_preflight(probe *p, const exchange *x, const text_list *asked) {
    p->doing = "the preflight";
    if (!exchange_has_2xx(x)) {
        web_expect(p, x, "advice.browser.preflight", false, GRADE_BROKEN, "status 2xx");
        return;
    }
    const char *missing = allows_origin(p, x) ? NULL : p->run->options->origin;
    for (size_t i = 0; i < asked->count && !missing; i++) {
        missing =
            names(p, x, "Access-Control-Allow-Headers", asked->items[i]) ? NULL : asked->items[i];
    }
    probe_report(p, x, "advice.browser.preflight", missing ? GRADE_BROKEN : GRADE_HELD,
                 "the preflight does not allow %.100s", missing ? missing : "");
}

static void test_browser(probe *p) {
    request call = probe_request(p, web_plain_method(p), NULL);
    request_header(&call, "Origin", p->run->options->origin);
    exchange *x = probe_send(p, &call);
    text_list asked = needed_headers(p, x);
    exchange *preflight = send_preflight(p, &asked);
    p->doing = arena_format(p->memory, "a request from %s", p->run->options->origin);
    if (!web_expect(p, x, "advice.browser.origin", web_wait(x)->result, GRADE_BROKEN, "a result")) {
        probe_report(p, NULL, "advice.browser.preflight", GRADE_UNDECIDED, "the origin is refused");
        return;
    }
    bool hides_session =
        p->session->id && !names(p, x, "Access-Control-Expose-Headers", HEADER_SESSION);
    probe_report(p, x, "advice.browser.origin",
                 !allows_origin(p, x) || hides_session ? GRADE_BROKEN : GRADE_HELD,
                 "%s is served, but %s", p->doing,
                 allows_origin(p, x) ? "Access-Control-Expose-Headers lacks " HEADER_SESSION
                                     : "Access-Control-Allow-Origin does not name it, once");
    judge_preflight(p, web_wait(preflight), &asked);
}

const probe_kind browser_probes[] = {
    {"a browser's request", "advice.browser.*", "browser", PLACE_MAIN, test_browser, NULL},
    {0},
};
