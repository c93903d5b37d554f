// What a proxy in front of the server does to requests that are in order.
#include "suite/monitors/monitors.h"

#include "suite/gateway.h"

bool gateway_shows(const exchange *x) {
    static const char *const proxies[] = {
        "nginx",  "openresty",  "envoy",  "istio-envoy", "caddy",   "apache/", "kong",
        "apisix", "cloudflare", "awselb", "varnish",     "haproxy", "squid",   "google frontend"};
    slice name = slice_of(x ? exchange_header(x, "Server") : NULL);
    bool shows = x && exchange_header(x, "Via");
    for (size_t i = 0; i < COUNT(proxies); i++) {
        shows |= slice_is_nocase(slice_part(name, 0, slice_of(proxies[i]).len), proxies[i]);
    }
    return shows;
}

static const char *name_of(const exchange *x) {
    return json_get_text(x->params, request_name_member(x->method));
}

static bool has_encoded(const exchange *x, const char *header) {
    return text_starts(headers_get(&x->headers, header), "=?base64?");
}

static bool is_in_order(const exchange *x) {
    return x->session->channel == CHANNEL_HTTP && x->session->revision == REVISION_MODERN &&
           x->kind == SENT_REQUEST && !x->invalid && x->agreement == HEADER_AGREES;
}

static void judge_encoded_name(const sight *at, bool turned_away) {
    const exchange *x = at->about;
    if (session_has_seen(at->session, x->method, slice_of(name_of(x)))) {
        SIGHT_CHECK(at, "advice.gateway.encoded-name", !turned_away, NULL,
                    "%s of %.80s is served, but gets status %d with the name in Base64", x->method,
                    name_of(x), x->status);
    }
}

void monitor_gateway_answer(const sight *at) {
    const exchange *x = at->about;
    if (!x || at->received->kind != MESSAGE_RESPONSE || !is_in_order(x)) {
        return;
    }
    const cJSON *code = json_at(at->received->value, "/error/code");
    bool mismatch = cJSON_IsNumber(code) && code->valuedouble == ERROR_HEADER_MISMATCH;
    if (has_encoded(x, "Mcp-Name")) {
        judge_encoded_name(at, mismatch && gateway_shows(x));
    } else if (!x->own_headers && (!mismatch || gateway_shows(x) || !name_of(x))) {
        SIGHT_CHECK(at, "advice.gateway.headers", !mismatch, NULL, GATEWAY_DROPS_HEADERS,
                    x->method);
    }
    if (!code && name_of(x) && !has_encoded(x, "Mcp-Name")) {
        session_first_sight(at->session, x->method, slice_of(name_of(x)));
    }
    if (x->status == 400 || x->status == 404) {
        sight_pass(at, "advice.gateway.error-body");
    }
}

void monitor_gateway_end(const sight *at) {
    const exchange *x = at->about;
    if (!is_in_order(x) || x->answers || x->status < 400 || x->stream != STREAM_COMPLETE) {
        return;
    }
    if (has_encoded(x, "Mcp-Name")) {
        judge_encoded_name(at, x->status < 500 && x->status != 401 && x->status != 429);
    } else if ((x->status == 400 || x->status == 404) && !x->own_headers && gateway_shows(x)) {
        sight_report(at, "advice.gateway.error-body", GRADE_BROKEN, NULL,
                     "%.80s gets status %d from a gateway, without the server's JSON-RPC error",
                     x->method, x->status);
    }
}
